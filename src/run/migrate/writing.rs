//! Shows and writes the files of a migration.

use std::path::PathBuf;

use super::files::WriteOrder;
use super::verify::Verification;
use crate::base::words::{count, listed, shown, visible};
use crate::fix::migrate::secrets;
use crate::host::interrupts::Interrupts;
use crate::host::rewrite::{self, FileChange, Restored};
use crate::host::terminal::note;
use crate::lang::load::SourceFile;
use crate::report::migration;

pub fn preview(change: &FileChange) -> String {
    let text = |bytes: &[u8]| secrets::masked(&SourceFile::decode(&change.path, bytes).text);
    migration::diff(
        &change.path,
        &text(change.old.as_deref().unwrap_or_default()),
        &text(&change.new),
    )
}

/// Returns whether the change is made, and verified if that was asked for.
pub fn write(
    mut changes: Vec<(WriteOrder, FileChange)>,
    verification: Option<&Verification<'_>>,
    omits_moves: bool,
) -> anyhow::Result<bool> {
    changes.sort_by_key(|(order, _)| *order);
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
        None if omits_moves => "Without moved blocks, a plan destroys these objects.",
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
