//! `diff`: judges a change from the code alone.

use std::path::PathBuf;
use std::process::ExitCode;

use super::{evaluation, flags};
use crate::report::Venue;
use crate::run::diff::{Base, Diff};

/// Judge a change from the code alone, with no plan, state or credentials
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  terraform-provider-guard diff --base origin/main
  terraform-provider-guard diff modules/network --base v2.1.0
  terraform-provider-guard diff --old ../before --var-file prod.tfvars --moved moved.tf

Exit codes: 0 no errors, 1 errors found, 2 could not judge.")]
pub struct Arguments {
    /// The module's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The git revision to compare with
    #[arg(long, value_name = "REV", required_unless_present = "old", conflicts_with = "old")]
    base: Option<String>,
    /// Another folder to compare with
    #[arg(long, value_name = "DIR")]
    old: Option<PathBuf>,
    #[command(flatten)]
    evaluation: evaluation::Arguments,
    /// The program whose rules apply, and that --state-mv runs [default: as the lock file says]
    #[arg(long, value_name = "PROGRAM")]
    cli: Option<PathBuf>,
    #[command(flatten)]
    verdict: flags::Verdict,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { dir, verdict, .. } = arguments;
    let (policies, fix_files) = (&verdict.policies(), &verdict.fix_files());
    let on_stderr = fix_files.take_stdout()?;
    let base = match &arguments.old {
        Some(folder) => Base::Folder(folder.clone()),
        None => Base::Revision(arguments.base.clone().unwrap_or_default()),
    };
    let diff = Diff {
        folder: dir,
        base,
        reading: arguments.evaluation.reading(&arguments.cli),
        policies,
        fix_files,
    };
    verdict.output.finish(&diff.run()?, &Venue::Diff(diff.reading.invocation(dir)), on_stderr)
}
