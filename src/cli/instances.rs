//! `instances`: lists what the code declares, as `state list` would after an apply.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use super::evaluation;
use crate::host::terminal::{note, print};
use crate::run::instances::Reason;

/// List the address of every managed instance that the code declares, with no plan
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  terraform-provider-guard instances
  terraform-provider-guard instances envs/prod --var-file prod.tfvars
  terraform-provider-guard instances --var 'users=[\"ann\", \"bob\"]' --format json

A key that the code alone does not tell is [?].
Exit codes: 0 listed, 2 could not evaluate.")]
pub struct Arguments {
    /// The module's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    #[command(flatten)]
    evaluation: evaluation::Arguments,
    /// Read the code as this program would: terraform or tofu. It is not run
    #[arg(long, value_name = "PROGRAM")]
    cli: Option<PathBuf>,
    /// How to print the list
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let listing =
        crate::run::instances::list(&arguments.dir, &arguments.evaluation.reading(&arguments.cli));
    let text = match arguments.format {
        Format::Text => {
            listing.instances.iter().map(|entry| format!("{}\n", entry.address)).collect()
        }
        Format::Json => serde_json::to_string_pretty(&listing)? + "\n",
    };
    print(&text).context("cannot write to standard output")?;
    for Reason { address, reason } in &listing.opaque_modules {
        note(format!("note: what {address} declares is not listed: {reason}"));
    }
    listing.errors.iter().for_each(|error| note(format!("note: {error}")));
    listing.failures.iter().for_each(|failure| note(format!("error: {failure}")));
    Ok(if listing.failures.is_empty() { ExitCode::SUCCESS } else { super::output::FAILED.into() })
}
