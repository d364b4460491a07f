//! `check`: judges plans.

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use super::flags;
use crate::report::Venue;
use crate::run::check::Check;
use crate::run::fix_files::FixFiles;
use crate::run::policies::Policies;

/// Judge a whole plan: shifts, missing moved blocks, lost data and open ports
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  terraform plan -out=tfplan && terraform-provider-guard check tfplan
  terraform show -json tfplan | terraform-provider-guard check - --format markdown
  terraform-provider-guard check tfplan --refactor --moved moved.tf
  terraform-provider-guard check tfplan --state-mv fix.sh
  terraform-provider-guard check plans/ --format markdown

Exit codes: 0 no errors, 1 errors found, 2 could not judge.")]
pub struct Arguments {
    /// Saved plans, outputs of `show -json`, or folders to search for them; `-` is standard input
    #[arg(required = true, value_name = "PLAN")]
    plans: Vec<PathBuf>,
    #[command(flatten)]
    planned: Planned,
    #[command(flatten)]
    verdict: flags::Verdict,
}

// Those of `check` and `run`.
#[derive(clap::Args)]
pub struct Planned {
    /// The program that reads a saved plan, and that --state-mv runs [default: terraform, then tofu]
    #[arg(long, value_name = "PROGRAM")]
    cli: Option<PathBuf>,
    /// The root module that was planned, to give findings a file and line [default: the working
    /// directory, or with many plans each plan's folder]
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,
}

impl Planned {
    pub fn check<'a>(&'a self, policies: &'a Policies, fix_files: &'a FixFiles) -> Check<'a> {
        Check { source: self.source.as_deref(), cli: self.cli.as_deref(), policies, fix_files }
    }
}

pub fn run(Arguments { plans, planned, verdict }: &Arguments) -> anyhow::Result<ExitCode> {
    let (policies, fix_files) = (&verdict.policies(), &verdict.fix_files());
    let on_stderr = fix_files.take_stdout()?;
    let decision = ManuallyDrop::new(planned.check(policies, fix_files).run(plans)?);
    verdict.output.finish(&decision, &Venue::Command, on_stderr)
}
