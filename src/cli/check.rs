//! `check`: judges one plan.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::config::{self, Config};
use super::output::Output;
use super::{moved_file, plan_input};
use crate::address::Address;
use crate::pattern::Patterns;
use crate::plan::{self, Options};
use crate::report::Report;
use crate::report::words::shown;

/// Judge a whole plan: shifts, missing moved blocks, lost data and open ports
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  terraform plan -out=tfplan && terraform-provider-guard check tfplan
  terraform show -json tfplan | terraform-provider-guard check - --format markdown
  terraform-provider-guard check tfplan --refactor --moved moved.tf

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
    /// Write the moved blocks that can be pasted as they are to a new file
    #[arg(long, value_name = "FILE")]
    moved: Option<PathBuf>,
    /// The program that reads a saved plan [default: terraform, then tofu]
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

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let options = options(arguments)?;
    let subject =
        if arguments.plan == Path::new("-") { "stdin".to_owned() } else { shown(&arguments.plan) };
    let mut report = match plan_input::load(&arguments.plan, arguments.cli.as_deref()) {
        // Freeing a large plan piece by piece would take a tenth of the run.
        Ok(plan) => plan::judge(&ManuallyDrop::new(plan), &options),
        Err(cause) => Report {
            failures: vec![plan_input::failure(&subject, &cause)],
            scope: "nothing".to_owned(),
            ..Report::default()
        },
    };
    if let Some(file) = arguments.moved.as_ref().filter(|_| report.failures.is_empty()) {
        report.failures.extend(moved_file::write(file, &report.findings).err());
    }
    arguments.output.finish(&ManuallyDrop::new(Report { subject, ..report }))
}

fn options(arguments: &Arguments) -> anyhow::Result<Options> {
    let config = Config::load(arguments.config.file_for(Path::new(".")).as_deref())?;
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
