//! What each argument, local value and output is made from. A plan tells a part of it, and the code all.

use foldhash::{HashMap, HashSet};

use super::model::Block;
use super::texts::SEPARATOR;
use crate::base::failure::Location;
use crate::lang::eval::functions::is_unstable;
use crate::lang::load::{
    Configuration, Definition, Kind, Module, Reference, references, references_in,
};
use crate::lang::syntax::{self, Body, Expr, ExprKind, StepKind};

const MOST_MODULES: usize = 20_000;

/// By addresses without keys, such as `module.a.local.x`, `module.a.output.y` or `module.a.t.z`.
#[derive(Default)]
pub struct Wiring(pub HashMap<String, Wired>);

#[derive(Default)]
pub struct Wired {
    /// From the path of a value to one thing that it is made from. That of a local value or an output
    /// starts with `value`.
    pub links: Vec<(String, Source)>,
    /// What `depends_on` names, in the same module.
    pub waits_for: Vec<String>,
    /// The same for `replace_triggered_by`. Only the code has this, `dynamic` blocks and a place.
    pub triggers: Option<Vec<String>>,
    pub depends_on_at: Option<Location>,
}

#[derive(Clone, PartialEq)]
pub enum Source {
    /// With the attributes that are read from it.
    Reference(String, Vec<String>),
    Function(String),
    Constant,
}

impl Source {
    pub fn parse(reference: &str) -> Option<Self> {
        Some(Self::of(references_in(&syntax::parse_expression(reference).ok()?).first()?))
    }

    fn of(Reference { address, rest, .. }: &Reference<'_>) -> Self {
        let has_instances =
            !["var.", "local.", "each."].iter().any(|start| address.starts_with(start));
        let name = |step: &syntax::Step| match &step.kind {
            StepKind::Attribute(name) => Some(name.to_string()),
            StepKind::Index(key) if !has_instances => key.as_str().map(str::to_owned),
            _ => None,
        };
        let key =
            usize::from(has_instances && rest.first().is_some_and(|step| name(step).is_none()));
        Self::Reference(address.clone(), rest[key..].iter().map_while(name).collect())
    }
}

impl Wiring {
    pub fn of(configuration: &Configuration) -> Self {
        let mut wiring = Self::default();
        for (path, node) in configuration.walk().take(MOST_MODULES) {
            let prefix = String::from_iter(path.iter().flat_map(|call| [&*call.block, "."]));
            let wired = node.module.definitions.iter().filter(|block| {
                block.holds_objects()
                    || matches!(block.kind, Kind::Data | Kind::Local | Kind::Output)
            });
            wiring.0.extend(wired.map(|block| {
                (format!("{prefix}{}", block.address), Wired::of(block, &node.module))
            }));
        }
        wiring
    }
}

/// Makes the graph of resources and calls, from each one's module prefix, its address there, and what
/// it refers to. It drops the `parents` that are no such block, and fills in `children`.
pub fn link_blocks(all: Vec<(String, String, Block)>) -> HashMap<String, Block> {
    let (mut blocks, mut references) = (HashMap::default(), Vec::new());
    for (prefix, name, mut block) in all {
        let key = format!("{prefix}{name}");
        references.push((prefix, name, std::mem::take(&mut block.parents)));
        blocks.insert(key, block);
    }
    for (prefix, name, mut parents) in references {
        parents.sort_unstable();
        parents.dedup();
        parents.retain(|parent| {
            let parent = blocks.get_mut(&format!("{prefix}{parent}"));
            parent.map(|parent| parent.children.push(name.as_str().into())).is_some()
        });
        blocks.entry(prefix + &name).and_modify(|block| block.parents = parents);
    }
    blocks
}

impl Wired {
    fn of(block: &Definition, module: &Module) -> Self {
        let all = references(&block.body);
        let mut reader = Reader { all: &all, links: Vec::new() };
        reader.body(&block.body, "");
        let addresses = |list: Option<&Expr>| {
            Vec::from_iter(
                list.into_iter()
                    .flat_map(|list| within(&all, list))
                    .map(|reference| reference.address.clone()),
            )
        };
        let triggers = block
            .body
            .blocks_named("lifecycle")
            .find_map(|rules| rules.body.get("replace_triggered_by"));
        Self {
            links: reader.links,
            waits_for: addresses(block.get("depends_on")),
            triggers: Some(addresses(triggers)),
            depends_on_at: block
                .get("depends_on")
                .and_then(|list| Some(module.file(list.span)?.location(list.span))),
        }
    }
}

/// `all` is in the order of the code.
fn within<'r, 'a>(
    all: &'r [Reference<'a>],
    code: &Expr,
) -> impl Iterator<Item = &'r Reference<'a>> {
    let span = code.span;
    let start = all.partition_point(|reference| {
        (reference.span.file, reference.span.range().start) < (span.file, span.range().start)
    });
    all[start..].iter().take_while(move |reference| span.contains(reference.span))
}

struct Reader<'r, 'a> {
    all: &'r [Reference<'a>],
    links: Vec<(String, Source)>,
}

impl Reader<'_, '_> {
    fn body(&mut self, body: &Body, outer: &str) {
        for attribute in
            body.attributes.iter().filter(|attribute| attribute.name.text != "depends_on")
        {
            self.value(&attribute.value, format!("{outer}{}", attribute.name.text));
        }
        for block in &body.blocks {
            match block.labels.first().filter(|_| block.keyword.text == "dynamic") {
                Some(name) => {
                    block.body.get("for_each").into_iter().for_each(|collection| {
                        self.whole(collection, &format!("{outer}{}", name.text))
                    });
                    block.body.blocks_named("content").for_each(|content| {
                        self.body(&content.body, &format!("{outer}{}{SEPARATOR}", name.text))
                    });
                }
                None if ["lifecycle", "provisioner", "connection"]
                    .contains(&block.keyword.text.as_str()) => {}
                None => {
                    self.body(&block.body, &format!("{outer}{}{SEPARATOR}", block.keyword.text))
                }
            }
        }
    }

    fn value(&mut self, code: &Expr, path: String) {
        match &code.bare().kind {
            ExprKind::Object(entries)
                if !entries.is_empty() && entries.iter().all(|(key, _)| key.as_str().is_some()) =>
            {
                entries.iter().for_each(|(key, value)| {
                    self.value(
                        value,
                        format!("{path}{SEPARATOR}{}", key.as_str().unwrap_or_default()),
                    )
                });
            }
            _ => self.whole(code, &path),
        }
    }

    fn whole(&mut self, code: &Expr, path: &str) {
        let (mut functions, mut pending) = (HashSet::default(), vec![code]);
        while let Some(code) = pending.pop() {
            pending.extend(code.children());
            if let ExprKind::Call(call) = &code.kind {
                functions.extend(is_unstable(&call.name.text).then(|| call.name.text.to_string()));
            }
        }
        let mut sources = Vec::from_iter(
            within(self.all, code)
                .map(Source::of)
                .chain(functions.into_iter().min().map(Source::Function)),
        );
        sources.extend(sources.is_empty().then_some(Source::Constant));
        self.links.extend(sources.into_iter().map(|source| (path.to_owned(), source)));
    }
}
