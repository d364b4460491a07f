//! `protect`: prints or writes the guards that a configuration lacks.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::Context;
use providers::DEFAULT_SOURCE;

use super::code::Reading;
use super::policies::{Policies, SettingsFile, today};
use super::root::Root;
use super::roots::{Survey, environments};
use crate::base::failure::Failure;
use crate::base::words::{count, shown, visible};
use crate::fix::protect::{self, Addition, Coverage, Request, providers};
use crate::host::disk::Disk;
use crate::host::paths::{Anchor, real};
use crate::host::rewrite::{self, FileChange};
use crate::host::settings_file;
use crate::host::terminal::{note, print};
use crate::policy::settings;

pub struct Protect<'a> {
    pub folder: &'a Path,
    pub reading: Reading,
    pub policies: &'a Policies,
    pub protect: &'a [String],
    pub no_config: bool,
    pub goal: Goal,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Print,
    Write,
    Check,
}

/// The same for each root under the folder. One that fails does not keep the others from their guards.
pub fn protect_all(arguments: &Protect<'_>) -> anyhow::Result<bool> {
    let start = Anchor::new(arguments.folder);
    let survey = Survey::of_disk(&start).with_context(|| shown(arguments.folder))?;
    let (roots, mut is_right, mut failures) = (survey.wanted(&start, arguments.policies)?, true, 0);
    anyhow::ensure!(!roots.is_empty(), "{}: it holds no root module", shown(arguments.folder));
    for root in roots {
        let (folder, kind) = (start.spell(root), &survey.folders[root]);
        let name = visible(&shown(&folder));
        if kind.is_unit || !(kind.looks_like_root || arguments.reading.root) {
            let why = if kind.is_unit {
                "it is a Terragrunt unit, so run protect --root in its source"
            } else {
                "it has no backend, provider block, lock file or state"
            };
            note(format!("note: skipped {name}: {why}"));
            continue;
        }
        let values = environments(&survey, root, &*arguments.policies.settings(root)?)
            .into_iter()
            .take(1)
            .flat_map(|environment| environment.files);
        print(&format!("== {name}\n"))?;
        match protect(&Protect {
            folder: &folder,
            reading: arguments.reading.with_files(values.map(|file| start.spell(&file))),
            ..*arguments
        }) {
            Ok(own) => is_right &= own,
            Err(error) => {
                note(format!("error: {error:#}"));
                failures += 1;
            }
        }
    }
    anyhow::ensure!(failures == 0, "{} could not be protected", count(failures, "root"));
    Ok(is_right)
}

/// False if a check fails. Use it inside [`crate::lang::eval::with_deep_stack`].
pub fn protect(arguments: &Protect<'_>) -> anyhow::Result<bool> {
    let (dir, goal) = (arguments.folder, arguments.goal);
    let file = arguments.policies.settings(dir)?;
    let failed = |failure: Failure| anyhow::anyhow!("{failure}");
    let (configuration, inputs) =
        Root::in_place(&arguments.reading, Disk::for_plan(dir), dir).map_err(failed)?;
    let real_dir = dir.canonicalize().with_context(|| shown(dir))?;
    let is_inside =
        |folder: &Path| folder.canonicalize().is_ok_and(|real| real.starts_with(&real_dir));
    let request = Request {
        protect: [&file.settings.protect[..], arguments.protect].concat(),
        ignore: file.settings.ignore.clone(),
        wants_config: !arguments.no_config,
        writes: goal != Goal::Print,
        is_inside: &is_inside,
    };
    if goal == Goal::Print {
        let (mut additions, mut coverage) =
            protect::propose(&configuration, &inputs, &request).map_err(failed)?;
        expire(&file, dir, &mut coverage);
        show(
            additions.to(&configuration.root.module),
            providers::source(&configuration).unwrap_or(DEFAULT_SOURCE),
        )?;
        coverage.to_string().lines().for_each(note);
        return Ok(true);
    }
    let (files, mut coverage) =
        protect::settle(&configuration, &inputs, &request).map_err(failed)?;
    let changes =
        files.iter().map(|file| FileChange::of_text(&file.path, file.old.as_deref(), &file.new));
    let mut changes = changes.collect::<anyhow::Result<Vec<_>>>().context("no file was changed")?;
    changes.extend(expire(&file, dir, &mut coverage));
    if goal == Goal::Write {
        rewrite::write_all(&changes)?;
    }
    let next = match goal {
        _ if changes.is_empty() => "There is nothing to add.\n",
        Goal::Check => "Run protect again with --write in place of --check.\n",
        _ if files.is_empty() => "",
        _ => "Run init, then apply: a guard protects from its first apply on.\n",
    };
    print(&format!(
        "{}{next}\n{coverage}",
        String::from_iter(changes.iter().map(|change| line(change, goal)))
    ))?;
    Ok(goal == Goal::Write || changes.is_empty())
}

fn line(change: &FileChange, goal: Goal) -> String {
    let verb = match (goal, change.old.is_some()) {
        (Goal::Check, true) => "Would update",
        (Goal::Check, false) => "Would create",
        (_, true) => "Updated",
        (_, false) => "Created",
    };
    format!("{verb} {}\n", shown(change.path.strip_prefix(".").unwrap_or(&change.path)))
}

/// Lists the expired approvals, and gives the settings without them.
fn expire(file: &SettingsFile, folder: &Path, coverage: &mut Coverage) -> Option<FileChange> {
    let expired = file.settings.approvals.iter().filter(|approval| approval.until < today());
    let lines = String::from_iter(
        expired.map(|approval| format!("\n  {}, until {}", approval.address, approval.until)),
    );
    let path =
        Anchor::new(folder).spell(&real(file.path.as_deref().filter(|_| !lines.is_empty())?));
    let text = settings_file::read(&path).ok()?;
    let change = settings::without_expired(&text, today())
        .and_then(|new| FileChange::of_text(&path, Some(&text), &new).ok());
    let remedy = if change.is_some() {
        "--write removes them"
    } else {
        "guard cannot edit that file, so delete them yourself"
    };
    coverage
        .note(format!("These approvals in {} have expired, and {remedy}:{lines}", shown(&path)));
    change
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
