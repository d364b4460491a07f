//! Which folders are roots, and which modules each one uses.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::affected::Change;
use crate::base::words::shown;
use crate::change::code::backend::Backend;
use crate::host::disk::Disk;
use crate::host::listed::Listed;
use crate::host::paths::{Anchor, real, repository_around};
use crate::host::recorder::Recorder;
use crate::host::{git, module_search};
use crate::lang::eval::inputs::is_automatic;
use crate::lang::eval::terragrunt;
use crate::lang::load::{Dialect, Files, Kind, Module, holds_module, is_terraform_file};
use crate::run::parallel;
use crate::run::policies::{Layers, Policies};
use crate::run::root::UnitSource;

/// Of the whole repository, since a module's callers may lie anywhere in it.
pub struct Survey {
    pub files: BTreeSet<PathBuf>,
    pub folders: BTreeMap<PathBuf, Folder>,
    pub roots: BTreeSet<PathBuf>,
    pub contents: Arc<dyn Files>,
    /// The files' paths, under each of their words.
    by_word: OnceLock<HashMap<String, Vec<Arc<str>>>>,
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
        Self::new(files, disk.clone(), |path| {
            let (recorder, given) = (Recorder::over(disk.clone()), start.spell(path));
            let folder = Folder::read(&Listed::before(recorder.clone(), &given), &given, path);
            Folder { passed: Vec::from_iter(recorder.take().passed()), ..folder }
        })
    }

    /// As it was in a revision. Only the folders that have changed are read again.
    pub fn before(
        &self,
        files: BTreeSet<PathBuf>,
        change: &Change,
        revision: &Arc<dyn Files>,
        start: &Anchor,
    ) -> Self {
        Self::new(files, revision.clone(), |path| {
            let same =
                self.folders.get(path).filter(|folder| !change.touches(path, &folder.passed));
            same.cloned().unwrap_or_else(|| Folder::read(revision, &start.spell(path), path))
        })
    }

    fn new(
        files: BTreeSet<PathBuf>,
        contents: Arc<dyn Files>,
        read: impl Fn(&Path) -> Folder + Sync,
    ) -> Self {
        let is_own = |folder: &&Path| !folder.iter().any(module_search::is_never_walked);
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
        // A unit's source often has an empty backend block, for Terragrunt to fill.
        let units = folders.values().filter(|folder| folder.is_unit);
        let sources =
            BTreeSet::from_iter(units.flat_map(|unit| unit.calls.iter().chain(&unit.pinned)));
        let (called, others): (Vec<_>, Vec<_>) = folders.iter().partition(|(path, folder)| {
            used.contains(*path) && (!folder.has_backend || sources.contains(path))
        });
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
        Self { files, folders, roots, contents, by_word: OnceLock::new() }
    }

    /// Few paths, among which are all that have each of these words.
    pub fn paths_with<'a>(&self, wanted: impl Iterator<Item = &'a str>) -> &[Arc<str>] {
        let by_word = self.by_word.get_or_init(|| {
            let mut by_word: HashMap<String, Vec<Arc<str>>> = HashMap::default();
            for path in self.files.iter().map(|file| Arc::<str>::from(shown(file))) {
                for word in words(&path) {
                    by_word.entry(word.to_owned()).or_default().push(path.clone());
                }
            }
            by_word
        });
        let lists = wanted.map(|word| by_word.get(word).map_or(&[][..], Vec::as_slice));
        lists.min_by_key(|paths| paths.len()).unwrap_or_default()
    }

    pub fn is_unit(&self, path: &Path) -> bool {
        self.folders.get(path).is_some_and(|folder| folder.is_unit)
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
        Ok(self.wanted_with_settings(start, policies)?.into_iter().map(|(root, _)| root).collect())
    }

    pub fn wanted_with_settings(
        &self,
        start: &Anchor,
        policies: &Policies,
    ) -> anyhow::Result<Vec<(&Path, Arc<Layers>)>> {
        let mut wanted = Vec::new();
        for root in self.roots.iter().filter(|root| root.starts_with(&start.real)) {
            let file = policies.settings_above(root)?;
            wanted.extend((!file.exclusions.cover_folder(root)).then_some((root.as_path(), file)));
        }
        Ok(wanted)
    }
}

/// What one folder of code calls and reads. Only this is kept of it, however many there are.
#[derive(Clone, Default)]
pub struct Folder {
    pub calls: Vec<PathBuf>,
    /// A unit's source, where it is read from another revision.
    pub pinned: Option<PathBuf>,
    /// What reading it led through or to, besides its own regular files.
    pub passed: Vec<PathBuf>,
    pub included: Vec<PathBuf>,
    /// Only an evaluation tells all that it reads.
    pub computes_paths: bool,
    /// It may read the outputs of another root.
    pub reads_states: bool,
    pub is_unit: bool,
    /// It has code, or a source. One that cannot be read counts, so that it is reported.
    pub may_be_root: bool,
    pub looks_like_root: bool,
    pub has_backend: bool,
    /// Its state, if the code names that in full.
    pub state: Option<String>,
    /// The variables that have no default.
    pub required: Vec<String>,
}

impl Folder {
    fn read(files: &Arc<dyn Files>, path: &Path, real_path: &Path) -> Self {
        let mut folder = Self::default();
        // These may be links.
        for entry in files.list(path).iter().flatten().filter(|entry| is_automatic(&entry.path)) {
            files.read(&entry.path).ok();
        }
        let code = Module::load(&**files, path, Dialect::of(&**files, path));
        folder.may_be_root = code.is_ok() || holds_module(&**files, path);
        if let Ok((module, _)) = code {
            let enter = |called: PathBuf| real(&files.enter_module(&called).unwrap_or(called));
            folder.calls = module.local_calls().into_iter().map(enter).collect();
            folder.reads_states = module
                .all(Kind::Data)
                .any(|data| data.address.starts_with("data.terraform_remote_state."));
            folder.computes_paths = module.computes_a_source()
                || module.files.iter().any(|file| may_read_files(&file.text));
            folder.looks_like_root = module.looks_like_root(&**files);
            folder.has_backend = module.has_backend();
            folder.state = Backend::of(&module).and_then(|backend| backend.full_name(real_path));
            let required = module.all(Kind::Variable).filter(|it| it.get("default").is_none());
            folder.required = required.map(|variable| variable.name().to_owned()).collect();
        }
        if terragrunt::is_in(&**files, path) {
            let settings = terragrunt::read(files, path);
            folder.may_be_root |=
                settings.as_ref().map_or(true, |settings| settings.source.is_some());
            (folder.is_unit, folder.looks_like_root, folder.computes_paths) = (true, true, true);
            for settings in settings.iter() {
                match UnitSource::of(settings, path) {
                    UnitSource::Folder(source) => folder
                        .calls
                        .extend(Some(real(&source)).filter(|source| source != real_path)),
                    UnitSource::Pinned(source, _) => folder.pinned = Some(real(&source)),
                    _ => {}
                }
                let backend = settings.remote_state.as_ref().and_then(Backend::of_unit);
                let state = backend.and_then(|backend| backend.full_name(real_path));
                folder.state = state.or(folder.state.take());
                folder.reads_states |= !settings.dependencies.is_empty();
                folder.included = settings.included.iter().map(|file| real(file)).collect();
            }
        }
        folder
    }
}

/// All those functions have `file` in their names.
pub fn may_read_files(code: &str) -> bool {
    code.match_indices("file").any(|(at, _)| {
        code[at..].trim_start_matches(char::is_alphanumeric).trim_start().starts_with('(')
    })
}

pub fn words(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '.', '-', '_'])
}

pub fn below<'a>(
    files: &'a BTreeSet<PathBuf>,
    folder: &'a Path,
) -> impl Iterator<Item = &'a PathBuf> {
    files.range(folder.to_owned()..).take_while(move |file| file.starts_with(folder))
}
