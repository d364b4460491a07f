//! Points the findings of `check` at the code that was planned.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::code::Reading;
use super::root::Root;
use crate::base::address::Address;
use crate::base::failure::{Failure, Location};
use crate::base::words::{shown, visible};
use crate::change::code::outline::Outline;
use crate::change::wiring::Wiring;
use crate::finding::Finding;
use crate::host::disk::Disk;
use crate::host::terminal::note;
use crate::lang::eval::{self, terragrunt};
use crate::lang::load::{Configuration, Dialect, NO_FILES, Overrides};

/// The root module that was planned, if it can be found.
pub struct Code<'a> {
    pub folder: Option<PathBuf>,
    is_named: bool,
    cli: Option<&'a Path>,
}

/// A wrong `--source` is refused at once, and not only on the day of the first finding.
pub fn expect_code(folder: &Path) -> anyhow::Result<()> {
    let cause = if folder.is_dir() { NO_FILES } else { "there is no such folder" };
    anyhow::ensure!(
        holds_module(folder),
        "--source {}: {cause}. Name the folder of the root module that was planned.",
        visible(&shown(folder))
    );
    Ok(())
}

impl<'a> Code<'a> {
    /// Unless it is `named`, it is in the first of `likely` that holds any.
    pub fn find(named: Option<&Path>, likely: &[&Path], cli: Option<&'a Path>) -> Self {
        let folder = named.or_else(|| likely.iter().copied().find(|folder| holds_module(folder)));
        Self { folder: folder.map(Path::to_owned), is_named: named.is_some(), cli }
    }

    fn load(&self, folder: &Path) -> Result<Configuration, Failure> {
        let files = Arc::new(Disk::around(folder));
        if terragrunt::is_in(&*files, folder) {
            let reading = Reading { cli: self.cli.map(Path::to_owned), ..Reading::default() };
            return Ok(Root::load(&reading, files, folder)?.configuration);
        }
        Configuration::load(
            files,
            folder,
            Overrides { dialect: self.cli.and_then(Dialect::of_program), is_root: true },
        )
    }

    pub fn wiring(&self) -> Option<Wiring> {
        eval::with_deep_stack(|| Some(Wiring::of(&self.load(self.folder.as_deref()?).ok()?)))
    }

    pub fn locate(&self, findings: Vec<&mut Finding>) {
        let Some(folder) = self.folder.as_deref().filter(|_| !findings.is_empty()) else { return };
        let outline = eval::with_deep_stack(|| Outline::of(&self.load(folder)?));
        match outline {
            Ok(outline) => findings
                .into_iter()
                .for_each(|finding| finding.location = place(finding, &outline).cloned()),
            Err(failure) if self.is_named => {
                note(format!("warning: findings have no file and line, because of {failure}"))
            }
            Err(_) => {}
        }
    }
}

pub fn holds_module(folder: &Path) -> bool {
    Root::exists(&Disk::around(folder), folder)
}

/// A renamed block is found under its new name.
fn place<'a>(finding: &Finding, outline: &'a Outline) -> Option<&'a Location> {
    let mut addresses =
        finding.address().into_iter().chain(finding.matches().iter().map(|pair| &pair.to));
    outline.location(addresses.find(|address| is_declared(address, outline))?)
}

/// Of a module that is not downloaded, only the call can be seen.
fn is_declared(address: &Address, outline: &Outline) -> bool {
    let mut calls = address.prefixes().filter_map(|prefix| outline.code(&prefix)?.call.as_ref());
    outline.code(address).is_some() || calls.any(|call| call.is_downloaded() && !call.is_loaded)
}
