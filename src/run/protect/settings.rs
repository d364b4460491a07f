//! What `protect` changes in the settings.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use indexmap::IndexSet;

use crate::base::words::{listed, quoted, shown};
use crate::fix::protect::Coverage;
use crate::host::paths::{Anchor, real, repository_around};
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
    let path = (!lines.is_empty()).then(|| Anchor::new(folder).spell(&real(&file.path)))?;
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
    let (path, above) =
        (anchor.spell(&anchor.real.join(FILE)), settings_file::all_above(FILE, root));
    let name = || shown(&path);
    let mut settings = Settings::default();
    for file in &above {
        settings = settings.joined(&SettingsFile::read(file)?.settings);
    }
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
        "{}: it is a link, so other roots may share it. Move what they share to a {FILE} above them all, delete the link, and run protect again.",
        name()
    );
    let old = path.exists().then(|| settings_file::read(&path)).transpose().with_context(name)?;
    if let Some(upper) =
        above.last().filter(|_| old.is_none() && repository_around(&anchor.real).is_none())
    {
        let entries = lacking.iter().flat_map(|(key, globs)| {
            globs.iter().map(move |glob| format!("{} to {key}", quoted(glob)))
        });
        bail!(
            "outside a git repository, a new {} would take the place of {}. Add {} there, and run protect again.",
            name(),
            shown(&anchor.spell(upper)),
            listed(entries)
        );
    }
    let edited = files.iter().find(|file| file.path == path).map(|file| file.new.clone());
    let mut new = edited.or(old.clone()).unwrap_or_default();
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
