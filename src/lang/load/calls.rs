//! Loads a root module and all that it calls.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::downloads::{CalledFolder, Downloads, NoFolder};
use super::sources::{Computed, Resolver, plain_text};
use super::{
    Callee, Configuration, Definition, Dialect, Files, Kind, Module, NO_FILES, Node, Source,
    holds_module,
};
use crate::base::failure::Failure;
use crate::base::paths::normalized;
use crate::base::words::shown;

const DEEPEST_CALL: usize = 200;
/// A module that computes one is loaded anew for each way to reach it, and those can keep doubling.
const MOST_COMPUTED: usize = 10_000;

/// What the user says, in place of what the folder suggests.
#[derive(Clone, Copy, Default)]
pub struct Overrides {
    pub dialect: Option<Dialect>,
    pub is_root: bool,
}

impl Configuration {
    /// A `source` or a `version` that rests on variables is taken as `init` last found it.
    pub fn load(
        files: Arc<dyn Files>,
        folder: &Path,
        overrides: Overrides,
    ) -> Result<Self, Failure> {
        let installed = LazyCell::new(|| Downloads::read(&*files, folder));
        Self::load_with(files.clone(), folder, overrides, &mut |computed| {
            Ok(installed.recorded(computed))
        })
    }

    pub fn load_with(
        files: Arc<dyn Files>,
        folder: &Path,
        overrides: Overrides,
        resolver: Resolver<'_>,
    ) -> Result<Self, Failure> {
        let dialect = overrides.dialect.unwrap_or_else(|| Dialect::of(&*files, folder));
        let module = sound_module(&*files, folder, dialect)?;
        let is_root = overrides.is_root || module.looks_like_root(&*files);
        let alone = Self { root: Arc::new(Node::alone(module.clone())), files, dialect, is_root };
        let mut loader = Loader {
            files: &*alone.files,
            alone: &alone,
            dialect,
            downloads: Downloads::read(&*alone.files, folder),
            resolver,
            computed: 0,
            modules: HashMap::from_iter([(folder.to_owned(), module)]),
            nodes: HashMap::default(),
            chain: Vec::new(),
            calls: Vec::new(),
        };
        let key = Some(String::new());
        let root = loader.node(Site { folder: folder.to_owned(), key, is_downloaded: false })?;
        Ok(Self { root, ..alone })
    }

    /// After edits that change no call's name, `source` or `version`.
    pub fn reload(&self, files: Arc<dyn Files>) -> Result<Self, Failure> {
        let overrides = Overrides { dialect: Some(self.dialect), is_root: self.is_root };
        let folder = &self.root.module.folder;
        Self::load_with(files, folder, overrides, &mut |computed| Ok(computed.as_in(self)))
    }

    /// For a folder where [`holds_module`] is false.
    pub fn empty(files: Arc<dyn Files>, folder: &Path) -> Self {
        let module = Arc::new(Module { folder: folder.to_owned(), ..Module::default() });
        Self {
            root: Arc::new(Node::alone(module)),
            files,
            dialect: Dialect::default(),
            is_root: false,
        }
    }
}

/// All that decides a [`Node`] with no computed source inside. Calls that agree on it share one.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Site {
    folder: PathBuf,
    /// Its key in `modules.json`, where that lists a download inside it.
    key: Option<String>,
    is_downloaded: bool,
}

struct Loader<'a> {
    files: &'a dyn Files,
    /// The root module, without its calls.
    alone: &'a Configuration,
    dialect: Dialect,
    downloads: Downloads,
    resolver: Resolver<'a>,
    /// How often the resolver has been asked.
    computed: usize,
    modules: HashMap<PathBuf, Arc<Module>>,
    nodes: HashMap<Site, Arc<Node>>,
    /// The folders whose calls are being loaded, outermost first.
    chain: Vec<PathBuf>,
    /// Their modules, each with the name of the call in hand.
    calls: Vec<(Arc<Module>, String)>,
}

impl Loader<'_> {
    fn node(&mut self, site: Site) -> Result<Arc<Node>, Failure> {
        if let Some(node) = self.nodes.get(&site) {
            return Ok(node.clone());
        }
        let module = self.module(&site.folder)?;
        self.chain.push(normalized(&site.folder));
        let computed_before = self.computed;
        let (mut calls, mut sources) = (BTreeMap::new(), BTreeMap::new());
        for call in module.all(Kind::Module) {
            self.calls.push((module.clone(), call.name().to_owned()));
            let source = Source {
                address: self.argument(call, "source", &module)?,
                version: self.argument(call, "version", &module)?,
            };
            let callee = match self.site_of(call, &source, &site) {
                Err(reason) => Callee::Opaque(reason),
                Ok(inner) => {
                    self.check_chain(&inner.folder).map_err(|cause| at(&module, call, cause))?;
                    Callee::Loaded(self.node(inner)?)
                }
            };
            self.calls.pop();
            calls.insert(call.name().to_owned(), callee);
            sources.insert(call.name().to_owned(), source);
        }
        self.chain.pop();
        let node = Arc::new(Node { module, calls, sources, is_downloaded: site.is_downloaded });
        if self.computed == computed_before {
            self.nodes.insert(site, node.clone());
        }
        Ok(node)
    }

    fn module(&mut self, folder: &Path) -> Result<Arc<Module>, Failure> {
        if let Some(module) = self.modules.get(folder) {
            return Ok(module.clone());
        }
        let module = sound_module(self.files, folder, self.dialect)?;
        Ok(self.modules.entry(folder.to_owned()).or_insert(module).clone())
    }

    /// Nothing if it is unknown.
    fn argument(
        &mut self,
        call: &Definition,
        name: &str,
        module: &Module,
    ) -> Result<Option<String>, Failure> {
        let Some(expr) = call.get(name) else { return Ok(Some(String::new())) };
        if let Some(text) = plain_text(expr, module) {
            return Ok(Some(text));
        }
        self.computed += 1;
        if self.computed > MOST_COMPUTED {
            let cause = format!(
                "calls compute more than {MOST_COMPUTED} sources and versions, which is guard's limit"
            );
            return Err(at(module, call, cause));
        }
        (self.resolver)(&Computed {
            calls: &self.calls,
            is_version: name == "version",
            expr,
            alone: self.alone,
        })
    }

    fn check_chain(&self, folder: &Path) -> Result<(), String> {
        let folder = normalized(folder);
        if self.chain.contains(&folder) {
            let cycle = self.chain.iter().skip_while(|outer| **outer != folder).chain([&folder]);
            let cycle = cycle.map(|folder| shown(folder)).collect::<Vec<_>>().join(" -> ");
            return Err(format!("modules call each other in a cycle ({cycle}). Remove one call."));
        }
        if self.chain.len() > DEEPEST_CALL {
            return Err(format!(
                "calls nest more than {DEEPEST_CALL} deep, which is guard's limit"
            ));
        }
        Ok(())
    }

    /// `Err` says why the call is opaque.
    fn site_of(&self, call: &Definition, from: &Source, outer: &Site) -> Result<Site, String> {
        let key = outer.key.as_deref().map(|outer| match outer {
            "" => call.name().to_owned(),
            _ => format!("{outer}.{}", call.name()),
        });
        let run_init = match self.dialect {
            Dialect::Terraform => "; run terraform init",
            Dialect::OpenTofu => "; run tofu init",
        };
        let called = self.downloads.called_folder(&outer.folder, key.as_deref(), from);
        let CalledFolder { path, download } = called.map_err(|fault| match fault {
            NoFolder::NoSource => "it has no source".to_owned(),
            NoFolder::Unknown(name) => format!("its {name} rests on a value that is not at hand"),
            NoFolder::NotDownloaded(reason) => format!("{reason}{run_init}"),
        })?;
        let is_downloaded = outer.is_downloaded || download.is_some();
        let advice = if is_downloaded { run_init } else { "" };
        let folder = self.enter(&path, is_downloaded).map_err(|reason| reason + advice)?;
        Ok(Site {
            folder,
            key: download.or(key).filter(|key| self.downloads.has_any_inside(key)),
            is_downloaded,
        })
    }

    fn enter(&self, folder: &Path, is_downloaded: bool) -> Result<PathBuf, String> {
        let written = normalized(folder);
        let unreadable = |cause| format!("its folder {} cannot be read: {cause}", shown(&written));
        let real = self.files.enter_module(folder).map_err(|error| match error.kind() {
            ErrorKind::NotFound => format!("its folder {} does not exist", shown(&written)),
            _ => unreadable(error.to_string()),
        })?;
        if !self.modules.contains_key(&real) {
            self.files.list(folder).map_err(|error| unreadable(error.to_string()))?;
            if !holds_module(self.files, folder) {
                return Err(unreadable(NO_FILES.to_owned()));
            }
        }
        // A download keeps its path under the data folder, by which a revision finds it too.
        Ok(if is_downloaded { written } else { real })
    }
}

fn sound_module(
    files: &dyn Files,
    folder: &Path,
    dialect: Dialect,
) -> Result<Arc<Module>, Failure> {
    let (module, failures) = Module::load(files, folder, dialect)?;
    match failures.into_iter().next().or_else(|| module.conflicts.first().cloned()) {
        Some(first) => Err(first),
        None => Ok(Arc::new(module)),
    }
}

fn at(module: &Module, call: &Definition, cause: String) -> Failure {
    match module.file(call.header) {
        Some(file) => file.failure(call.header.range().start, cause),
        None => Failure::of(shown(&module.folder), cause),
    }
}
