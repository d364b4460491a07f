//! `protect`: prints or writes the guards that a configuration lacks.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::Context;
use providers::DEFAULT_SOURCE;

use super::code::Reading;
use super::policies::Policies;
use crate::base::failure::Failure;
use crate::base::words::shown;
use crate::fix::protect::{self, Addition, Request, providers};
use crate::host::disk::Disk;
use crate::host::rewrite::{self, FileChange};
use crate::host::terminal::{note, print};

pub struct Protect<'a> {
    pub folder: &'a Path,
    pub reading: Reading,
    pub policies: &'a Policies,
    pub protect: &'a [String],
    pub no_config: bool,
    pub write: bool,
}

/// Use it inside [`eval::with_deep_stack`].
pub fn protect(arguments: &Protect<'_>) -> anyhow::Result<()> {
    let dir = arguments.folder;
    let file = arguments.policies.settings(dir)?;
    let failed = |failure: Failure| anyhow::anyhow!("{failure}");
    let (configuration, inputs) =
        arguments.reading.open(Disk::for_plan(dir), dir).map_err(failed)?;
    let real_dir = dir.canonicalize().with_context(|| shown(dir))?;
    let is_inside =
        |folder: &Path| folder.canonicalize().is_ok_and(|real| real.starts_with(&real_dir));
    let request = Request {
        protect: [&file.settings.protect[..], arguments.protect].concat(),
        ignore: file.settings.ignore.clone(),
        wants_config: !arguments.no_config,
        writes: arguments.write,
        is_inside: &is_inside,
    };
    let proposal = protect::propose(&configuration, &inputs, &request).map_err(failed)?;
    let source = providers::source(&configuration).unwrap_or(DEFAULT_SOURCE);
    if arguments.write {
        let written = write(&proposal.additions, source)?;
        print(&format!("{written}\n{}", proposal.coverage))?;
    } else {
        proposal.additions.iter().try_for_each(|addition| show(addition, source))?;
        proposal.coverage.to_string().lines().for_each(note);
    }
    Ok(())
}

/// Says what it did.
fn write(additions: &[Addition<'_>], source: &str) -> anyhow::Result<String> {
    const UNTOUCHED: &str = "no file was changed";
    let mut changes = Vec::new();
    for addition in additions {
        let files = addition.files(source);
        for file in files.map_err(anyhow::Error::msg).context(UNTOUCHED)? {
            changes.push(
                FileChange::of_text(&file.path, file.old.as_deref(), &file.new)
                    .context(UNTOUCHED)?,
            );
        }
    }
    rewrite::write_all(&changes)?;
    let line = |change: &FileChange| {
        let path = change.path.strip_prefix(".").unwrap_or(&change.path);
        format!("{} {}\n", if change.old.is_some() { "Updated" } else { "Created" }, shown(path))
    };
    let next = match changes.is_empty() {
        true => "There is nothing to add.\n",
        false => "Run init, then apply: a guard protects from its first apply on.\n",
    };
    Ok(changes.iter().map(line).collect::<String>() + next)
}

/// Prints only what can be appended to a file.
fn show(addition: &Addition<'_>, source: &str) -> anyhow::Result<()> {
    let mut sections = addition.blocks.clone();
    if sections.is_empty() {
        note("There is no guard to add in this folder. --protect GLOB adds types.");
        return Ok(());
    }
    if !providers::requires_guard(addition.module) {
        // A module may have only one such block, so this cannot be printed as code.
        let hint = format!(
            "# Add this to required_providers in the terraform block, then run init:\n#   {}\n",
            providers::one_line_entry(source)
        );
        if !std::io::stdout().is_terminal() {
            hint.lines().for_each(note);
        }
        sections.insert(0, hint);
    }
    Ok(print(&format!("{}{}", addition.separator(), sections.join("\n")))?)
}
