//! `diff`: judges a change from the code alone.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use super::{evaluation, verdict};
use crate::base::failure::Failure;
use crate::base::words::shown;
use crate::host::disk::Disk;
use crate::host::revision::Revision;
use crate::judge::blocks::{self, Judgement, in_old_revision};
use crate::lang::eval;
use crate::lang::load::{self, Configuration, Files};
use crate::report::Report;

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
    verdict: verdict::Arguments,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let mut settings = arguments.verdict.settings(&arguments.dir)?;
    settings.options.invocation =
        Some(arguments.evaluation.invocation(&arguments.dir, arguments.cli.as_deref()));
    let report = eval::with_deep_stack(|| match judge(arguments, &settings) {
        Ok(Judgement { mut report, plan }) => {
            arguments.verdict.conclude(&mut report, &plan, &settings, arguments.cli.as_ref());
            report
        }
        Err(failure) => Report::unjudged(failure),
    });
    arguments.verdict.finish(&Report { subject: shown(&arguments.dir), ..report })
}

fn judge(arguments: &Arguments, settings: &verdict::Settings) -> Result<Judgement, Failure> {
    let Arguments { dir, evaluation, .. } = arguments;
    let load = |files: Arc<dyn Files>, folder: &Path| {
        evaluation.load(files, folder, arguments.cli.as_deref())
    };
    let new = load(Arc::new(Disk::around(dir)), dir)?;
    let old = match (&arguments.old, &arguments.base) {
        (Some(folder), _) => {
            load(Arc::new(Disk::around(folder)), folder).map_err(in_old_revision)?
        }
        (None, base) => {
            let files = Arc::new(Revision::open(dir, base.as_deref().unwrap_or("HEAD"))?);
            if load::holds_module(&*files, dir) {
                load(files, dir).map_err(in_old_revision)?
            } else {
                Configuration::empty(files, dir)
            }
        }
    };
    // A copy of the old code may lack the lock file or the state that marks a root.
    let old = Configuration { is_root: new.is_root, ..old };
    evaluation.check_declared(&[&old, &new])?;
    let [before, after] = [&old, &new].map(|configuration| {
        blocks::Edition::new(configuration, evaluation.inputs(configuration)?)
    });
    // What fails on both sides, such as a missing --var-file, is not the old revision's fault.
    let after = after?;
    blocks::judge(before.map_err(in_old_revision)?, after, &settings.options)
}
