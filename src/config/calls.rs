//! Loads a root module and all that it calls.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::downloads::Downloads;
use super::paths::normalized;
use super::{
    Callee, Configuration, Definition, Dialect, Files, Kind, Module, NO_FILES, Node, holds_module,
};
use crate::address::is_local_source;
use crate::report::Failure;
use crate::report::words::shown;
use crate::syntax::{Expr, ExprKind, TemplatePart};

const DEEPEST_CALL: usize = 200;
/// How many expressions may make up a `source` or a `version`.
const LONGEST_CONSTANT: usize = 100;

/// What the user says, in place of what the folder suggests.
#[derive(Clone, Copy, Default)]
pub struct Overrides {
    pub dialect: Option<Dialect>,
    pub is_root: bool,
}

impl Configuration {
    pub fn load(
        files: Arc<dyn Files>,
        folder: &Path,
        overrides: Overrides,
    ) -> Result<Self, Failure> {
        let dialect = overrides.dialect.unwrap_or_else(|| Dialect::of(&*files, folder));
        let mut loader = Loader {
            files: &*files,
            root: folder,
            dialect,
            downloads: Downloads::read(&*files, folder),
            modules: HashMap::default(),
            nodes: HashMap::default(),
            chain: Vec::new(),
        };
        let key = Some(String::new());
        let root = loader.node(Site { folder: folder.to_owned(), key, is_downloaded: false })?;
        let is_root = overrides.is_root || root.module.looks_like_root(&*files);
        Ok(Self { root, files, dialect, is_root })
    }

    /// For a folder where [`holds_module`] is false.
    pub fn empty(files: Arc<dyn Files>, folder: &Path) -> Self {
        let module = Arc::new(Module { folder: folder.to_owned(), ..Module::default() });
        let root = Arc::new(Node { module, calls: BTreeMap::new(), is_downloaded: false });
        Self { root, files, dialect: Dialect::default(), is_root: false }
    }
}

/// All that decides a [`Node`], so that calls which agree on it share one.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Site {
    folder: PathBuf,
    /// Its key in `modules.json`, where that lists a download inside it.
    key: Option<String>,
    is_downloaded: bool,
}

struct Loader<'a> {
    files: &'a dyn Files,
    root: &'a Path,
    dialect: Dialect,
    downloads: Downloads,
    modules: HashMap<PathBuf, Arc<Module>>,
    nodes: HashMap<Site, Arc<Node>>,
    /// The folders whose calls are being loaded, outermost first.
    chain: Vec<PathBuf>,
}

impl Loader<'_> {
    fn node(&mut self, site: Site) -> Result<Arc<Node>, Failure> {
        if let Some(node) = self.nodes.get(&site) {
            return Ok(node.clone());
        }
        let module = self.module(&site.folder)?;
        self.chain.push(normalized(&site.folder));
        let mut calls = BTreeMap::new();
        for call in module.all(Kind::Module) {
            let callee = match self.site_of(call, &module, &site) {
                Err(reason) => Callee::Opaque(reason),
                Ok(inner) => {
                    self.check_chain(&inner.folder).map_err(|cause| at(&module, call, cause))?;
                    Callee::Loaded(self.node(inner)?)
                }
            };
            calls.insert(call.name().to_owned(), callee);
        }
        self.chain.pop();
        let node = Arc::new(Node { module, calls, is_downloaded: site.is_downloaded });
        self.nodes.insert(site, node.clone());
        Ok(node)
    }

    fn module(&mut self, folder: &Path) -> Result<Arc<Module>, Failure> {
        if let Some(module) = self.modules.get(folder) {
            return Ok(module.clone());
        }
        let (module, failures) = Module::load(self.files, folder, self.dialect)?;
        if let Some(first) =
            failures.into_iter().next().or_else(|| module.conflicts.first().cloned())
        {
            return Err(first);
        }
        Ok(self.modules.entry(folder.to_owned()).or_insert(Arc::new(module)).clone())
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
    fn site_of(&self, call: &Definition, module: &Module, outer: &Site) -> Result<Site, String> {
        let argument = |name: &str| {
            let Some(expr) = call.get(name) else { return Ok(None) };
            if matches!(expr.bare().kind, ExprKind::Null) {
                return Ok(None);
            }
            let text = constant(expr, module, &mut { LONGEST_CONSTANT });
            text.map(Some).ok_or(format!("its {name} is not made of plain text and locals"))
        };
        let source = argument("source")?.ok_or("it has no source")?;
        let mut key = outer.key.as_deref().map(|outer| match outer {
            "" => call.name().to_owned(),
            _ => format!("{outer}.{}", call.name()),
        });
        let is_local = is_local_source(&source);
        let is_downloaded = outer.is_downloaded || !is_local;
        let advice = match (is_downloaded, self.dialect) {
            (false, _) => "",
            (true, Dialect::Terraform) => "; run terraform init",
            (true, Dialect::OpenTofu) => "; run tofu init",
        };
        let folder = if is_local {
            outer.folder.join(source.replace('\\', "/"))
        } else {
            let constraint = argument("version")?.unwrap_or_default();
            let record = self.downloads.find(key.as_deref(), &source, &constraint);
            let record = record.map_err(|reason| format!("{reason}{advice}"))?;
            key = Some(record.key.clone());
            self.root.join(record.dir.replace('\\', "/"))
        };
        let folder = self.enter(&folder, is_downloaded).map_err(|reason| reason + advice)?;
        Ok(Site {
            folder,
            key: key.filter(|key| self.downloads.has_any_inside(key)),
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

fn at(module: &Module, call: &Definition, cause: String) -> Failure {
    match module.file(call.header) {
        Some(file) => file.failure(call.header.range().start, cause),
        None => Failure::of(shown(&module.folder), cause),
    }
}

/// Newer CLIs let `source` and `version` use locals.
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
