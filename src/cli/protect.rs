//! `protect`: prints guards for one module.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{anyhow, bail};

use super::config::{self, Config};
use super::install::DEFAULT_SOURCE;
use super::output::{self, print};
use crate::config::{Dialect, Module};
use crate::lint::WorkingFiles;
use crate::pattern::Patterns;
use crate::protect;

/// Print a guard_instances block for each resource that holds data and has no guard
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  terraform-provider-guard protect >> guards.tf
  terraform-provider-guard protect modules/team --protect 'aws_iam_user'")]
pub struct Arguments {
    /// The module's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Guard more resource types or addresses
    #[arg(long, value_name = "GLOB")]
    protect: Vec<String>,
    #[command(flatten)]
    config: config::Argument,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let config = Config::load(arguments.config.file_for(&arguments.dir).as_deref())?;
    let (module, failures) = Module::load(&WorkingFiles, &arguments.dir, Dialect::OpenTofu)
        .map_err(|failure| anyhow!("{failure}"))?;
    if let Some(failure) = failures.first() {
        bail!("{failure}");
    }
    let extra = Patterns::new(&[config.protect, arguments.protect.clone()].concat())?;
    let mut sections = protect::missing_guards(&module, &extra, &Patterns::new(&config.ignore)?);
    if sections.is_empty() {
        output::note("No resource here holds data without a guard. --protect GLOB adds types.");
    } else if !protect::requires_guard(&module) {
        // A module may have only one such block, so this cannot be printed as code.
        let note = format!(
            "# Add this to required_providers in the terraform block, then run init:\n#   guard = {{ source = \"{DEFAULT_SOURCE}\" }}\n"
        );
        if !std::io::stdout().is_terminal() {
            output::note(note.trim_end());
        }
        sections.insert(0, note);
    }
    print(&sections.join("\n"))?;
    Ok(ExitCode::SUCCESS)
}
