//! Previews, writes and verifies a migration.

mod files;
mod verify;

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use migrate::MigrationRequest;

use super::code::Reading;
use super::policies::Policies;
use crate::base::address::Address;
use crate::base::failure::Failure;
use crate::base::pattern::Patterns;
use crate::base::words::{count, listed, shown, visible};
use crate::fix::migrate::secrets::{self, SensitiveTexts};
use crate::fix::migrate::{self};
use crate::host::disk::Disk;
use crate::host::interrupts::Interrupts;
use crate::host::rewrite::{self, FileChange, Restored};
use crate::host::terminal::{note, print};
use crate::lang::load::SourceFile;
use crate::report::migration;
use files::{Territory, Turn};
use verify::Verification;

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
    let options = arguments.policies.settings(dir)?.options.clone();
    let failed = |failure: Failure| anyhow!("{failure}");
    let (configuration, inputs) = reading.open(Disk::around(dir), dir).map_err(failed)?;
    let territory = Territory::of(dir, arguments.no_moved || !arguments.blocks.is_empty())?;
    let request = MigrationRequest {
        blocks: arguments.blocks.to_vec(),
        key: arguments.key.clone(),
        leaves_moves: arguments.no_moved,
        lint: options.clone(),
        objection: Some(territory.objection()),
    };
    let migration = migrate::migrate(&configuration, &inputs, &request).map_err(failed)?;
    let moved = arguments.moved.clone().unwrap_or_else(|| dir.join("moved.tf"));
    let changes =
        files::changes(&migration, &moved, configuration.dialect).context("no file was changed")?;

    print(&changes.iter().map(|(_, change)| preview(change)).collect::<String>())
        .context("cannot write to standard output")?;
    let cautions = territory.cautions(&migration, &moved);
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
            ignore: options.ignore,
            secrets: SensitiveTexts::of(&configuration, &inputs),
        })
    });
    let is_kept = write(changes, verification.transpose()?.as_ref(), arguments.no_moved)?;
    Ok(is_kept && migration.declined.is_empty())
}

fn preview(change: &FileChange) -> String {
    let text = |bytes: &[u8]| secrets::masked(&SourceFile::decode(&change.path, bytes).text);
    migration::diff(
        &change.path,
        &text(change.old.as_deref().unwrap_or_default()),
        &text(&change.new),
    )
}

/// Returns whether the change is made, and verified if that was asked for.
fn write(
    mut changes: Vec<(Turn, FileChange)>,
    verification: Option<&Verification<'_>>,
    leaves_moves: bool,
) -> anyhow::Result<bool> {
    changes.sort_by_key(|(turn, _)| *turn);
    let changes: Vec<FileChange> = changes.into_iter().map(|(_, change)| change).collect();
    let mut interrupts = Interrupts::hold()?;
    // The moved blocks are right only if the state was applied with the values at hand. A plan of
    // the old code shows that, so the rewrite is safe to leave where it cannot be taken back.
    if let Some(Err(cause)) = verification.map(|verification| verification.run(&mut interrupts)) {
        note(format!("{cause:#}\nThat was the code before the rewrite. Every file is as it was."));
        return Ok(false);
    }
    let written = rewrite::write_all(&changes)?;
    let verdict = verification
        .map(|verification| verification.run(&mut interrupts).and_then(|()| written.check_kept()));
    let next = match verdict {
        None if leaves_moves => "Without moved blocks, a plan destroys these objects.",
        None => {
            "The next plan should hold only moves: `terraform-provider-guard check tfplan --refactor` confirms that."
        }
        Some(Ok(())) => "The plan holds only moves.",
        Some(Err(cause)) => {
            note(format!("{cause:#}"));
            note(what_is_left(&written.restore()?));
            return Ok(false);
        }
    };
    note(format!("Wrote {}. {next}", count(changes.len(), "file")));
    Ok(true)
}

fn what_is_left(restored: &Restored) -> String {
    let named = |files: &[PathBuf]| listed(files.iter().map(|file| visible(&shown(file))));
    match restored {
        Restored::All { edited } if edited.is_empty() => {
            "That was the rewritten code. Every file is as it was.".to_owned()
        }
        Restored::All { edited } => {
            format!("The rewrite is taken back, and your edit to {} stays.", named(edited))
        }
        Restored::Nothing { edited } => format!(
            "You edited {} meanwhile, so nothing is put back: the whole rewrite stays, with its moved blocks. It is not verified. Before you apply, save a plan and run `terraform-provider-guard check tfplan --refactor`.",
            named(edited)
        ),
    }
}
