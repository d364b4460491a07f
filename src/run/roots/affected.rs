//! The roots that a change reaches, each with what it was before.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::environments::{Environment, environments};
use super::reach::Sides;
use crate::host::git;
use crate::host::revision::Revision;
use crate::run::code::Reading;
use crate::run::parallel;
use crate::run::policies::{Layers, Policies};

/// One root in one environment. A side is absent where that is new, or deleted.
pub struct Target {
    pub old: Option<(PathBuf, Environment)>,
    pub new: Option<(PathBuf, Environment)>,
}

/// Among `roots`, and those that are gone.
pub fn affected(
    sides: &Sides,
    roots: &[(&Path, Arc<Layers>)],
    reading: &Reading,
    policies: &Policies,
) -> anyhow::Result<Vec<Target>> {
    let (Sides { old, new, change, start, .. }, mut pairs) = (sides, Vec::new());
    let mut gone = BTreeSet::new();
    for root in old.roots.difference(&new.roots).filter(|root| root.starts_with(&start.real)) {
        let is_excluded = policies.settings_above(root)?.exclusions.cover_folder(root);
        gone.extend((!is_excluded).then_some(root.as_path()));
    }
    let by_state: BTreeMap<&String, &Path> = (gone.iter())
        .filter_map(|&root| Some((old.folders.get(root)?.state.as_ref()?, root)))
        .collect();
    let same_state = |root: &Path| by_state.get(new.folders.get(root)?.state.as_ref()?).copied();
    // What git takes for a rename is weaker evidence than a state.
    let claimed = BTreeSet::from_iter(roots.iter().filter_map(|(root, _)| same_state(root)));
    for &(root, ref file) in roots {
        // A module that has lost its last caller was no root before, and has no state.
        let former = old.roots.get(root).map(PathBuf::as_path).or_else(|| {
            let renamed = || renamed_from(root, change).filter(|from| !claimed.contains(from));
            gone.take(same_state(root).or_else(renamed)?)
        });
        let before = former.map_or(Vec::new(), |former| environments(old, former, file));
        pairs.push((root, former, before, environments(new, root, file)));
    }
    let is_affected = parallel::map(
        "Finding what the change affects",
        &pairs,
        |(root, former, before, after)| {
            let has_state = former.is_some()
                || new.folders.get(*root).is_some_and(|folder| folder.looks_like_root)
                || !old.folders.contains_key(*root);
            has_state && (*former != Some(root) || sides.reaches(root, [before, after], reading))
        },
    );
    let mut targets = Vec::new();
    for ((root, former, before, after), _) in
        pairs.into_iter().zip(is_affected).filter(|(_, is_affected)| *is_affected)
    {
        let side = |root: Option<&Path>, environment: Option<Environment>| {
            root.map(Path::to_owned).zip(environment)
        };
        targets.extend(paired(before, after, sides).map(|[before, after]| Target {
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

/// By their names, or else by a renamed file. The first environments of a root continue its only set of
/// values, unless that stays.
fn paired(
    mut before: Vec<Environment>,
    after: Vec<Environment>,
    Sides { change, old: survey, .. }: &Sides,
) -> impl Iterator<Item = [Option<Environment>; 2]> + use<> {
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
            .filter(|file| survey.files.contains(*file));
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
    /// The folders that gain or lose a file.
    pub relisted: BTreeSet<PathBuf>,
    pub has_deletions: bool,
    folders: BTreeSet<PathBuf>,
    /// From a file's new path to its old one.
    pub renames: BTreeMap<PathBuf, PathBuf>,
}

impl Change {
    /// With all the old files, and all the new ones.
    pub fn since(revision: &Revision) -> io::Result<(Self, [BTreeSet<PathBuf>; 2])> {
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
        let mut old = BTreeSet::from_iter(listed.into_iter().map(|(path, _)| path));
        for file in &files {
            old.remove(file);
        }
        let mut new = old.clone();
        old.extend(side(0));
        new.extend(side(1));
        let renames = changes
            .iter()
            .filter(|[old, new]| old != new)
            .filter_map(|[old, new]| new.clone().zip(old.clone()))
            .collect();
        let folder_of = |file: &PathBuf| file.parent().map(Path::to_owned);
        let one_sided = files.iter().filter(|file| old.contains(*file) != new.contains(*file));
        let change = Self {
            relisted: one_sided.filter_map(folder_of).collect(),
            has_deletions: files.iter().any(|file| !new.contains(file)),
            folders: files.iter().filter_map(folder_of).collect(),
            renames,
            files,
        };
        Ok((change, [old, new]))
    }

    /// Whether it changes a file in the folder, or one of the other paths.
    pub fn touches(&self, folder: &Path, others: &[PathBuf]) -> bool {
        self.folders.contains(folder) || others.iter().any(|path| self.files.contains(path))
    }
}
