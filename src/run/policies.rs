//! The policy of each unit, from the flags of the run and the settings at and above it.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Context as _;
use foldhash::{HashMap, HashSet};
use jiff::civil::Date;

use crate::base::address::Address;
use crate::base::failure::Location;
use crate::base::pattern::Patterns;
use crate::base::words::{shown, visible};
use crate::finding::Finding;
use crate::finding::fingerprint::Domain;
use crate::host::exclude::{Exclusions, Globs};
use crate::host::git;
use crate::host::paths::{Anchor, real, repository_around, unit_of};
use crate::host::revision::Revision;
use crate::host::settings_file;
use crate::lang::load::{Files, SourceFile};
use crate::policy::approval::{Approvals, Terms};
use crate::policy::list::{Audit, List, Naming};
use crate::policy::settings::{self, Settings};
use crate::policy::{Filter, Policy};
use crate::rules::Options;
use crate::rules::loosened_settings;

/// What the command line adds to the settings.
#[derive(Default)]
pub struct Flags {
    pub config: Option<PathBuf>,
    pub allow: Vec<Address>,
    pub approve: Vec<String>,
    pub protect: Vec<String>,
    pub ignore: Vec<String>,
    pub max_destroy: Option<usize>,
    pub refactor: bool,
}

pub struct Policies {
    flags: Flags,
    lists: [Arc<List>; 2],
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    files: HashMap<PathBuf, Arc<SettingsFile>>,
    layers: HashMap<Vec<PathBuf>, Arc<Layers>>,
}

pub struct SettingsFile {
    pub path: PathBuf,
    pub settings: Settings,
    /// The real folder that its paths start from.
    pub folder: PathBuf,
    approvals: Arc<Approvals>,
    excluded: Globs,
}

/// All the settings that hold in one folder.
pub struct Layers {
    /// The nearest is the last.
    pub files: Vec<Arc<SettingsFile>>,
    pub joined: Settings,
    /// With the flags.
    pub options: Options,
    pub filter: Filter,
    pub exclusions: Exclusions,
    pub disposable: Patterns,
}

impl SettingsFile {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let read = || {
            let settings = Settings::parse(&settings_file::read(path)?)?;
            let own_folder = path.parent().filter(|_| path.ends_with(settings::FILE));
            let folder = real(own_folder.unwrap_or(Path::new(".")));
            let approvals = Arc::new(Approvals::new(&settings.approvals));
            let excluded = Globs::new(&folder, &settings.exclude)?;
            anyhow::Ok(Self { path: path.to_owned(), settings, folder, approvals, excluded })
        };
        read().with_context(|| visible(&path.to_string_lossy()))
    }

    /// For its fingerprints that no finding has.
    pub fn audit(&self, domain: Domain) -> Audit {
        match self.settings.approve.is_empty() {
            true => Audit::None,
            false => Audit::Settings(domain, Location { file: from_here(&self.path), line: 1 }),
        }
    }
}

fn from_here(file: &Path) -> String {
    shown(&Anchor::new(Path::new(".")).spell(&real(Path::new(".")).join(file)))
}

pub fn today() -> Date {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()
}

impl Policies {
    pub fn new(flags: Flags) -> Self {
        let allow = BTreeSet::from_iter(&flags.allow).into_iter().map(Address::to_string);
        let lists = [
            List::new(Naming::Address, Audit::Flag, allow),
            List::new(Naming::Fingerprint, Audit::Flag, flags.approve.clone()),
        ];
        Self { flags, lists, cache: Mutex::default() }
    }

    /// The files at and above `folder`, else the working directory's.
    pub fn settings(&self, folder: &Path) -> anyhow::Result<Arc<Layers>> {
        self.settings_of(&[folder])
    }

    /// For what belongs to several folders, as a plan does to its own and to its code's. The deepest
    /// file counts, with those above it.
    pub fn settings_of(&self, folders: &[&Path]) -> anyhow::Result<Arc<Layers>> {
        let above = |folder: &&Path| settings_file::all_above(settings::FILE, folder);
        let deepest = || {
            let found = folders.iter().map(above).filter(|paths| !paths.is_empty());
            found.min_by_key(|paths| Reverse(paths.last().map(|path| path.components().count())))
        };
        let named = self.flags.config.clone().map(|path| vec![path]);
        let paths = named.or_else(deepest).unwrap_or_else(|| above(&Path::new(".")));
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(layers) = cache.layers.get(&paths) {
            return Ok(layers.clone());
        }
        let mut files = Vec::new();
        for path in &paths {
            if !cache.files.contains_key(path) {
                cache.files.insert(path.clone(), Arc::new(SettingsFile::read(path)?));
            }
            files.push(cache.files[path].clone());
        }
        let joined =
            files.iter().map(|file| &file.settings).fold(Settings::default(), Settings::joined);
        let flags = &self.flags;
        let options = Options {
            protect: Patterns::new(&[&joined.protect[..], &flags.protect].concat())?,
            max_destroy: flags.max_destroy.or(joined.max_destroy),
            refactor: flags.refactor,
        };
        let ignore = Patterns::new(&[&joined.ignore[..], &flags.ignore].concat())?;
        let layers = Layers {
            options,
            filter: Filter { ignore, severities: joined.severities.clone() },
            exclusions: Exclusions(files.iter().map(|file| file.excluded.clone()).collect()),
            disposable: Patterns::of_names(&joined.disposable)?,
            files,
            joined,
        };
        Ok(cache.layers.entry(paths).or_insert(Arc::new(layers)).clone())
    }

    /// How the settings of a folder, which may have been deleted, are looser than in the revision.
    /// Each loosening is told of the highest file at which it shows.
    pub fn loosened(&self, revision: &Revision, folder: &Path) -> Vec<Finding> {
        let (top, folder) = (&revision.repository, real(folder));
        let mut paths = match &self.flags.config {
            Some(named) => vec![real(named)],
            None => Vec::from_iter(folder.ancestors().map(|above| above.join(settings::FILE))),
        };
        paths.retain(|path| path.starts_with(top));
        let (mut sides, mut steps) = (<[Settings; 2]>::default(), Vec::new());
        for path in paths.iter().rev() {
            let texts = [
                revision.read(path).ok().map(|bytes| SourceFile::decode(path, &bytes).text),
                settings_file::read(path).ok(),
            ];
            if texts.iter().all(Option::is_none) {
                continue;
            }
            // A file that does not parse cannot be compared.
            let [Ok(old), Ok(new)] = texts.map(|text| Settings::parse(&text.unwrap_or_default()))
            else {
                continue;
            };
            let down = path.parent().and_then(|own| own.strip_prefix(top).ok());
            for (side, mut own) in sides.iter_mut().zip([old, new]) {
                // The same path means something else in another file.
                for entry in own.exclude.iter_mut().chain(own.var_files.iter_mut().flatten()) {
                    if let Some(down) = down.filter(|down| !down.as_os_str().is_empty()) {
                        *entry = format!("{}/{}", shown(down), entry.trim_start_matches('/'));
                    }
                }
                *side = std::mem::take(side).joined(&own);
            }
            steps.push((path, sides[1].loosenings(&sides[0])));
        }
        let mut untold = HashSet::from_iter(sides[1].loosenings(&sides[0]));
        let finding = |(path, mut loosenings): (&PathBuf, Vec<_>)| {
            loosenings.retain(|loosening| untold.remove(loosening));
            // A file that git ignores is no part of the change.
            loosened_settings::of_file(&from_here(path), &loosenings)
                .filter(|_| !git::is_ignored(top, path))
        };
        steps.into_iter().filter_map(finding).collect()
    }

    /// For a folder that may have been deleted.
    pub fn settings_above(&self, folder: &Path) -> anyhow::Result<Arc<Layers>> {
        self.settings(folder.ancestors().find(|above| above.is_dir()).unwrap_or(folder))
    }

    /// With no `[[approval]]` entries. `audit` is for the fingerprints in each file.
    pub fn policy(&self, layers: &Layers, audit: impl Fn(&SettingsFile) -> Audit) -> Policy {
        let written = layers.files.iter().flat_map(|file| {
            [
                List::new(Naming::Address, Audit::None, file.settings.allow.clone()),
                List::new(Naming::Fingerprint, audit(file), file.settings.approve.clone()),
            ]
        });
        Policy {
            options: layers.options.clone(),
            lists: self.lists.iter().cloned().chain(written).collect(),
            filter: layers.filter.clone(),
            ..Policy::default()
        }
    }

    /// For the changes of the root module in the folder `root`.
    pub fn of_root(
        &self,
        layers: &Layers,
        root: &Path,
        audit: impl Fn(&SettingsFile) -> Audit,
    ) -> Policy {
        let [real_root, here] = [root, Path::new(".")].map(real);
        let top =
            [&real_root, &here].into_iter().find_map(|folder| repository_around(unit_of(folder)));
        let terms = |path: &Path| {
            // Under -chdir and Terragrunt, the reader is not in this working directory.
            let file = match top.and_then(|top| path.strip_prefix(top).ok()) {
                Some(name) if path.parent() == top && top != Some(&here) => {
                    format!("{} at the top of the repository", shown(name))
                }
                Some(name) => shown(name),
                None => from_here(path),
            };
            Terms { file, root: settings_file::way_to(root, path), today: today() }
        };
        let mut approvals = Vec::from_iter(
            layers.files.iter().map(|file| (file.approvals.clone(), terms(&file.path))),
        );
        if approvals.is_empty() {
            let first = top.unwrap_or(unit_of(&here)).join(settings::FILE);
            approvals.push((Arc::default(), terms(&first)));
        }
        Policy { approvals, ..self.policy(layers, audit) }
    }
}
