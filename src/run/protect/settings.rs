//! What `protect` changes in the settings.

use std::path::Path;

use anyhow::{Context, ensure};
use indexmap::IndexSet;

use crate::base::words::shown;
use crate::fix::protect::Coverage;
use crate::host::paths::{Anchor, real};
use crate::host::rewrite::FileChange;
use crate::host::settings_file;
use crate::lang::edit::files::Rewritten;
use crate::lang::load::detect::LOCK_FILE;
use crate::policy::rewriting;
use crate::policy::settings::{FILE, Settings};
use crate::run::policies::{SettingsFile, today};

/// Lists the expired approvals, and gives the settings without them.
pub fn expire(file: &SettingsFile, folder: &Path, coverage: &mut Coverage) -> Option<Rewritten> {
    let expired = file.settings.approvals.iter().filter(|approval| approval.until < today());
    let lines = String::from_iter(
        expired.map(|approval| format!("\n  {}, until {}", approval.address, approval.until)),
    );
    let path =
        Anchor::new(folder).spell(&real(file.path.as_deref().filter(|_| !lines.is_empty())?));
    let text = settings_file::read(&path).ok()?;
    let new = rewriting::without_expired(&text, today())
        .filter(|new| FileChange::of_text(&path, Some(&text), new).is_ok());
    let remedy = if new.is_some() {
        "--write removes them"
    } else {
        "guard cannot edit that file, so delete them yourself"
    };
    coverage
        .note(format!("These approvals in {} have expired, and {remedy}:{lines}", shown(&path)));
    Some(Rewritten { path, old: Some(text), new: new? })
}

/// Puts the entries of `protect` and `ignore` that do not hold for a root yet into its own file.
pub fn extend(
    root: &Path,
    [protect, ignore]: [&[String]; 2],
    files: &mut Vec<Rewritten>,
    coverage: &mut Coverage,
) -> anyhow::Result<()> {
    let anchor = Anchor::new(root);
    let (path, nearest) =
        (anchor.spell(&anchor.real.join(FILE)), settings_file::nearest(FILE, root));
    let name = || shown(&nearest.as_ref().map_or(path.clone(), |file| anchor.spell(file)));
    let text = nearest.as_deref().map(settings_file::read).transpose().with_context(name)?;
    let settings = Settings::parse(text.as_deref().unwrap_or_default()).with_context(name)?;
    let lists = [("ignore", ignore, &settings.ignore), ("protect", protect, &settings.protect)];
    let lacking = lists.map(|(key, wanted, present)| {
        let new: IndexSet<&String> = wanted.iter().filter(|glob| !present.contains(glob)).collect();
        (key, Vec::from_iter(new.into_iter().cloned()))
    });
    if lacking.iter().all(|(_, globs)| globs.is_empty()) {
        return Ok(());
    }
    ensure!(
        !path.is_symlink(),
        "{}: it is a link, so other roots may share it. Put a copy in its place, and run protect again.",
        name()
    );
    let down = nearest.as_deref().and_then(|file| anchor.real.strip_prefix(file.parent()?).ok());
    let (old, mut new) = match down.filter(|down| !down.as_os_str().is_empty()) {
        Some(down) => {
            coverage.note(format!(
                "Only the nearest settings count, so {} starts as a copy of what {} says for this root. Later edits there do not reach it.",
                shown(&path),
                name()
            ));
            (None, rewriting::copy_for(&settings, down, today()))
        }
        None => {
            let edited = files.iter().find(|file| file.path == path).map(|file| file.new.clone());
            (text.clone(), edited.or(text).unwrap_or_default())
        }
    };
    for (key, globs) in &lacking {
        new = rewriting::with_entries(&new, key, globs)
            .with_context(|| format!("{}: guard cannot edit this layout", name()))?;
    }
    // Terragrunt keeps the lock file in the unit, so a folder that has one is no unit's source.
    if !root.join(LOCK_FILE).exists() {
        coverage.note(format!(
            "If Terragrunt units use this folder as their source, guard_plan reads their settings instead. Then copy protect and ignore from {} to those.",
            shown(&path)
        ));
    }
    Rewritten { path, old, new }.join(files);
    Ok(())
}
