//! The blocks of a configuration, and its `moved` and `removed` blocks, whatever the inputs are.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::base::address::{Address, Key, Move, Step, is_local_source};
use crate::base::failure::{Failure, Location};
use crate::base::words::shown;
use crate::knowledge::forcing;
use crate::lang::eval::Repeat;
use crate::lang::load::detect;
use crate::lang::load::{
    self, Callee, Configuration, Definition, Dialect, Kind, Lifecycle, Module, Node,
};
use crate::lang::syntax::Span;

/// Modules that each call the next twice would double the outline at each level.
const MAX_BLOCKS: usize = 500_000;

#[derive(Default)]
pub struct Outline {
    /// Each resource and module call, by its address without keys.
    pub blocks: BTreeMap<Address, Code>,
    pub moves: Vec<Statement>,
    /// For what each `removed` block names, whether it is destroyed.
    pub removed: BTreeMap<Address, bool>,
    pub dialect: Dialect,
    /// The major version of each provider that is locked to another than the newest that was asked.
    pub other_majors: BTreeMap<String, String>,
}

pub struct Code {
    pub repeat: Repeat,
    pub arguments: BTreeSet<String>,
    /// The resources and calls of its module that it refers to.
    pub parents: BTreeSet<String>,
    /// What its `count` or `for_each` refers to.
    pub repeated_over: BTreeSet<String>,
    pub lifecycle: Lifecycle,
    pub call: Option<Call>,
    /// Nothing within a downloaded module.
    pub location: Option<Location>,
}

#[derive(Clone, PartialEq)]
pub struct Call {
    pub source: String,
    pub version: String,
    /// Its blocks are in the outline. Otherwise each of its instances counts as one object.
    pub is_loaded: bool,
}

impl Call {
    pub fn is_downloaded(&self) -> bool {
        !is_local_source(&self.source)
    }

    /// Without the `?ref=` that picks a revision.
    pub fn unpinned_source(&self) -> &str {
        self.source.split('?').next().unwrap_or_default()
    }
}

/// A `moved` block. It applies in every instance of its module.
#[derive(Clone)]
pub struct Statement {
    /// Without keys.
    pub module: Vec<Step>,
    pub written: Move,
    pub location: Option<Location>,
}

impl Outline {
    pub fn of(configuration: &Configuration) -> Result<Self, Failure> {
        if size(&configuration.root, &mut HashMap::default()) > MAX_BLOCKS {
            let cause = format!(
                "its modules hold more than {MAX_BLOCKS} blocks in all, which is guard's limit"
            );
            return Err(Failure::of(shown(&configuration.root.module.folder), cause));
        }
        let locked =
            detect::locked_versions(&*configuration.files, &configuration.root.module.folder)
                .into_iter();
        let is_other = |(name, major): &(String, String)| {
            forcing::version(name).is_some_and(|newest| forcing::major(newest) != major)
        };
        let majors = locked.map(|(name, version)| (name, forcing::major(&version).to_owned()));
        let other_majors = majors.filter(is_other).collect();
        let mut outline = Self { dialect: configuration.dialect, other_majors, ..Self::default() };
        configuration.walk().for_each(|(path, node)| outline.add(&path, node));
        Ok(outline)
    }

    fn add(&mut self, path: &[Step], node: &Node) {
        let module = &*node.module;
        let locate = |span: Span| {
            module.file(span).filter(|_| !node.is_downloaded).map(|file| file.location(span))
        };
        for definition in module.definitions.iter().filter(|definition| is_judged(definition)) {
            let step = Step { block: definition.address.as_str().into(), key: Key::None };
            let code =
                Code { location: locate(definition.header), ..Code::of(definition, module, node) };
            self.blocks.extend(Address::new(path, &[step]).map(|address| (address, code)));
        }
        self.moves.extend(module.moved.iter().map(|moved| Statement {
            module: path.to_vec(),
            written: moved.addresses.clone(),
            location: locate(moved.span),
        }));
        let removed = module.removed.iter();
        self.removed.extend(removed.filter_map(|block| {
            Some((Address::new(path, block.from.without_keys().steps())?, block.destroys))
        }));
    }

    pub fn code(&self, address: &Address) -> Option<&Code> {
        self.blocks.get(&address.without_keys())
    }

    pub fn repeat(&self, address: &Address) -> Option<Repeat> {
        self.code(address).map(|code| code.repeat)
    }

    /// The first step of the address that no input could declare: its block is missing, or takes
    /// another kind of key.
    pub fn first_misfit(&self, address: &Address) -> Option<Address> {
        for prefix in address.prefixes() {
            let Some(code) = self.code(&prefix) else { return Some(prefix) };
            let kind = match prefix.key() {
                Key::None => Repeat::Single,
                Key::Index(_) => Repeat::Count,
                Key::Name(_) | Key::Unknown => Repeat::ForEach,
            };
            if code.repeat != kind {
                return Some(prefix);
            }
            if code.call.as_ref().is_some_and(|call| !call.is_loaded) {
                break;
            }
        }
        None
    }

    /// Whether a `removed` block names the address, and if so, whether it destroys.
    pub fn removal(&self, address: &Address) -> Option<bool> {
        let block = (!self.removed.is_empty()).then(|| address.without_keys())?;
        block.prefixes().find_map(|prefix| self.removed.get(&prefix).copied())
    }

    /// The nearest block at or around the address that is the user's own.
    pub fn location(&self, address: &Address) -> Option<&Location> {
        address.prefixes().rev().find_map(|prefix| self.code(&prefix)?.location.as_ref())
    }

    /// Leaves out what is inside a call, so that it can be held against one that is not on disk.
    pub fn close(&mut self, call: &Address) {
        let is_inside = |steps: &[Step]| steps.starts_with(call.steps());
        self.blocks.retain(|address, _| !is_inside(address.module()));
        self.moves.retain(|statement| !is_inside(&statement.module));
        if let Some(call) = self.blocks.get_mut(call).and_then(|code| code.call.as_mut()) {
            call.is_loaded = false;
        }
    }
}

/// Counts each module once, so that a refusal needs no memory.
fn size(node: &Node, known: &mut HashMap<*const Node, usize>) -> usize {
    if let Some(&size) = known.get(&std::ptr::from_ref(node)) {
        return size;
    }
    let own = node.module.definitions.iter().filter(|definition| is_judged(definition)).count();
    let callees = node.calls.values().filter_map(Callee::node);
    let total = callees.fold(own, |total, callee| total.saturating_add(size(callee, known)));
    known.insert(node, total);
    total
}

/// Guards have rules of their own.
fn is_judged(definition: &Definition) -> bool {
    definition.holds_objects() && !definition.address.starts_with("guard_")
}

impl Code {
    fn of(definition: &Definition, module: &Module, node: &Node) -> Self {
        let body = &definition.body;
        let (count, for_each) = (body.get("count"), body.get("for_each"));
        let nested =
            body.blocks.iter().map(|block| match (&*block.keyword.text, block.labels.first()) {
                ("dynamic", Some(label)) => label,
                _ => &block.keyword,
            });
        let names = body.attributes.iter().map(|attribute| &attribute.name).chain(nested);
        let references = load::references(body).into_iter().map(|reference| reference.address);
        let source = node.sources.get(definition.name());
        Self {
            repeat: match (count, for_each) {
                (_, Some(_)) => Repeat::ForEach,
                (Some(_), None) => Repeat::Count,
                (None, None) => Repeat::Single,
            },
            arguments: names
                .map(|name| name.text.to_string())
                .filter(|name| !Kind::Resource.meta_arguments().contains(&name.as_str()))
                .collect(),
            parents: references
                .filter(|address| module.definition(address).is_some_and(is_judged))
                .collect(),
            repeated_over: (count.or(for_each).into_iter().flat_map(load::references_in))
                .map(|reference| reference.address)
                .collect(),
            lifecycle: Lifecycle::of(definition),
            call: (definition.kind == Kind::Module).then(|| Call {
                source: source.and_then(|source| source.address.clone()).unwrap_or_default(),
                version: source.and_then(|source| source.version.clone()).unwrap_or_default(),
                is_loaded: matches!(node.calls.get(definition.name()), Some(Callee::Loaded(_))),
            }),
            location: None,
        }
    }
}
