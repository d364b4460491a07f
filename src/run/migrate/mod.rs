//! Previews, writes and verifies a migration.

mod all;
mod files;
mod verify;
mod writing;

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use migrate::MigrationRequest;

use crate::base::address::Address;
use crate::base::failure::Failure;
use crate::fix::migrate;
use crate::fix::migrate::secrets::SensitiveTexts;
use crate::host::disk::Disk;
use crate::host::terminal::{note, print, with_progress};
use crate::report::migration;
use crate::run::code::Reading;
use crate::run::policies::Policies;
use crate::run::root::Root;
pub use all::migrate_all;
use files::EditScope;
use verify::Verification;
use writing::{preview, write};

pub struct Migrate<'a> {
    pub folder: &'a Path,
    pub reading: Reading,
    pub policies: &'a Policies,
    pub blocks: &'a [Address],
    pub key: Option<String>,
    pub moved: Option<PathBuf>,
    pub no_moved: bool,
    pub write: bool,
    pub verify: bool,
}

/// Returns whether all is rewritten. Use it inside [`eval::with_deep_stack`].
pub fn migrate(arguments: &Migrate<'_>) -> anyhow::Result<bool> {
    let (dir, reading) = (arguments.folder, &arguments.reading);
    let filter = arguments.policies.settings(dir)?.filter.clone();
    let failed = |failure: Failure| anyhow!("{failure}");
    let (configuration, inputs) =
        Root::in_place(reading, Disk::around(dir), dir).map_err(failed)?;
    let scope = EditScope::of(dir, arguments.no_moved || !arguments.blocks.is_empty())?;
    let request = MigrationRequest {
        blocks: arguments.blocks.to_vec(),
        key: arguments.key.clone(),
        omits_moves: arguments.no_moved,
        lint: filter.clone(),
        edit_refusal: Some(scope.edit_refusal()),
    };
    let migration = with_progress("Trying rewrites", None, |_| {
        migrate::migrate(&configuration, &inputs, &request)
    })
    .map_err(failed)?;
    let moved = arguments.moved.clone().unwrap_or_else(|| dir.join("moved.tf"));
    let changes =
        files::changes(&migration, &moved, configuration.dialect).context("no file was changed")?;

    print(&changes.iter().map(|(_, change)| preview(change)).collect::<String>())
        .context("cannot write to standard output")?;
    let cautions = scope.cautions(&migration, &moved);
    note(migration::summary(&migration, &cautions, configuration.is_root, arguments.no_moved));
    if changes.is_empty() || !arguments.write {
        if !changes.is_empty() {
            note("Nothing was written. Pass --write to make these changes.");
        }
        return Ok(migration.declined.is_empty());
    }

    let verification = arguments.verify.then(|| {
        anyhow::Ok(Verification {
            cli: Verification::program(reading.cli.as_deref(), configuration.dialect)?,
            folder: dir,
            variables: reading.cli_arguments()?,
            ignore: filter.ignore,
            secrets: SensitiveTexts::of(&configuration, &inputs),
        })
    });
    let is_kept = write(changes, verification.transpose()?.as_ref(), arguments.no_moved)?;
    Ok(is_kept && migration.declined.is_empty())
}
