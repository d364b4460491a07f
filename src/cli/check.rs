//! `check`: judges one plan.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::{plan_input, verdict};
use crate::changes;
use crate::report::words::shown;
use crate::report::{Failure, Report};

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
    /// The program that reads a saved plan, and that --state-mv runs [default: terraform, then tofu]
    #[arg(long, value_name = "PROGRAM")]
    cli: Option<PathBuf>,
    #[command(flatten)]
    verdict: verdict::Arguments,
}

const ERRORED: &str = "planning failed (the plan says errored), so it may lack changes and cannot \
    pass. What it does hold was judged. Mend that failure, plan again, and check the new plan or \
    its `terraform show -json tfplan`.";

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let settings = arguments.verdict.settings(Path::new("."))?;
    let subject =
        if arguments.plan == Path::new("-") { "stdin".to_owned() } else { shown(&arguments.plan) };
    // Freeing a large plan piece by piece would take a tenth of the run.
    let report =
        match plan_input::load(&arguments.plan, arguments.cli.as_deref()).map(ManuallyDrop::new) {
            Ok(plan) => {
                let mut report = changes::judge(&plan, &settings.options);
                report
                    .failures
                    .extend(plan.side_effects.errored.then(|| Failure::of(&subject, ERRORED)));
                arguments.verdict.conclude(&mut report, &plan, &settings, arguments.cli.as_ref());
                report
            }
            Err(cause) => Report::unjudged(plan_input::failure(&subject, &cause)),
        };
    arguments.verdict.finish(&ManuallyDrop::new(Report { subject, ..report }))
}
