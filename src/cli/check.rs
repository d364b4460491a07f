//! `check`: judges one plan.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::approvals::{self, Approvals};
use super::config::{self, Config};
use super::fix_files::FixFiles;
use super::output::Output;
use super::plan_input;
use crate::address::Address;
use crate::changes::{self, Options, Plan};
use crate::pattern::Patterns;
use crate::report::words::shown;
use crate::report::{Approved, Failure, Mapping, Report, Subject};

/// Judge a whole plan: shifts, missing moved blocks, lost data and open ports
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  terraform plan -out=tfplan && terraform-provider-guard check tfplan
  terraform show -json tfplan | terraform-provider-guard check - --format markdown
  terraform-provider-guard check tfplan --refactor --moved moved.tf
  terraform-provider-guard check tfplan --state-mv fix.sh

Exit codes: 0 no errors, 1 errors found, 2 could not judge.")]
pub struct Arguments {
    /// A saved plan, or the output of `show -json`; `-` is standard input
    plan: PathBuf,
    /// Approve the change to one instance
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    allow: Vec<Address>,
    /// Treat more resource types or addresses as holding data
    #[arg(long, value_name = "GLOB")]
    protect: Vec<String>,
    /// Leave addresses out of every rule
    #[arg(long, value_name = "GLOB")]
    ignore: Vec<String>,
    /// Fail if more than this many objects are destroyed or replaced
    #[arg(long, value_name = "N")]
    max_destroy: Option<usize>,
    /// Fail on anything but moves
    #[arg(long)]
    refactor: bool,
    #[command(flatten)]
    approvals: approvals::Argument,
    #[command(flatten)]
    fix_files: FixFiles,
    /// The program that reads a saved plan, and that --state-mv runs [default: terraform, then tofu]
    #[arg(long, value_name = "PROGRAM")]
    cli: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    config: config::Argument,
}

fn address(text: &str) -> Result<Address, &'static str> {
    text.parse().map_err(
        |_| r#"write an instance's address in single quotes, such as 'aws_s3_bucket.logs["eu"]'"#,
    )
}

const ERRORED: &str = "planning failed (the plan says errored), so it may lack changes and cannot \
    pass. What it does hold was judged. Mend that failure, plan again, and check the new plan or \
    its `terraform show -json tfplan`.";

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let stdout_is_taken = arguments.fix_files.take_stdout()?;
    let config = Config::load(arguments.config.file_for(Path::new(".")).as_deref())?;
    let approved = config.approve.clone();
    let options = options(arguments, config)?;
    let subject =
        if arguments.plan == Path::new("-") { "stdin".to_owned() } else { shown(&arguments.plan) };
    let report = match plan_input::load(&arguments.plan, arguments.cli.as_deref()) {
        // Freeing a large plan piece by piece would take a tenth of the run.
        Ok(plan) => judge(&ManuallyDrop::new(plan), &subject, &options, &approved, arguments),
        Err(cause) => Report {
            failures: vec![plan_input::failure(&subject, &cause)],
            scope: "nothing".to_owned(),
            ..Report::default()
        },
    };
    let report = ManuallyDrop::new(Report { subject, ..report });
    if stdout_is_taken {
        return Ok(arguments.output.finish_on_stderr(&report));
    }
    arguments.output.finish(&report)
}

fn judge(
    plan: &Plan,
    subject: &str,
    options: &Options,
    approved: &Approved,
    arguments: &Arguments,
) -> Report {
    let mut report = changes::judge(plan, options);
    let mut approvals = Approvals::new(&arguments.approvals);
    approvals.accept(&mut report.findings, approved);
    if plan.side_effects.errored {
        report.failures.push(Failure::of(subject, ERRORED));
    } else {
        let mut unused = approvals.unused_flags(&options.severities);
        unused.extend(approvals.unused_settings(approved, Subject::Change, &options.severities));
        unused.iter_mut().for_each(|finding| finding.mapping = Some(Mapping::default()));
        report.findings.extend(unused);
    }
    let request = || changes::state_moves(plan, &report.findings);
    let unwritten = arguments.fix_files.write(&report.findings, request, arguments.cli.as_deref());
    report.failures.extend(unwritten);
    report
}

fn options(arguments: &Arguments, config: Config) -> anyhow::Result<Options> {
    Ok(Options {
        allow: arguments.allow.iter().cloned().collect(),
        always_allow: config.allow.into_iter().collect(),
        protect: Patterns::new(&[config.protect, arguments.protect.clone()].concat())?,
        ignore: Patterns::new(&[config.ignore, arguments.ignore.clone()].concat())?,
        max_destroy: arguments.max_destroy.or(config.max_destroy),
        refactor: arguments.refactor,
        severities: config.severities,
    })
}
