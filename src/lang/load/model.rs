//! A configuration as plain data: modules, what they declare, and which calls which.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{Files, SourceFile, references_in};
use crate::base::address::{Address, Key, Move, Step};
use crate::base::failure::Failure;
use crate::base::words::shown;
use crate::lang::syntax::{Body, Comment, Expr, Name, Span, StepKind};

pub const PLAN_GUARD: &str = "guard_plan";

/// A root module and all that it calls.
#[derive(Clone)]
pub struct Configuration {
    pub root: Arc<Node>,
    pub files: Arc<dyn Files>,
    pub dialect: Dialect,
    /// It is applied itself, and not called by others.
    pub is_root: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Terraform,
    OpenTofu,
}

/// A module with its calls resolved. Calls of one folder share it where they can.
pub struct Node {
    pub module: Arc<Module>,
    /// By the call's name, without `module.`.
    pub calls: BTreeMap<String, Callee>,
    /// By the same names.
    pub sources: BTreeMap<String, Source>,
    /// It or a module around it was fetched by `init`, so it is not the user's to edit.
    pub is_downloaded: bool,
}

/// What a call's `source` and `version` come to. Each is empty if it is not set.
#[derive(Default)]
pub struct Source {
    /// Nothing if it is unknown.
    pub address: Option<String>,
    pub version: Option<String>,
}

pub enum Callee {
    Loaded(Arc<Node>),
    /// It is not on disk, and this says why.
    Opaque(String),
}

/// The files of one folder, with override files merged.
#[derive(Default)]
pub struct Module {
    /// As [`Files`] takes it.
    pub folder: PathBuf,
    /// [`Span::file`] is a position in this list.
    pub files: Vec<SourceFile>,
    pub definitions: Vec<Definition>,
    /// From an address to its position in `definitions`.
    pub positions: HashMap<String, usize>,
    pub moved: Vec<Moved>,
    pub removed: Vec<Removed>,
    pub comments: Vec<Comment>,
    /// Definitions that repeat another, or override none. They can be linted, but not evaluated.
    pub conflicts: Vec<Failure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Resource,
    Data,
    Ephemeral,
    Action,
    Module,
    Variable,
    Local,
    Output,
    Provider,
    Check,
    Import,
    Terraform,
}

/// A top-level block, or one local value as a block with the attribute `value`.
#[derive(Clone, Debug)]
pub struct Definition {
    pub kind: Kind,
    /// As a reference spells it: `var.x`, `local.x`, `module.x`, `data.t.x` or `t.x`. The others
    /// follow suit: `output.x`, `provider.x`, `check.x`, `import` and `terraform`.
    pub address: String,
    pub labels: Vec<Name>,
    /// The keyword, or a local value's name.
    pub header: Span,
    pub span: Span,
    pub body: Body,
    /// An override file changes it.
    pub is_overridden: bool,
    /// For a variable that is overridden, its own body and then each override's.
    pub declarations: Vec<Body>,
}

/// Its addresses are relative to its module.
#[derive(Clone, Debug)]
pub struct Moved {
    pub addresses: Move,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Removed {
    pub from: Address,
    /// False if the objects are only forgotten.
    pub destroys: bool,
}

impl Configuration {
    /// Each loaded module with the calls that lead to it, once for each way. Where modules each call
    /// the next twice, the ways double at each level, so set a limit.
    pub fn walk(&self) -> impl Iterator<Item = (Vec<Step>, &Node)> {
        let mut pending = vec![(Vec::new(), &*self.root)];
        std::iter::from_fn(move || {
            let (path, node) = pending.pop()?;
            pending.extend(node.calls.iter().filter_map(|(name, callee)| {
                let call = Step { block: format!("module.{name}").into(), key: Key::None };
                Some(([&path[..], &[call]].concat(), callee.node()?))
            }));
            Some((path, node))
        })
    }

    /// Each loaded module once, however often it is called.
    pub fn modules(&self) -> impl Iterator<Item = &Module> {
        let (mut pending, mut seen) = (vec![&*self.root], HashSet::default());
        std::iter::from_fn(move || {
            let node = std::iter::from_fn(|| pending.pop())
                .find(|node| seen.insert(Arc::as_ptr(&node.module)))?;
            pending.extend(node.calls.values().filter_map(Callee::node));
            Some(&*node.module)
        })
    }
}

impl Callee {
    pub fn node(&self) -> Option<&Node> {
        if let Self::Loaded(node) = self { Some(node) } else { None }
    }
}

impl Module {
    pub fn definition(&self, address: &str) -> Option<&Definition> {
        self.definitions.get(*self.positions.get(address)?)
    }

    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Definition> {
        self.definitions.iter().filter(move |definition| definition.kind == kind)
    }

    /// Without their keys, which may be any expression.
    pub fn imported_blocks(&self) -> impl Iterator<Item = Address> {
        self.all(Kind::Import).filter_map(|import| {
            let reference = references_in(import.get("to")?).into_iter().next()?;
            let names = reference.rest.iter().filter_map(|step| match &step.kind {
                StepKind::Attribute(name) => Some(format!(".{name}")),
                _ => None,
            });
            format!("{}{}", reference.address, String::from_iter(names)).parse().ok()
        })
    }

    pub fn plan_guards(&self) -> impl Iterator<Item = &Definition> {
        self.all(Kind::Resource)
            .filter(|block| block.labels.first().is_some_and(|ty| ty.text == PLAN_GUARD))
    }

    /// The provider block of a resource, if this module has it.
    pub fn provider_of(&self, resource: &Definition) -> Option<&Definition> {
        let written = match resource.get("provider") {
            Some(name) => {
                name.as_str().or_else(|| self.file(name.span)?.text.get(name.span.range()))?
            }
            None => resource.address.split(['_', '.']).next()?,
        };
        self.definition(&format!("provider.{}", written.trim_matches('"').split('[').next()?))
    }

    pub(super) fn failure(&self, definition: &Definition, cause: String) -> Failure {
        match self.file(definition.header) {
            Some(file) => file.failure(definition.header.range().start, cause),
            None => Failure::of(shown(&self.folder), cause),
        }
    }

    pub fn file(&self, span: Span) -> Option<&SourceFile> {
        self.files.get(span.file as usize)
    }
}

impl Definition {
    pub fn get(&self, name: &str) -> Option<&Expr> {
        self.body.get(name)
    }

    /// Whether it has an argument or a nested block of this name.
    pub fn sets(&self, name: &str) -> bool {
        self.get(name).is_some() || self.body.blocks.iter().any(|block| block.ty() == name)
    }

    /// Its last label.
    pub fn name(&self) -> &str {
        self.labels.last().map_or("", |label| &label.text)
    }

    /// Whether its instances are objects that state keeps.
    pub fn holds_objects(&self) -> bool {
        matches!(self.kind, Kind::Resource | Kind::Module)
    }
}
