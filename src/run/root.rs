//! One side of a root module, or of a Terragrunt unit, with the modules that `--get` downloads.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::code::Reading;
use crate::base::address::is_local_source;
use crate::base::failure::{Failure, Location};
use crate::base::paths::normalized;
use crate::base::words::shown;
use crate::change::code::backend::Backend;
use crate::finding::Finding;
use crate::host::disk::Disk;
use crate::host::getter::Getter;
use crate::host::paths::{Anchor, real, repository_around};
use crate::host::revision::Revision;
use crate::host::terminal::note;
use crate::lang::eval::terragrunt::{self, Settings};
use crate::lang::eval::{self, Inputs, environment, inputs};
use crate::lang::load::{self, Callee, Configuration, Dialect, Files, Kind, UnitFiles};

pub struct Root {
    pub configuration: Configuration,
    pub unit: Option<Settings>,
    /// Why a unit's code is not at hand. The configuration is then empty.
    pub missing: Option<&'static str>,
}

/// Where a unit's code comes from.
pub enum UnitSource {
    Folder(PathBuf),
    /// A folder of this repository, as it is in a revision.
    Pinned(PathBuf, String),
    /// As a module call would name it, and its version.
    Remote(String, String),
    Unknown,
}

impl UnitSource {
    pub fn of(settings: &Settings, unit: &Path) -> Self {
        let Some(source) = &settings.source else { return Self::Folder(unit.to_owned()) };
        let Some(text) = source.as_str() else { return Self::Unknown };
        let (place, query) = text.split_once('?').unwrap_or((text, ""));
        let argument = |start: &str| {
            query.split('&').find_map(|pair| pair.strip_prefix(start)).map(str::to_owned)
        };
        if let Some(address) = place.strip_prefix("tfr://") {
            return Self::Remote(
                address.trim_start_matches('/').to_owned(),
                argument("version=").unwrap_or_default(),
            );
        }
        let path = place.trim_start_matches("git::").trim_start_matches("file://");
        let anchor = Anchor::new(unit);
        let folder = real(&unit.join(path));
        // Unlike a module's, it needs no `./`: it is local unless it starts with a scheme or a host.
        let start = path.split('/').next().unwrap_or_default();
        let is_local = start.starts_with('.')
            || !start.contains([':', '.'])
            || Path::new(path).is_absolute()
            || unit.join(start).is_dir();
        match argument("ref=") {
            _ if !is_local
                || repository_around(&anchor.real).is_some_and(|top| !folder.starts_with(top)) =>
            {
                Self::Remote(text.to_owned(), String::new())
            }
            Some(revision) => Self::Pinned(anchor.spell(&folder), revision),
            None => Self::Folder(anchor.spell(&folder)),
        }
    }
}

/// For `lint`, which judges code and needs no inputs.
pub fn local_source(unit: &Path) -> Option<PathBuf> {
    let files: Arc<dyn Files> = Arc::new(Disk::around(unit));
    eval::with_deep_stack(|| match UnitSource::of(&terragrunt::read(&files, unit).ok()?, unit) {
        UnitSource::Folder(folder) => Some(normalized(&folder)),
        _ => None,
    })
}

impl Root {
    pub fn exists(files: &dyn Files, folder: &Path) -> bool {
        load::holds_module(files, folder) || terragrunt::is_in(files, folder)
    }

    pub fn empty(files: Arc<dyn Files>, folder: &Path) -> Self {
        Self { configuration: Configuration::empty(files, folder), unit: None, missing: None }
    }

    pub fn load(reading: &Reading, files: Arc<dyn Files>, folder: &Path) -> Result<Self, Failure> {
        let Some(settings) = unit_in(reading, &files, folder)? else {
            return Ok(Self {
                configuration: with_downloads(reading, files, folder)?,
                unit: None,
                missing: None,
            });
        };
        let out_of_reach = |why| {
            Ok(Self {
                unit: Some(settings.clone()),
                missing: Some(why),
                ..Self::empty(files.clone(), folder)
            })
        };
        let (source, source_folder): (Arc<dyn Files>, _) =
            match (UnitSource::of(&settings, folder), &reading.getter) {
                (UnitSource::Folder(source), _) => {
                    (files.clone(), files.enter_module(&source).unwrap_or(source))
                }
                (UnitSource::Pinned(source, name), _) => match Revision::open(folder, &name) {
                    Ok(revision) => (Arc::new(revision), source),
                    Err(_) => {
                        return out_of_reach(
                            "its source is pinned to a revision that this clone lacks",
                        );
                    }
                },
                (UnitSource::Remote(address, version), Some(getter)) => {
                    let records = getter.get("", &address, &version, Dialect::of(&*files, folder));
                    let records = records.map_err(|cause| {
                        Failure::of(
                            shown(folder),
                            format!("its source could not be downloaded: {cause}"),
                        )
                    })?;
                    (
                        getter.files(files.clone(), folder, Vec::new()),
                        records.into_iter().map(|record| record.dir).next().unwrap_or_default(),
                    )
                }
                (UnitSource::Remote(..), None) => {
                    return out_of_reach(
                        "its source is not on disk, and only `diff --get` downloads it",
                    );
                }
                (UnitSource::Unknown, _) => {
                    return out_of_reach("only a run of Terragrunt can tell its source");
                }
            };
        let generated = settings
            .generated()
            .into_iter()
            .map(|(name, (text, gives_way))| (name.to_owned(), (text.to_owned(), gives_way)))
            .collect();
        let working = UnitFiles {
            source,
            source_folder: source_folder.clone(),
            own: files,
            own_folder: folder.to_owned(),
            generated,
        };
        let configuration = with_downloads(
            &Reading { root: true, ..reading.clone() },
            Arc::new(working),
            &source_folder,
        )?;
        Ok(Self { configuration, unit: Some(settings), missing: None })
    }

    /// Only the code that lies in the folder, to be edited. It still gets a unit's inputs.
    pub fn in_place(
        reading: &Reading,
        disk: Disk,
        folder: &Path,
    ) -> Result<(Configuration, Inputs), Failure> {
        let files: Arc<dyn Files> = Arc::new(disk);
        let configuration = reading.load(files.clone(), folder)?;
        reading.check_declared(&[&configuration])?;
        let root = Self { configuration, unit: unit_in(reading, &files, folder)?, missing: None };
        let inputs = root.inputs(reading)?;
        Ok((root.configuration, inputs))
    }

    /// The variables of the environment for want of which a unit's source is unknown.
    pub fn lacking(&self) -> BTreeSet<String> {
        self.unit.iter().flat_map(|unit| &unit.source).flat_map(environment::lacking).collect()
    }

    /// What a change to a unit does that only a run of Terragrunt can tell.
    pub fn unknown_changes(&self, old: &Self) -> Vec<String> {
        let variables = self.configuration.root.module.all(Kind::Variable);
        let kept = variables.filter(|variable| {
            old.configuration.root.module.definition(&variable.address).is_some()
        });
        let units = self.unit.as_ref().zip(old.unit.as_ref());
        units.map_or(Vec::new(), |(new, old)| {
            new.unknown_changes(old, kept.map(|variable| variable.name()))
        })
    }

    /// The same code, with the unit's files evaluated anew.
    pub fn read_again(&self, reading: &Reading) -> Result<Self, Failure> {
        let place = self.unit.as_ref().and_then(|unit| unit.place.as_ref());
        let unit = place
            .map(|(files, folder)| terragrunt::read_with(files, folder, reading.states.as_deref()))
            .transpose()?;
        Ok(Self { configuration: self.configuration.clone(), unit, missing: None })
    }

    /// No reader of a report has the downloads, so a place in one gives way to what asks for it.
    pub fn locate_outside(&self, getter: &Getter, folder: &Path, findings: &mut [Finding]) {
        let module = &self.configuration.root.module;
        let is_downloaded = |place: &Location| getter.holds(Path::new(&place.file));
        for finding in findings {
            if finding.location.as_ref().is_some_and(is_downloaded) {
                let call = finding.address().and_then(|address| {
                    let span = module.definition(&address.steps().first()?.block)?.span;
                    Some(module.file(span)?.location(span))
                });
                let file = shown(&folder.join(terragrunt::FILE));
                let unit = self.unit.as_ref().map(|_| Location { file, line: 1 });
                finding.location = call.filter(|place| !is_downloaded(place)).or(unit);
            }
        }
    }

    pub fn inputs(&self, reading: &Reading) -> Result<Inputs, Failure> {
        let Some(unit) = &self.unit else { return reading.inputs(&self.configuration) };
        let assignments = [unit.assignments(&self.configuration), reading.assignments.clone()];
        let mut inputs = Reading { assignments: assignments.concat(), ..reading.clone() }
            .inputs(&self.configuration)?;
        inputs::add_passed(&mut inputs, &self.configuration, |name| unit.input(name));
        Ok(inputs)
    }

    pub fn backend(&self) -> Option<Backend> {
        self.unit
            .as_ref()
            .and_then(|unit| Backend::of_unit(unit.remote_state.as_ref()?))
            .or_else(|| Backend::of(&self.configuration.root.module))
    }
}

fn unit_in(
    reading: &Reading,
    files: &Arc<dyn Files>,
    folder: &Path,
) -> Result<Option<Settings>, Failure> {
    match terragrunt::is_in(&**files, folder)
        .then(|| terragrunt::read_with(files, folder, reading.states.as_deref()))
        .transpose()
    {
        Err(failure) if load::holds_module(&**files, folder) && !reading.is_strict => {
            note(format!(
                "warning: the code is read without Terragrunt's inputs, because of {failure}"
            ));
            Ok(None)
        }
        read => read,
    }
}

fn with_downloads(
    reading: &Reading,
    files: Arc<dyn Files>,
    folder: &Path,
) -> Result<Configuration, Failure> {
    let Some(getter) = &reading.getter else { return reading.load(files, folder) };
    let bare = reading.load(getter.files(files.clone(), folder, Vec::new()), folder)?;
    let mut records = Vec::new();
    for (key, source, version) in remote_calls(&bare) {
        let got = getter.get(&key, &source, &version, bare.dialect);
        records.extend(got.map_err(|cause| not_downloaded(folder, &key, &cause))?);
    }
    let whole = reading.load(getter.files(files, folder, records), folder)?;
    let lacking = remote_calls(&whole).into_iter().next();
    lacking.map_or(Ok(whole), |(key, ..)| {
        Err(not_downloaded(folder, &key, "`terraform get` there says why"))
    })
}

fn not_downloaded(folder: &Path, key: &str, cause: &str) -> Failure {
    Failure::of(
        shown(folder),
        format!("module.{} could not be downloaded: {cause}", key.replace('.', ".module.")),
    )
}

/// Those that are not on disk, each with its key in `modules.json`, its source and its version.
fn remote_calls(configuration: &Configuration) -> Vec<(String, String, String)> {
    const MOST_MODULES: usize = 100_000;
    let mut found = Vec::new();
    for (path, node) in configuration.walk().take(MOST_MODULES) {
        for ((name, callee), source) in node.calls.iter().zip(node.sources.values()) {
            if let (Callee::Opaque(_), Some(address), Some(version)) =
                (callee, &source.address, &source.version)
                && !(address.is_empty() || is_local_source(address))
            {
                let outer = path.iter().filter_map(|call| call.block.strip_prefix("module."));
                let key = Vec::from_iter(outer.chain([name.as_str()])).join(".");
                found.push((key, address.clone(), version.clone()));
            }
        }
    }
    found
}
