//! Loads a root module and all that it calls. Newer CLIs compute a call's `source` and `version`
//! from locals and variables.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::downloads::{CalledFolder, Downloads, NoFolder};
use super::{
    Callee, Configuration, Definition, Dialect, Files, Kind, Module, NO_FILES, Node, Source,
    holds_module,
};
use crate::base::failure::Failure;
use crate::base::paths::normalized;
use crate::base::words::shown;
use crate::lang::syntax::{Expr, ExprKind, TemplatePart};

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
        let module = valid_module(&*files, folder, dialect)?;
        let is_root = overrides.is_root || module.looks_like_root(&*files);
        let root_only =
            Self { root: Arc::new(Node::alone(module.clone())), files, dialect, is_root };
        let mut loader = Loader {
            files: &*root_only.files,
            root_only: &root_only,
            dialect,
            downloads: Downloads::read(&*root_only.files, folder),
            resolver,
            computed: 0,
            modules: HashMap::from_iter([(folder.to_owned(), module)]),
            nodes: HashMap::default(),
            chain: Vec::new(),
            calls: Vec::new(),
        };
        let key = Some(String::new());
        let root =
            loader.node(CallSite { folder: folder.to_owned(), key, is_downloaded: false })?;
        Ok(Self { root, ..root_only })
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
struct CallSite {
    folder: PathBuf,
    /// Its key in `modules.json`, where that lists a download inside it.
    key: Option<String>,
    is_downloaded: bool,
}

struct Loader<'a> {
    files: &'a dyn Files,
    /// The root module, without its calls.
    root_only: &'a Configuration,
    dialect: Dialect,
    downloads: Downloads,
    resolver: Resolver<'a>,
    /// How often the resolver has been asked.
    computed: usize,
    modules: HashMap<PathBuf, Arc<Module>>,
    nodes: HashMap<CallSite, Arc<Node>>,
    /// The folders whose calls are being loaded, outermost first.
    chain: Vec<PathBuf>,
    /// Their modules, each with the name of the call in hand.
    calls: Vec<(Arc<Module>, String)>,
}

impl Loader<'_> {
    fn node(&mut self, site: CallSite) -> Result<Arc<Node>, Failure> {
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
                    self.check_chain(&inner.folder).map_err(|cause| module.failure(call, cause))?;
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
        let module = valid_module(self.files, folder, self.dialect)?;
        Ok(self.modules.entry(folder.to_owned()).or_insert(module).clone())
    }

    /// Nothing if it is unknown.
    fn argument(
        &mut self,
        call: &Definition,
        name: &str,
        module: &Module,
    ) -> Result<Option<String>, Failure> {
        let plain = plain_argument(call, name, module);
        let Some(expr) = call.get(name).filter(|_| plain.is_none()) else { return Ok(plain) };
        self.computed += 1;
        if self.computed > MOST_COMPUTED {
            let cause = format!(
                "calls compute more than {MOST_COMPUTED} sources and versions, which is guard's limit"
            );
            return Err(module.failure(call, cause));
        }
        (self.resolver)(&Computed {
            calls: &self.calls,
            is_version: name == "version",
            expr,
            root_only: self.root_only,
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
    fn site_of(
        &self,
        call: &Definition,
        from: &Source,
        outer: &CallSite,
    ) -> Result<CallSite, String> {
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
        Ok(CallSite {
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

fn valid_module(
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

/// How many expressions may make up a plain text.
const LONGEST_CONSTANT: usize = 100;

/// A `source` or a `version` that takes an evaluation.
pub struct Computed<'a> {
    /// From the root module on, each module and the name of its call. The last call holds `expr`.
    pub calls: &'a [(Arc<Module>, String)],
    pub is_version: bool,
    pub expr: &'a Expr,
    /// The configuration that is being loaded, as yet without its calls.
    pub(super) root_only: &'a Configuration,
}

/// Gives the text, or nothing if that is unknown.
pub type Resolver<'a> = &'a mut dyn FnMut(&Computed<'_>) -> Result<Option<String>, Failure>;

impl Computed<'_> {
    /// Only the calls that lead to the last module are loaded in it.
    pub fn configuration(&self) -> Configuration {
        let outermost = self.calls.iter().rev().fold(None, |inner, (module, name)| {
            let calls = inner.map(|inner| (name.clone(), Callee::Loaded(inner)));
            Some(Arc::new(Node {
                calls: calls.into_iter().collect(),
                ..Node::alone(module.clone())
            }))
        });
        let root = outermost.unwrap_or_else(|| self.root_only.root.clone());
        Configuration { root, files: self.root_only.files.clone(), ..*self.root_only }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.calls.iter().map(|(_, name)| name.as_str())
    }

    /// What it came to in a configuration that has the same calls.
    pub(super) fn as_in(&self, earlier: &Configuration) -> Option<String> {
        let ((_, name), outer) = self.calls.split_last()?;
        let node = outer
            .iter()
            .try_fold(&*earlier.root, |node, (_, call)| node.calls.get(call)?.node())?;
        let source = node.sources.get(name)?;
        if self.is_version { source.version.clone() } else { source.address.clone() }
    }
}

impl Module {
    /// The folders that its calls with a local source name, whether or not they exist.
    pub fn local_calls(&self) -> Vec<PathBuf> {
        let none = Downloads::default();
        self.called_folders(|| &none).map(|(_, folder)| folder).collect()
    }

    pub fn computes_a_source(&self) -> bool {
        self.all(Kind::Module).any(|call| plain_argument(call, "source", self).is_none())
    }

    /// For each call whose source needs no evaluation, its position among the definitions and its folder.
    pub(super) fn called_folders<'a>(
        &'a self,
        downloads: impl Fn() -> &'a Downloads,
    ) -> impl Iterator<Item = (usize, PathBuf)> {
        let calls =
            self.definitions.iter().enumerate().filter(|(_, call)| call.kind == Kind::Module);
        calls.filter_map(move |(position, call)| {
            let text = |name| plain_argument(call, name, self);
            let source = Source { address: text("source"), version: text("version") };
            let called =
                downloads().called_folder(&self.folder, Some(call.name()), &source).ok()?;
            Some((position, called.path))
        })
    }
}

impl Node {
    pub(super) fn alone(module: Arc<Module>) -> Self {
        Self { module, calls: BTreeMap::new(), sources: BTreeMap::new(), is_downloaded: false }
    }
}

/// Text and local values, which are the same whoever calls the module. Unset or null, it is empty.
fn plain_argument(call: &Definition, name: &str, module: &Module) -> Option<String> {
    match call.get(name).filter(|expr| !matches!(expr.bare().kind, ExprKind::Null)) {
        Some(expr) => constant(expr, module, &mut { LONGEST_CONSTANT }),
        None => Some(String::new()),
    }
}

fn constant(expr: &Expr, module: &Module, budget: &mut usize) -> Option<String> {
    *budget = budget.checked_sub(1)?;
    match &expr.bare().kind {
        ExprKind::String(text) | ExprKind::Number(text) => Some(text.to_string()),
        ExprKind::Template(parts) => (parts.iter())
            .map(|part| match part {
                TemplatePart::Text(text) => Some(text.to_string()),
                TemplatePart::Interpolation(inner) => constant(inner, module, budget),
                _ => None,
            })
            .collect(),
        ExprKind::Access(_) => {
            let reference = super::references_in(expr).into_iter().next()?;
            let local = module.definition(&reference.address)?;
            let is_whole = reference.rest.is_empty() && std::ptr::eq(reference.whole, expr.bare());
            constant(
                local.get("value").filter(|_| is_whole && local.kind == Kind::Local)?,
                module,
                budget,
            )
        }
        _ => None,
    }
}
