//! The roots that a change reaches, each with what it was before.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::environments::{Environment, environments};
use super::survey::{Survey, below};
use crate::host::disk::Disk;
use crate::host::git;
use crate::host::paths::{Anchor, real};
use crate::host::recorder::Recorder;
use crate::host::revision::Revision;
use crate::lang::eval::{self, inputs};
use crate::lang::load::detect::LOCK_FILE;
use crate::lang::load::is_terraform_file;
use crate::run::code::Reading;
use crate::run::parallel;
use crate::run::policies::Policies;
use crate::run::root::Root;

/// One root in one environment. A side is absent where that is new, or deleted.
pub struct Target {
    pub old: Option<(PathBuf, Environment)>,
    pub new: Option<(PathBuf, Environment)>,
}

pub fn affected(
    [old, new]: [&Survey; 2],
    change: &Change,
    start: &Anchor,
    reading: &Reading,
    policies: &Policies,
) -> anyhow::Result<Vec<Target>> {
    let (roots, mut pairs) = (new.wanted(start, policies)?, Vec::new());
    let mut gone: BTreeSet<&Path> = old
        .wanted(start, policies)?
        .into_iter()
        .filter(|root| !new.roots.contains(*root))
        .collect();
    for root in roots {
        let file = policies.settings(root)?;
        // A module that has lost its last caller was no root before, and has no state.
        let former = old
            .roots
            .get(root)
            .map(PathBuf::as_path)
            .or_else(|| gone.take(renamed_from(root, change)?));
        let before = former.map_or(Vec::new(), |former| environments(old, former, &file));
        pairs.push((root, former, before, environments(new, root, &file)));
    }
    let is_affected = parallel::map(
        "Finding what the change affects",
        &pairs,
        |(root, former, before, after)| {
            let has_state = former.is_some()
                || new.folders.get(*root).is_some_and(|folder| folder.looks_like_root)
                || !old.folders.contains_key(*root);
            let mut files = before.iter().chain(after).flat_map(|environment| &environment.files);
            has_state
                && (*former != Some(root)
                    || files.any(|file| {
                        change.files.contains(file) || change.files.contains(&real(file))
                    })
                    || [old, new].iter().any(|survey| has_changed_code(survey, root, change))
                    || reads_changed_data(new, root, after, change, start, reading))
        },
    );
    let mut targets = Vec::new();
    for ((root, former, before, after), _) in
        pairs.into_iter().zip(is_affected).filter(|(_, is_affected)| *is_affected)
    {
        let side = |root: Option<&Path>, environment: Option<Environment>| {
            root.map(Path::to_owned).zip(environment)
        };
        targets.extend(paired(before, after, change).map(|[before, after]| Target {
            old: side(former, before),
            new: side(Some(root), after),
        }));
    }
    // Code that has only gained a caller is still there, and may still be applied.
    for root in gone
        .into_iter()
        .filter(|root| old.folders.get(*root).is_some_and(|folder| folder.looks_like_root))
    {
        let is_gone = !new
            .folders
            .get(root)
            .is_some_and(|folder| folder.may_be_root && folder.looks_like_root);
        let before = environments(old, root, &*policies.settings_above(root)?)
            .into_iter()
            .filter(|_| is_gone);
        targets.extend(
            before
                .map(|environment| Target { old: Some((root.to_owned(), environment)), new: None }),
        );
    }
    Ok(targets)
}

/// The folder that most of its renamed files come from.
fn renamed_from<'a>(root: &Path, change: &'a Change) -> Option<&'a Path> {
    let mut sources: BTreeMap<&Path, usize> = BTreeMap::new();
    for (_, old) in change
        .renames
        .range(root.to_owned()..)
        .take_while(|(new, _)| new.starts_with(root))
        .filter(|(new, _)| new.parent() == Some(root))
    {
        *sources.entry(old.parent()?).or_default() += 1;
    }
    sources.into_iter().max_by_key(|(_, files)| *files).map(|(folder, _)| folder)
}

fn has_changed_code(survey: &Survey, root: &Path, change: &Change) -> bool {
    let is_input = |file: &&PathBuf| {
        file.parent() == Some(root) && (inputs::is_automatic(file) || file.ends_with(LOCK_FILE))
    };
    let is_changed = |file: &PathBuf| change.files.contains(file);
    below(&survey.files, root)
        .filter(is_input)
        .any(|file| is_changed(file) || is_changed(&real(file)))
        || survey.used_by(root).into_iter().any(|path| {
            below(&change.files, path)
                .any(|file| file.parent() == Some(path) && is_terraform_file(file))
                || survey
                    .folders
                    .get(path)
                    .is_some_and(|folder| folder.files.iter().any(is_changed))
        })
}

/// Only an evaluation tells which files the code reads, so it is made only where that may matter.
fn reads_changed_data(
    survey: &Survey,
    root: &Path,
    environments: &[Environment],
    change: &Change,
    start: &Anchor,
    reading: &Reading,
) -> bool {
    let data = || change.files.iter().filter(|file| !is_terraform_file(file));
    let may_read = || {
        survey
            .used_by(root)
            .iter()
            .any(|path| survey.folders.get(*path).is_some_and(|folder| folder.reads_files))
    };
    let reads = |environment: &Environment| {
        let (folder, reading) = (
            start.spell(root),
            Reading {
                getter: None,
                ..reading.with_files(environment.files.iter().map(|file| start.spell(file)))
            },
        );
        let recorder = Recorder::over(Arc::new(Disk::around(&folder)));
        let root = Root::load(&reading, recorder.clone(), &folder).ok()?;
        let inputs = root.inputs(&reading).ok()?;
        recorder.take();
        eval::expand(&root.configuration, &inputs).ok()?;
        let asked = recorder.take();
        let is_listed = |file: &PathBuf| {
            change.old_files.contains(file) != change.new_files.contains(file)
                && file.ancestors().any(|above| asked.folders.contains(above))
        };
        Some(data().any(|file| asked.files.contains(file) || is_listed(file)))
    };
    // One that cannot be read is affected only by what is below it.
    data().next().is_some()
        && may_read()
        && environments.iter().any(|environment| {
            reads(environment).unwrap_or_else(|| data().any(|file| file.starts_with(root)))
        })
}

/// By their names, or else by a renamed file. The first environments of a root continue its only set of
/// values, unless that stays.
fn paired(
    mut before: Vec<Environment>,
    after: Vec<Environment>,
    change: &Change,
) -> impl Iterator<Item = [Option<Environment>; 2]> {
    let is_nameless = |environment: &&Environment| environment.name.is_none();
    let only = before.first().filter(is_nameless);
    let only = only.filter(|_| !after.iter().any(|new| is_nameless(&new))).cloned();
    let names: BTreeSet<Option<String>> =
        after.iter().map(|environment| environment.name.clone()).collect();
    let mut pairs = Vec::new();
    for new in after {
        let is_renamed = |old: &Environment| {
            !names.contains(&old.name)
                && new.files.iter().any(|file| {
                    change.renames.get(file).is_some_and(|file| old.files.contains(file))
                })
        };
        let position = before
            .iter()
            .position(|old| old.name == new.name)
            .or_else(|| before.iter().position(is_renamed));
        // The last file may have been folded into the code.
        let position =
            position.or((new.name.is_none() && names.len() == 1 && before.len() == 1).then_some(0));
        let old = position.map(|position| before.remove(position)).or(only.clone());
        // A file may come from where no pattern looked.
        let has_come = |file: &PathBuf| {
            change
                .renames
                .get(file)
                .is_some_and(|source| old.as_ref().is_none_or(|old| !old.files.contains(source)))
        };
        let sources = new
            .files
            .iter()
            .map(|file| change.renames.get(file).unwrap_or(file))
            .filter(|file| change.old_files.contains(*file));
        let traced = new
            .files
            .iter()
            .any(has_come)
            .then(|| Environment { name: new.name.clone(), files: sources.cloned().collect() });
        pairs.push([traced.or(old), Some(new)]);
    }
    pairs
        .into_iter()
        .chain(before.into_iter().filter(|old| old.name.is_some()).map(|old| [Some(old), None]))
}

/// How the working files differ from a revision.
#[derive(Default)]
pub struct Change {
    /// On either side.
    pub files: BTreeSet<PathBuf>,
    pub old_files: BTreeSet<PathBuf>,
    pub new_files: BTreeSet<PathBuf>,
    /// From a file's new path to its old one.
    pub renames: BTreeMap<PathBuf, PathBuf>,
}

impl Change {
    pub fn since(revision: &Revision) -> io::Result<Self> {
        let (listed, changes) = rayon::join(
            || git::working_files(&revision.repository),
            || git::changes(&revision.repository, &revision.top),
        );
        let (listed, mut changes) = (listed?, changes?);
        changes.extend(
            listed
                .iter()
                .filter(|(_, is_tracked)| !is_tracked)
                .map(|(path, _)| [None, Some(path.clone())]),
        );
        let side = |at: usize| changes.iter().filter_map(move |paths| paths[at].clone());
        let files: BTreeSet<PathBuf> = side(0).chain(side(1)).collect();
        let same =
            || listed.iter().map(|(path, _)| path.clone()).filter(|path| !files.contains(path));
        let renames = changes
            .iter()
            .filter(|[old, new]| old != new)
            .filter_map(|[old, new]| new.clone().zip(old.clone()))
            .collect();
        Ok(Self {
            old_files: same().chain(side(0)).collect(),
            new_files: same().chain(side(1)).collect(),
            renames,
            files,
        })
    }
}
