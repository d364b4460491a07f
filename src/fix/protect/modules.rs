//! The modules of a configuration, each once, and what their blocks evaluate to for every caller.

use std::collections::{HashMap, HashSet};
use std::ptr;
use std::sync::Arc;

use crate::base::address::Address;
use crate::lang::eval::{Doubts, Expanded, Expansion, Value};
use crate::lang::load::{Callee, Configuration, Definition, Kind, Module, Node, references_in};
use crate::lang::syntax::{self, Expr};

pub struct Evaluations<'a> {
    evaluations: HashMap<*const Definition, Vec<&'a Expanded<'a>>>,
    doubts: [&'a Doubts; 2],
}

pub struct Place<'a> {
    pub node: &'a Node,
    /// One way to it, such as `module.a.module.b.`.
    prefix: String,
}

impl Place<'_> {
    pub fn is_top(&self) -> bool {
        self.prefix.is_empty()
    }
}

impl<'a> Evaluations<'a> {
    pub fn new(at_hand: &'a Expansion<'a>, symbolic: &'a Expansion<'a>) -> Self {
        let mut evaluations: HashMap<_, Vec<_>> = HashMap::new();
        for block in at_hand.blocks.iter().chain(&symbolic.blocks) {
            evaluations.entry(ptr::from_ref(block.definition)).or_default().push(block);
        }
        Self { evaluations, doubts: [&at_hand.doubts, &symbolic.doubts] }
    }

    /// Whether a value of one of these evaluations may be a secret that the code does not mark.
    pub fn doubts(&self, value: &Value) -> bool {
        self.doubts.iter().any(|doubts| doubts.touch(value))
    }

    /// For each caller, with the values at hand and with any values.
    pub fn evaluations(&self, block: &Definition) -> &[&'a Expanded<'a>] {
        self.evaluations.get(&ptr::from_ref(block)).map_or(&[], Vec::as_slice)
    }

    /// A block has an address even where its module is switched off.
    pub fn addresses(&self, place: &Place<'_>, block: &Definition) -> Vec<Address> {
        match self.evaluations(block) {
            [] => format!("{}{}", place.prefix, block.address).parse().into_iter().collect(),
            all => all.iter().map(|evaluated| evaluated.address.clone()).collect(),
        }
    }
}

/// The top module comes first.
pub fn places(configuration: &Configuration) -> Vec<Place<'_>> {
    let mut pending = vec![Place { node: &configuration.root, prefix: String::new() }];
    let (mut places, mut entered, mut listed) = (Vec::new(), HashSet::new(), HashSet::new());
    while let Some(place) = pending.pop() {
        for (name, callee) in place.node.calls.iter().rev() {
            if let Callee::Loaded(node) = callee
                && entered.insert(Arc::as_ptr(node))
            {
                pending.push(Place { node, prefix: format!("{}module.{name}.", place.prefix) });
            }
        }
        if listed.insert(Arc::as_ptr(&place.node.module)) {
            places.push(place);
        }
    }
    places
}

pub fn type_of(block: &Definition) -> &str {
    block.labels.first().map_or("", |label| &label.text)
}

pub fn is_guard(block: &Definition) -> bool {
    type_of(block).starts_with("guard_")
}

pub fn guards<'a>(module: &'a Module, ty: &'a str) -> impl Iterator<Item = &'a Definition> {
    module.all(Kind::Resource).filter(move |block| type_of(block) == ty)
}

/// The `mode` of a guard or of the provider, if it lets every plan pass.
pub fn loose_mode(block: &Definition) -> Option<&str> {
    block.get("mode")?.as_str().filter(|mode| ["warn", "silent"].contains(mode))
}

/// Whether all that the code refers to is there, down to the outputs of modules.
pub fn is_declared(node: &Node, code: &Expr) -> bool {
    references_in(code).iter().all(|reference| {
        let is_built_in = ["path.", "terraform.", "tofu.", "count.", "each."]
            .iter()
            .any(|start| reference.address.starts_with(start));
        let callee =
            reference.address.strip_prefix("module.").and_then(|name| node.calls.get(name)?.node());
        let has_output = match (callee, reference.rest.first().map(|step| &step.kind)) {
            (Some(callee), Some(syntax::StepKind::Attribute(name))) => {
                callee.module.definition(&format!("output.{name}")).is_some()
            }
            _ => true,
        };
        is_built_in || (node.module.definition(&reference.address).is_some() && has_output)
    })
}
