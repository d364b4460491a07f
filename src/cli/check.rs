//! `check`: judges plans.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::{many_plans, verdict};
use crate::base::failure::Failure;
use crate::base::words::shown;
use crate::change::model::Plan;
use crate::judge::changes;
use crate::report::Report;
use crate::run::locate::{self, Source};
use crate::run::plan_input;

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
    pub(super) plans: Vec<PathBuf>,
    /// The program that reads a saved plan, and that --state-mv runs [default: terraform, then tofu]
    #[arg(long, value_name = "PROGRAM")]
    pub(super) cli: Option<PathBuf>,
    #[command(flatten)]
    pub(super) source: Source,
    #[command(flatten)]
    pub(super) verdict: verdict::Arguments,
}

const ERRORED: &str = "planning failed (the plan says errored), so it may lack changes and cannot \
    pass. What it does hold was judged. Mend that failure, plan again, and check the new plan or \
    its `terraform show -json tfplan`.";

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    arguments.source.validate()?;
    let report = match &arguments.plans[..] {
        [only] if !only.is_dir() => judge_one(only, arguments)?,
        _ => {
            anyhow::ensure!(
                !arguments.verdict.writes_fixes(),
                "--moved and --state-mv write the fix for one root module, so name one plan file"
            );
            many_plans::judge(arguments)
        }
    };
    arguments.verdict.finish(&ManuallyDrop::new(report))
}

fn judge_one(path: &Path, arguments: &Arguments) -> anyhow::Result<Report> {
    let (settings, subject) = (arguments.verdict.settings(Path::new("."))?, name(path));
    // Freeing a large plan piece by piece would take a tenth of the run.
    let report = match plan_input::load(path, arguments.cli.as_deref()).map(ManuallyDrop::new) {
        Ok(plan) => {
            let mut report = changes::judge(&plan, &settings.options);
            report.failures.extend(errored(&plan, &subject));
            arguments.verdict.conclude(&mut report, &plan, &settings, arguments.cli.as_ref());
            let likely = [Path::new("."), locate::folder_of(path)];
            arguments.source.locate(&mut report.findings, likely, arguments.cli.as_deref());
            report
        }
        Err(cause) => Report::unjudged(plan_input::failure(&subject, &cause)),
    };
    Ok(Report { subject, ..report })
}

pub fn name(plan: &Path) -> String {
    if plan == Path::new("-") { "stdin".to_owned() } else { shown(plan) }
}

pub fn errored(plan: &Plan, name: &str) -> Option<Failure> {
    plan.side_effects.errored.then(|| Failure::of(name, ERRORED))
}
