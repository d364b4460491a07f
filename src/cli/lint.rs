//! `lint`: finds positional code.

use std::path::PathBuf;
use std::process::ExitCode;

use super::flags;
use super::output::Output;
use crate::report::Venue;
use crate::run::policies::{Flags, Policies};

/// Find positional code in every module under some paths
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  terraform-provider-guard lint
  terraform-provider-guard lint modules/network --format github
  terraform-provider-guard lint --base origin/main

Exit codes: 0 no errors, 1 errors found, 2 could not judge.")]
pub struct Arguments {
    /// Folders to search, or files to report on
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Report only the findings that this git revision lacks
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    #[command(flatten)]
    approvals: flags::Approve,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    settings: flags::Settings,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let policies = Policies::new(Flags {
        approve: arguments.approvals.approve.clone(),
        ..arguments.settings.flags()
    });
    let decision = crate::run::lint::run(&arguments.paths, arguments.base.as_deref(), &policies)?;
    arguments.output.finish(&decision, &Venue::Command, false)
}
