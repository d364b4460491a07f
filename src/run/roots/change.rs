//! How the working files differ from a revision.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use crate::host::git;
use crate::host::revision::Revision;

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

pub fn below<'a>(
    files: &'a BTreeSet<PathBuf>,
    folder: &'a Path,
) -> impl Iterator<Item = &'a PathBuf> {
    files.range(folder.to_owned()..).take_while(move |file| file.starts_with(folder))
}
