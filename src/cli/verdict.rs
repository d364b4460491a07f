//! The flags that `check` and `diff` share, and the last steps from findings to an exit code.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use foldhash::HashSet;

use super::approvals::{self, Approvals};
use super::fix_files::FixFiles;
use super::output::Output;
use crate::base::address::Address;
use crate::base::pattern::Patterns;
use crate::change::model::Plan;
use crate::fix::state_mv::rearrange::state_moves;
use crate::judge::changes::Options;
use crate::judge::finding::{Finding, Mapping};
use crate::judge::fingerprint::{Approved, Subject};
use crate::policy::settings::{self, Config};
use crate::report::{Report, Venue};

#[derive(clap::Args)]
#[group(id = "verdict")]
pub struct Arguments {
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
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    config: settings::Argument,
}

pub struct Settings {
    pub options: Options,
    pub approved: Approved,
}

fn address(text: &str) -> Result<Address, &'static str> {
    text.parse().map_err(
        |_| r#"write an instance's address in single quotes, such as 'aws_s3_bucket.logs["eu"]'"#,
    )
}

impl Arguments {
    /// The flags, together with the `.guard.toml` nearest to `folder`.
    pub fn settings(&self, folder: &Path) -> anyhow::Result<Settings> {
        self.fix_files.take_stdout()?;
        let config = Config::load(self.config.file_for(folder).as_deref())?;
        let options = Options {
            allow: self.allow.iter().cloned().collect(),
            always_allow: config.allow.into_iter().collect(),
            protect: Patterns::new(&[config.protect, self.protect.clone()].concat())?,
            ignore: Patterns::new(&[config.ignore, self.ignore.clone()].concat())?,
            max_destroy: self.max_destroy.or(config.max_destroy),
            refactor: self.refactor,
            severities: config.severities,
            venue: Venue::Cli,
            invocation: None,
        };
        Ok(Settings { options, approved: config.approve })
    }

    pub fn approvals(&self) -> Approvals {
        Approvals::new(&self.approvals)
    }

    pub fn writes_fixes(&self) -> bool {
        self.fix_files.are_wanted()
    }

    /// Takes out what is approved, and writes the files of fixes.
    pub fn conclude(
        &self,
        report: &mut Report,
        plan: &Plan,
        settings: &Settings,
        cli: Option<&PathBuf>,
    ) {
        let mut approvals = self.approvals();
        approvals.accept(&mut report.findings, &settings.approved);
        if report.failures.is_empty() {
            // The entries in the settings may be meant for `check`, which sees more than `diff`.
            report.findings.extend(unused_approvals(&approvals, &[settings], !plan.is_predicted));
        }
        let request = || state_moves(plan, &report.findings);
        let unwritten = self.fix_files.write(&report.findings, request, cli.map(PathBuf::as_path));
        report.failures.extend(unwritten);
    }

    pub fn finish(&self, report: &Report) -> anyhow::Result<ExitCode> {
        if self.fix_files.take_stdout()? {
            return Ok(self.output.finish_on_stderr(report));
        }
        self.output.finish(report)
    }
}

pub fn unused_approvals(
    approvals: &Approvals,
    settings: &[&Settings],
    with_settings: bool,
) -> Vec<Finding> {
    let flags = settings
        .first()
        .into_iter()
        .flat_map(|first| approvals.unused_flags(&first.options.severities));
    let written =
        settings.iter().filter(|_| with_settings).flat_map(|Settings { options, approved }| {
            approvals.unused_settings(approved, Subject::Change, &options.severities)
        });
    let mut seen = HashSet::default();
    let unused = flags.chain(written).filter(|finding| seen.insert(finding.title.clone()));
    unused.map(|finding| Finding { mapping: Some(Mapping::default()), ..finding }).collect()
}
