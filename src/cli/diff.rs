//! `diff`: judges a change from the code alone.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context as _;

use super::{evaluation, flags};
use crate::base::words::{shown, visible};
use crate::host::getter::Getter;
use crate::host::pre_commit;
use crate::host::terminal::{note, print};
use crate::report::{Flag, Venue};
use crate::run::code::Reading;
use crate::run::diff::{Base, Diff};
use crate::run::diff_all::DiffAll;
use std::sync::Arc;

/// Judge a change from the code alone, with no plan, state or credentials
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  terraform-provider-guard diff --all --base origin/main...
  terraform-provider-guard diff modules/network --base v2.1.0
  terraform-provider-guard diff --old ../before --var-file prod.tfvars --moved moved.tf

Exit codes: 0 no errors, 1 errors found, 2 could not judge.")]
pub struct Arguments {
    /// The module's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The git revision to compare with. With `...` after it, the commit where this branch left it
    #[arg(long, value_name = "REV", required_unless_present_any = ["old", "pre_commit"], conflicts_with = "old")]
    base: Option<String>,
    /// Another folder to compare with
    #[arg(long, value_name = "DIR")]
    old: Option<PathBuf>,
    /// As a hook of pre-commit: leave out untracked files, and compare with the start of its range, or else HEAD
    #[arg(long, conflicts_with = "old")]
    pre_commit: bool,
    /// Judge every root under the folder that the change affects, in each of its environments
    #[arg(long, conflicts_with_all = ["old", "moved", "state_mv"])]
    all: bool,
    /// Print only the affected roots, one a line
    #[arg(long, requires = "all", conflicts_with = "get")]
    list: bool,
    /// Have the Terraform CLI download the modules of both sides into a scratch folder
    #[arg(long)]
    get: bool,
    #[command(flatten)]
    evaluation: evaluation::Arguments,
    /// The program whose rules apply, and that --get and --state-mv run [default: as the lock file says]
    #[arg(long, value_name = "PROGRAM")]
    cli: Option<PathBuf>,
    #[command(flatten)]
    verdict: flags::Verdict,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { dir, verdict, .. } = arguments;
    let mut revision = arguments.base.clone();
    if arguments.pre_commit {
        revision = revision.or(pre_commit::start(dir).with_context(|| shown(dir))?);
        if revision.is_none() {
            note("This is the first commit, so there is nothing to compare with.");
            return Ok(ExitCode::SUCCESS);
        }
    }
    let revision = revision.unwrap_or_default();
    let (policies, fix_files) = (&verdict.policies(), &verdict.fix_files());
    crate::run::review::start(
        arguments.old.as_ref().unwrap_or(dir).clone(),
        arguments.base.clone(),
    );
    let getter =
        arguments.get.then(|| Getter::new(arguments.cli.as_deref()).map(Arc::new)).transpose()?;
    let reading =
        Reading { getter, is_strict: true, ..arguments.evaluation.reading(&arguments.cli) };
    if arguments.all {
        let all = DiffAll::new(dir, &revision, &reading, policies)?;
        if arguments.list {
            print(&String::from_iter(all.list().iter().map(|root| visible(root) + "\n")))?;
            return all
                .failures
                .first()
                .map_or(Ok(ExitCode::SUCCESS), |failure| Err(anyhow::anyhow!("{failure}")));
        }
        let mut invocation = reading.invocation(dir);
        invocation.flags.insert(0, Flag::All);
        return verdict.output.finish(&all.run(), &Venue::Diff(invocation), false);
    }
    let on_stderr = fix_files.take_stdout()?;
    let base = match &arguments.old {
        Some(folder) => Base::Folder(folder.clone()),
        None => Base::Revision(revision),
    };
    let diff = Diff { folder: dir, base, reading, policies, fix_files };
    verdict.output.finish(&diff.run()?, &Venue::Diff(diff.reading.invocation(dir)), on_stderr)
}
