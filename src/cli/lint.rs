//! `lint`: finds positional code.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow, ensure};

use super::flags;
use super::output::Output;
use crate::base::failure::Location;
use crate::base::paths::or_here;
use crate::base::pattern::Patterns;
use crate::base::words::{count, shown, visible};
use crate::host::exclude::Exclusions;
use crate::host::module_search::find_modules;
use crate::host::paths::repository_around;
use crate::host::revision::Revision;
use crate::host::working_files::WorkingFiles;
use crate::judge::finding::Finding;
use crate::judge::lint;
use crate::policy::settings;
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
