//! `protect`: prints or writes the guards that a configuration lacks.

mod settings;

use std::io::IsTerminal;
use std::path::Path;

use anyhow::Context;

use super::code::Reading;
use super::policies::Policies;
use super::root::Root;
use super::roots::{Survey, environments};
use crate::base::failure::Failure;
use crate::base::words::{count, shown, visible};
use crate::fix::protect::{self, Addition, GUARDS_FILE, Request, Retirement, providers};
use crate::host::disk::Disk;
use crate::host::paths::{Anchor, real, repository_around};
use crate::host::rewrite::{self, FileChange};
use crate::host::terminal::{note, print};
use crate::lang::edit::files::Rewritten;

pub struct Protect<'a> {
    pub folder: &'a Path,
    pub reading: Reading,
    pub policies: &'a Policies,
    pub protect: &'a [String],
    pub source: Option<&'a str>,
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
    let layers = arguments.policies.settings(dir)?;
    let failed = |failure: Failure| anyhow::anyhow!("{failure}");
    let (configuration, inputs) =
        Root::in_place(&arguments.reading, Disk::for_plan(dir), dir).map_err(failed)?;
    let real_dir = dir.canonicalize().with_context(|| shown(dir))?;
    let is_inside =
        |folder: &Path| folder.canonicalize().is_ok_and(|real| real.starts_with(&real_dir));
    let retirement = Retirement::of(&configuration).map_err(failed)?;
    let request = Request {
        protect: [&layers.joined.protect[..], &retirement.protect, arguments.protect].concat(),
        ignore: [&layers.joined.ignore[..], &retirement.ignore].concat(),
        source: providers::source(&configuration, arguments.source).map_err(failed)?,
        wants_plan_guard: !arguments.no_config,
        retirement: &retirement,
        writes: goal != Goal::Print,
        is_inside: &is_inside,
    };
    let has_plan_guard = protect::gets_plan_guard(&configuration, &request);
    let lists = match has_plan_guard {
        true => [&request.protect[..], &request.ignore],
        false => [&retirement.protect[..], &retirement.ignore],
    };
    if goal == Goal::Print {
        let (mut additions, mut coverage) =
            protect::propose(&configuration, &inputs, &request).map_err(failed)?;
        let mut files = Vec::new();
        settings::extend(dir, lists, &mut files, &mut coverage)?;
        for file in files {
            coverage.note(format!("{} lacks entries of protect or ignore, which guard_plan reads only there. --write adds them.", shown(&file.path)));
        }
        for file in &layers.files {
            settings::expire(file, dir, &mut coverage);
        }
        show(additions.to(&configuration.root.module), request.source)?;
        coverage.to_string().lines().for_each(note);
        return Ok(true);
    }
    let (mut files, mut coverage) =
        protect::settle(&configuration, &inputs, &request).map_err(failed)?;
    let top = repository_around(&real_dir);
    for file in
        files.extract_if(.., |file| top.is_some_and(|top| !real(&file.path).starts_with(top)))
    {
        coverage.note(format!(
            "{} is out of date, but lies outside the repository. Run protect there.",
            shown(&file.path)
        ));
    }
    let changes_code = !files.is_empty();
    let expired = layers.files.iter().filter_map(|file| settings::expire(file, dir, &mut coverage));
    // A check does not start to fail because a day has passed.
    expired.filter(|_| goal == Goal::Write).for_each(|file| file.join(&mut files));
    settings::extend(dir, lists, &mut files, &mut coverage)?;
    let changes =
        files.iter().map(|file| FileChange::of_text(&file.path, file.old.as_deref(), &file.new));
    let changes = changes.collect::<anyhow::Result<Vec<_>>>().context("no file was changed")?;
    if goal == Goal::Write {
        rewrite::write_all(&changes)?;
        for file in files.iter().filter(|file| is_spent(file)) {
            std::fs::remove_file(&file.path).with_context(|| shown(&file.path))?;
        }
    }
    let next = match goal {
        _ if files.is_empty() => "There is nothing to add.\n",
        Goal::Check => "Run protect again with --write in place of --check.\n",
        _ if !changes_code => "",
        _ if has_plan_guard => "Run init, then apply. guard_plan judges that plan already.\n",
        _ => "Run init, then apply: a guard protects from its first apply on.\n",
    };
    let lines = String::from_iter(files.iter().map(|file| line(file, goal)));
    print(&format!("{lines}{next}\n{coverage}"))?;
    Ok(goal == Goal::Write || files.is_empty())
}

/// A file that `protect` made, and that held only retired blocks.
fn is_spent(file: &Rewritten) -> bool {
    file.new.is_empty() && file.path.ends_with(GUARDS_FILE) && !file.path.is_symlink()
}

fn line(file: &Rewritten, goal: Goal) -> String {
    let (done, to_do) = match file.old {
        None => ("Created", "Would create"),
        Some(_) if is_spent(file) => ("Deleted", "Would delete"),
        Some(_) => ("Updated", "Would update"),
    };
    let verb = if goal == Goal::Check { to_do } else { done };
    format!("{verb} {}\n", shown(file.path.strip_prefix(".").unwrap_or(&file.path)))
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
