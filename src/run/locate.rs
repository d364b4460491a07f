//! Points the findings of `check` at the code that was planned.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::address::Address;
use crate::base::failure::Location;
use crate::base::words::{shown, visible};
use crate::change::code::outline::Outline;
use crate::host::disk::Disk;
use crate::host::terminal::note;
use crate::judge::finding::Finding;
use crate::lang::eval;
use crate::lang::load::{self, Configuration, Dialect, NO_FILES, Overrides};

#[derive(clap::Args)]
#[group(skip)]
pub struct Source {
    /// The root module that was planned, to give findings a file and line [default: the working
    /// directory, or with many plans each plan's folder]
    #[arg(long = "source", value_name = "DIR")]
    named: Option<PathBuf>,
}

impl Source {
    /// A wrong `--source` is refused at once, and not only on the day of the first finding.
    pub fn validate(&self) -> anyhow::Result<()> {
        if let Some(folder) = &self.named {
            let cause = if folder.is_dir() { NO_FILES } else { "there is no such folder" };
            anyhow::ensure!(
                holds_module(folder),
                "--source {}: {cause}. Name the folder of the root module that was planned.",
                visible(&shown(folder))
            );
        }
        Ok(())
    }

    /// Without `--source`, the code is in the first of `likely` that holds any.
    pub fn locate(&self, findings: &mut [Finding], likely: [&Path; 2], cli: Option<&Path>) {
        if findings.iter().all(|finding| finding.address.is_empty()) {
            return;
        }
        let guess = || likely.into_iter().find(|folder| holds_module(folder));
        let Some(folder) = self.named.as_deref().or_else(guess) else { return };
        let overrides = Overrides { dialect: cli.and_then(Dialect::of_program), is_root: true };
        let outline = eval::with_deep_stack(|| {
            Outline::of(&Configuration::load(Arc::new(Disk::around(folder)), folder, overrides)?)
        });
        match outline {
            Ok(outline) => {
                for finding in findings {
                    finding.location = place(finding, &outline).cloned();
                }
            }
            Err(failure) if self.named.is_some() => {
                note(format!("warning: findings have no file and line, because of {failure}"));
            }
            Err(_) => {}
        }
    }
}

pub fn folder_of(plan: &Path) -> &Path {
    plan.parent().filter(|folder| folder.is_dir()).unwrap_or(Path::new("."))
}

fn holds_module(folder: &Path) -> bool {
    load::holds_module(&Disk::around(folder), folder)
}

/// A renamed block is found under its new name.
fn place<'a>(finding: &Finding, outline: &'a Outline) -> Option<&'a Location> {
    let own: Option<Address> = finding.address.parse().ok();
    let matches = finding.mapping.iter().flat_map(|mapping| &mapping.matches);
    let mut addresses = own.iter().chain(matches.map(|pair| &pair.to));
    outline.location(addresses.find(|address| is_declared(address, outline))?)
}

/// Of a module that is not downloaded, only the call can be seen.
fn is_declared(address: &Address, outline: &Outline) -> bool {
    let mut calls = address.prefixes().filter_map(|prefix| outline.code(&prefix)?.call.as_ref());
    outline.code(address).is_some() || calls.any(|call| call.is_downloaded() && !call.is_loaded)
}
