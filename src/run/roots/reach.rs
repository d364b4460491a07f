//! Whether a change reaches a root, and which changed files reach none.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::affected::Change;
use super::environments::{Environment, is_for_tests};
use super::survey::{Survey, below, may_read_files};
use crate::change::code::inventory::Inventory;
use crate::change::code::outline::Outline;
use crate::host::disk::Disk;
use crate::host::module_search::{is_never_walked, walk};
use crate::host::paths::{Anchor, trails};
use crate::host::recorder::{Asked, Recorder};
use crate::host::revision::Revision;
use crate::lang::eval::inputs::is_automatic;
use crate::lang::load::detect::LOCK_FILE;
use crate::lang::load::{Files, is_terraform_file, tfvars_name};
use crate::run::code::Reading;
use crate::run::policies::Policies;
use crate::run::root::Root;

/// What stands before `.hcl` in the files of tests and of other tools.
const OTHER_HCL: [&str; 7] = ["nomad", "pkr", "pkrvars", "tfmock", "tfquery", "tftest", "tofutest"];

const MOST_MODULES: usize = 100_000;

/// The two sides of a repository.
pub struct Sides {
    pub start: Anchor,
    pub revision: Revision,
    pub change: Change,
    pub old: Survey,
    pub new: Survey,
}

/// What the judged roots have met.
#[derive(Default)]
pub struct Reached {
    /// Only those that changed.
    pub files: BTreeSet<PathBuf>,
    /// Their reports already say that they could not be read.
    pub unread_roots: BTreeSet<PathBuf>,
}

impl Sides {
    /// `environments` are the old ones and the new ones.
    pub fn reaches(
        &self,
        root: &Path,
        environments: [&[Environment]; 2],
        reading: &Reading,
    ) -> bool {
        let (changed, used) = (&self.change.files, self.new.used_by(root));
        let is_loaded = |file: &Path, folder: &Path| {
            is_terraform_file(file)
                || (folder == root && (is_automatic(file) || file.ends_with(LOCK_FILE)))
        };
        let has_changed_code = |folder: &&Path| {
            below(changed, folder)
                .any(|file| file.parent() == Some(folder) && is_loaded(file, folder))
        };
        let mut values =
            environments.into_iter().flatten().flat_map(|environment| &environment.files);
        if used.iter().any(has_changed_code)
            || values.any(|file| {
                changed.contains(file)
                    || (file.is_symlink() && !trails([file]).is_disjoint(changed))
            })
        {
            return true;
        }
        // Most roots read only the folders that they name, and so need no evaluation.
        let is_settled = |path: &&Path| {
            self.new.folders.get(*path).is_some_and(|folder| {
                !folder.computes_paths && !self.change.touches(path, &folder.passed)
            })
        };
        if changed.is_empty() || (used.iter().all(is_settled) && !self.old.is_unit(root)) {
            return false;
        }
        let folder = self.start.spell(root);
        let reads = |files: Arc<dyn Files>, environments: &[Environment]| {
            environments.iter().any(|environment| {
                let values = environment.files.iter().map(|file| self.start.spell(file));
                let reading = Reading { getter: None, ..reading.with_files(values) };
                self.reads_a_change(files.clone(), root, &reading)
            })
        };
        // The sides run alike up to the first change that they meet. Only the old one may meet what is gone.
        reads(Arc::new(Disk::around(&folder)), environments[1])
            || (self.change.has_deletions
                && reads(Arc::new(self.revision.for_root(&folder)), environments[0]))
    }

    fn reads_a_change(&self, files: Arc<dyn Files>, root: &Path, reading: &Reading) -> bool {
        let meets = |asked: Asked, names_count: &dyn Fn(&Path) -> bool| {
            !asked.passed().is_disjoint(&self.change.files)
                || asked
                    .listed()
                    .any(|folder| self.change.relisted.contains(&folder) && names_count(&folder))
        };
        let recorder = Recorder::over(files);
        let loaded = Root::load(reading, recorder.clone(), &self.start.spell(root))
            .and_then(|root| Ok((root.inputs(reading)?, root.configuration)));
        // A module's folder is listed only to find the files that are then read.
        let is_no_module = |path: &Path| self.new.folders.get(path).is_none_or(|it| it.is_unit);
        if meets(recorder.take(), &is_no_module) {
            return true;
        }
        // One that cannot be read is affected only by what is below it.
        let Ok((inputs, code)) = loaded else {
            return below(&self.change.files, root).any(|file| !is_terraform_file(file));
        };
        let mut seen = BTreeSet::new();
        let modules = code.walk().take(MOST_MODULES).map(|(_, node)| &node.module);
        let mut texts =
            modules.filter(|module| seen.insert(&module.folder)).flat_map(|module| &module.files);
        if texts.any(|file| may_read_files(&file.text)) {
            Outline::of(&code)
                .and_then(|outline| Inventory::evaluate(&code, &outline, &inputs))
                .ok();
        }
        meets(recorder.take(), &|_| true)
    }

    /// The changed files among those that the old and the new side asked for.
    pub fn changes_among(&self, [old, new]: [Asked; 2]) -> Vec<PathBuf> {
        // The old side's links may be gone from the disk.
        let targets = old.paths.iter().filter(|_| self.change.has_deletions);
        let targets =
            Vec::from_iter(targets.filter_map(|path| self.revision.enter_module(path).ok()));
        let passed = trails(old.paths.iter().chain(&new.paths).chain(&targets));
        passed.intersection(&self.change.files).cloned().collect()
    }

    /// By their folders, the changed inputs that no root read.
    pub fn unreached(
        &self,
        reached: &Reached,
        policies: &Policies,
    ) -> anyhow::Result<BTreeMap<&Path, Vec<&Path>>> {
        let mut unread = Vec::from_iter(reached.unread_roots.iter().map(PathBuf::as_path));
        let has_units =
            [&self.old, &self.new].iter().any(|side| side.folders.values().any(|it| it.is_unit));
        let mut left = Vec::from_iter(below(&self.change.files, &self.start.real).filter(|file| {
            // A revision holds no file of a submodule, so that is never compared.
            let is_submodule = file.is_dir() && !file.is_symlink();
            (is_submodule || !reached.files.contains(*file)) && self.is_input(file, has_units)
        }));
        if !left.is_empty() {
            let mut explained = BTreeSet::new();
            for side in [&self.old, &self.new] {
                let wanted = BTreeSet::from_iter(side.wanted(&self.start, policies)?);
                let roots = below(&side.roots, &self.start.real).map(PathBuf::as_path);
                unread.extend(roots.filter(|root| !wanted.contains(root)));
                // A source that is pinned is judged when its pin moves.
                let pinned = side.folders.values().filter_map(|folder| folder.pinned.as_deref());
                explained.extend(
                    unread.iter().copied().chain(pinned).flat_map(|root| side.used_by(root)),
                );
            }
            left.retain(|file| !file.parent().is_some_and(|folder| explained.contains(folder)));
        }
        let mut by_folder: BTreeMap<&Path, Vec<&Path>> = BTreeMap::new();
        for (file, folder) in left.into_iter().filter_map(|file| Some((file, file.parent()?))) {
            let exclusions = &policies.settings_above(folder)?.exclusions;
            if !exclusions.cover_folder(file) {
                by_folder.entry(folder).or_default().push(file);
            }
        }
        Ok(by_folder)
    }

    fn is_input(&self, file: &Path, has_units: bool) -> bool {
        let is_named_so = |file: &Path| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let is_hcl = name.trim_end_matches(".json").strip_suffix(".hcl").is_some_and(|stem| {
                let kind = stem.rsplit('.').next().unwrap_or_default();
                let is_read = has_units || stem.starts_with("terragrunt") || kind.starts_with("tf");
                is_read && !stem.starts_with('.') && !OTHER_HCL.contains(&kind)
            });
            is_hcl || is_terraform_file(file) || tfvars_name(file).is_some()
        };
        // A submodule that is not checked out may hold anything.
        let holds_input = || {
            file.read_dir().is_ok_and(|mut entries| {
                entries.next().is_none()
                    || walk(file).flatten().any(|entry| is_named_so(entry.path()))
            })
        };
        // Nothing was made from a folder that did not exist.
        let is_all_new =
            file.parent().is_some_and(|folder| below(&self.old.files, folder).next().is_none());
        let is_fixture = || {
            tfvars_name(file).is_some()
                && [&self.old, &self.new].iter().any(|side| is_for_tests(side, file))
        };
        (is_named_so(file) || holds_input())
            && !(is_all_new && is_terraform_file(file))
            && !is_fixture()
            && !file.iter().any(is_never_walked)
    }
}
