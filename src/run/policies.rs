//! The policy of each unit, from the flags of the run and the settings nearest to it.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Context as _;
use foldhash::HashMap;
use jiff::civil::Date;

use crate::base::address::Address;
use crate::base::pattern::Patterns;
use crate::base::words::{shown, visible};
use crate::finding::Finding;
use crate::host::exclude::Exclusions;
use crate::host::git;
use crate::host::paths::{Anchor, real};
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
    files: Mutex<HashMap<Option<PathBuf>, Arc<SettingsFile>>>,
}

pub struct SettingsFile {
    /// Nothing if there is no file, and the settings are the defaults.
    pub path: Option<PathBuf>,
    pub settings: Settings,
    /// With the flags.
    pub options: Options,
    pub filter: Filter,
    approvals: Arc<Approvals>,
    /// The real folder that its paths start from.
    pub folder: PathBuf,
    pub exclusions: Exclusions,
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
        Self { flags, lists, files: Mutex::default() }
    }

    /// The nearest file at or above `folder` within its repository, else the working directory's.
    pub fn settings(&self, folder: &Path) -> anyhow::Result<Arc<SettingsFile>> {
        self.settings_of(&[folder])
    }

    /// For what belongs to several folders, as a plan does to its own and to its code's. The deepest file counts.
    pub fn settings_of(&self, folders: &[&Path]) -> anyhow::Result<Arc<SettingsFile>> {
        let nearest = |folder: &&Path| settings_file::nearest(settings::FILE, folder);
        let deepest = || {
            folders.iter().filter_map(nearest).min_by_key(|file| Reverse(file.components().count()))
        };
        let path = self.flags.config.clone().or_else(deepest).or_else(|| nearest(&Path::new(".")));
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(file) = files.get(&path) {
            return Ok(file.clone());
        }
        let read = |path: &PathBuf| {
            let text = settings_file::read(path).map_err(anyhow::Error::from);
            text.and_then(|text| Settings::parse(&text))
                .with_context(|| visible(&path.to_string_lossy()))
        };
        let (settings, flags) =
            (path.as_ref().map(read).transpose()?.unwrap_or_default(), &self.flags);
        let options = Options {
            protect: Patterns::new(&[&settings.protect[..], &flags.protect].concat())?,
            max_destroy: flags.max_destroy.or(settings.max_destroy),
            refactor: flags.refactor,
        };
        let ignore = Patterns::new(&[&settings.ignore[..], &flags.ignore].concat())?;
        let filter = Filter { ignore, severities: settings.severities.clone() };
        let approvals = Arc::new(Approvals::new(&settings.approvals));
        let own_folder =
            path.as_deref().filter(|path| path.ends_with(settings::FILE)).and_then(Path::parent);
        let folder = real(own_folder.unwrap_or(Path::new(".")));
        let exclusions = Exclusions::new(&folder, &settings.exclude)
            .with_context(|| visible(&path.as_deref().map(shown).unwrap_or_default()))?;
        Ok(files
            .entry(path.clone())
            .or_insert(Arc::new(SettingsFile {
                path,
                settings,
                options,
                filter,
                approvals,
                folder,
                exclusions,
            }))
            .clone())
    }

    /// Whether the settings of a folder, which may have been deleted, are looser than in the revision.
    pub fn loosened(&self, revision: &Revision, folder: &Path) -> Option<Finding> {
        let (new, folder) = (self.settings_above(folder).ok()?, real(folder));
        let above = folder.ancestors().take_while(|above| above.starts_with(&revision.repository));
        let mut candidates = match &self.flags.config {
            Some(named) => vec![real(named)],
            None => Vec::from_iter(above.map(|above| above.join(settings::FILE))),
        };
        candidates.retain(|file| file.starts_with(&revision.repository));
        // A file that git ignores is no part of the change.
        let is_untracked = |file: &Path| git::is_ignored(&revision.repository, file);
        let old = candidates.iter().find_map(|file| {
            Some((file, SourceFile::decode(file, &revision.read(file).ok()?).text))
        });
        let file = new.path.as_ref().or(old.as_ref().map(|(file, _)| *file)).map(|file| real(file));
        let old = old.map_or(Ok(Settings::default()), |(_, text)| Settings::parse(&text)).ok()?;
        let (file, loosenings) = (
            file.filter(|file| file.starts_with(&revision.repository))?,
            new.settings.loosenings(&old),
        );
        loosened_settings::of_file(&shown(&Anchor::new(Path::new(".")).spell(&file)), &loosenings)
            .filter(|_| !is_untracked(&file))
    }

    /// For a folder that may have been deleted.
    pub fn settings_above(&self, folder: &Path) -> anyhow::Result<Arc<SettingsFile>> {
        self.settings(folder.ancestors().find(|above| above.is_dir()).unwrap_or(folder))
    }

    /// With no `[[approval]]` entries. `audit` is for the fingerprints in the file.
    pub fn policy(&self, file: &SettingsFile, audit: Audit) -> Policy {
        let written = [
            List::new(Naming::Address, Audit::None, file.settings.allow.clone()),
            List::new(Naming::Fingerprint, audit, file.settings.approve.clone()),
        ];
        Policy {
            options: file.options.clone(),
            lists: [self.lists.clone(), written].concat(),
            filter: file.filter.clone(),
            approvals: None,
        }
    }

    /// For the changes of a root module, whose folder is `root` if that is known.
    pub fn of_root(&self, file: &SettingsFile, root: Option<&Path>, audit: Audit) -> Policy {
        let way =
            root.zip(file.path.as_deref()).map(|(root, file)| settings_file::way_to(root, file));
        self.with_approvals(way, file, audit)
    }

    /// For one of many roots. A first settings file will lie in the working directory, and serve them all.
    pub fn of_one_of_many(&self, file: &SettingsFile, root: &Path) -> Policy {
        let first = real(root).starts_with(&file.folder).then(|| file.folder.join(settings::FILE));
        let way = file.path.clone().or(first).map(|file| settings_file::way_to(root, &file));
        self.with_approvals(way, file, Audit::None)
    }

    fn with_approvals(&self, way: Option<String>, file: &SettingsFile, audit: Audit) -> Policy {
        let approvals = Some((file.approvals.clone(), Terms { root: way, today: today() }));
        Policy { approvals, ..self.policy(file, audit) }
    }
}
