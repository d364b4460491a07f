//! Which folders are roots, and which modules each one uses.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folder::Folder;
use crate::host::disk::Disk;
use crate::host::paths::{Anchor, repository_around};
use crate::host::{git, module_search};
use crate::lang::eval::terragrunt;
use crate::lang::load::{Files, is_terraform_file};
use crate::run::parallel;
use crate::run::policies::Policies;

const DOWNLOADS: [&str; 2] = [".terraform", ".terragrunt-cache"];

/// Of the whole repository, since a module's callers may lie anywhere in it.
pub struct Survey {
    pub files: BTreeSet<PathBuf>,
    pub folders: BTreeMap<PathBuf, Folder>,
    pub roots: BTreeSet<PathBuf>,
}

impl Survey {
    pub fn of_disk(start: &Anchor) -> io::Result<Self> {
        let files = match repository_around(&start.real) {
            Some(top) => git::working_files(top)?
                .into_iter()
                .map(|(path, _)| path)
                .filter(|path| path.exists())
                .collect(),
            None => module_search::walk(&start.real)
                .flatten()
                .map(ignore::DirEntry::into_path)
                .collect(),
        };
        Ok(Self::of_working(files, start))
    }

    pub fn of_working(files: BTreeSet<PathBuf>, start: &Anchor) -> Self {
        let disk: Arc<dyn Files> = Arc::new(Disk::around(&start.given));
        Self::new(files, |path| Folder::read(disk.clone(), &start.spell(path)))
    }

    /// As it was in a revision. Only the folders that have changed are read again.
    pub fn before(
        &self,
        files: BTreeSet<PathBuf>,
        changed: &BTreeSet<PathBuf>,
        revision: &Arc<dyn Files>,
        start: &Anchor,
    ) -> Self {
        let touched: BTreeSet<&Path> = changed.iter().filter_map(|file| file.parent()).collect();
        Self::new(files, |path| {
            let same = self.folders.get(path).filter(|folder| {
                !touched.contains(path) && !folder.files.iter().any(|file| changed.contains(file))
            });
            same.cloned().unwrap_or_else(|| Folder::read(revision.clone(), &start.spell(path)))
        })
    }

    fn new(files: BTreeSet<PathBuf>, read: impl Fn(&Path) -> Folder + Sync) -> Self {
        let is_own = |folder: &&Path| {
            !folder.iter().any(|name| DOWNLOADS.iter().any(|download| name == *download))
        };
        let code =
            files.iter().filter(|file| is_terraform_file(file) || file.ends_with(terragrunt::FILE));
        let paths = Vec::from_iter(
            code.filter_map(|file| file.parent()).filter(is_own).collect::<BTreeSet<_>>(),
        );
        let read = parallel::map("Finding roots", &paths, |path| (path.to_path_buf(), read(path)));
        let folders = BTreeMap::from_iter(read);
        let included = |folder: &Folder| {
            Vec::from_iter(
                folder
                    .included
                    .iter()
                    .filter(|file| file.ends_with(terragrunt::FILE))
                    .filter_map(|file| Some(file.parent()?.to_owned())),
            )
        };
        let used: BTreeSet<PathBuf> = folders
            .values()
            .flat_map(|folder| {
                folder.calls.iter().chain(&folder.pinned).cloned().chain(included(folder))
            })
            .collect();
        let (called, others): (Vec<_>, Vec<_>) =
            folders.iter().partition(|(path, _)| used.contains(*path));
        let marked = others.iter().filter(|(_, folder)| folder.looks_like_root);
        let [near_a_root, near_a_module] = [Vec::from_iter(marked.copied()), called]
            .map(|all| BTreeSet::from_iter(all.into_iter().flat_map(|(path, _)| path.ancestors())));
        // Where roots show that they are, a folder that does not and lies among modules is one that nobody calls.
        let is_unused = |path: &Path| {
            let nearest = path
                .ancestors()
                .skip(1)
                .find(|above| near_a_root.contains(above) || near_a_module.contains(above));
            !near_a_root.is_empty() && nearest.is_some_and(|above| !near_a_root.contains(above))
        };
        let roots = others.iter().filter(|(path, folder)| {
            folder.may_be_root && (folder.looks_like_root || !is_unused(path))
        });
        let roots = roots.map(|(path, _)| path.to_path_buf()).collect();
        Self { files, folders, roots }
    }

    /// The root and all the folders that it calls, also those that do not exist.
    pub fn used_by<'a>(&'a self, root: &'a Path) -> BTreeSet<&'a Path> {
        let (mut used, mut pending) = (BTreeSet::new(), vec![root]);
        while let Some(path) = pending.pop() {
            let calls = self
                .folders
                .get(path)
                .filter(|_| !used.contains(path))
                .into_iter()
                .flat_map(|folder| &folder.calls);
            pending.extend(calls.map(PathBuf::as_path));
            used.insert(path);
        }
        used
    }

    /// Those under the folder that the user named, unless the settings exclude them.
    pub fn wanted(&self, start: &Anchor, policies: &Policies) -> anyhow::Result<Vec<&Path>> {
        let mut wanted = Vec::new();
        for root in self.roots.iter().filter(|root| root.starts_with(&start.real)) {
            let is_excluded = policies.settings_above(root)?.exclusions.cover_folder(root);
            wanted.extend((!is_excluded).then_some(root.as_path()));
        }
        Ok(wanted)
    }
}
