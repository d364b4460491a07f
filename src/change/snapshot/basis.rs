//! Which unknowns decide the keys and the names of each block.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::address::Address;
use crate::change::code::leaves;
use crate::knowledge::naming::{self, Role};
use crate::lang::eval::{
    self, Constraint, Expanded, Expansion, Fields, Origin, Repeat, Symbol, Type, Value,
};
use crate::lang::load::{Configuration, Kind};

#[derive(Default)]
pub struct Basis {
    pub keys: BTreeSet<Origin>,
    pub names: BTreeSet<Origin>,
}

/// By the block's address without keys. Blocks that rest on nothing unknown are left out, and so
/// is all that is sensitive.
pub fn of(configuration: &Configuration, expansion: &Expansion<'_>) -> BTreeMap<Address, Basis> {
    let variable = |origin: &Origin| {
        configuration.root.module.definition(&format!("var.{}", origin.variable()?))
    };
    let is_secret = |origin: &Origin| {
        let flags = variable(origin)
            .into_iter()
            .flat_map(|variable| ["sensitive", "ephemeral"].map(|flag| variable.get(flag)));
        flags
            .flatten()
            .any(|flag| eval::constant(flag).is_ok_and(|flag| flag.as_bool() != Some(false)))
    };
    let is_scalar = |origin: &Origin| {
        let declared =
            variable(origin).and_then(|variable| match Constraint::of(variable).ok()?.ty {
                Type::Dynamic => Some(eval::constant(variable.get("default")?).ok()?.ty()),
                ty => Some(ty),
            });
        let Origin::Variable(path) = origin else { return false };
        declared.and_then(|ty| ty.at(path.split('.').skip(1))).is_some_and(|ty| ty.is_primitive())
    };
    let mut all: BTreeMap<Address, Basis> = BTreeMap::new();
    for block in expansion.blocks.iter().filter(|block| block.definition.holds_objects()) {
        if block.address.is_guard() {
            continue;
        }
        let keys = block.unknown_keys.iter().flat_map(|symbol| &symbol.origins);
        let keys: Vec<&Origin> = keys.filter(|origin| !is_secret(origin)).collect();
        let names = name_origins(block, is_scalar);
        if !(keys.is_empty() && names.is_empty()) {
            let basis = all.entry(block.address.without_keys()).or_default();
            basis.keys.extend(keys.into_iter().cloned());
            basis.names.extend(names.into_iter().cloned());
        }
    }
    all
}

/// Where no argument is a name, whatever tells the instances apart stands for one. A single text or
/// number, such as a prefix, is the same for all of them.
fn name_origins<'a>(
    block: &'a Expanded<'_>,
    is_scalar: impl Fn(&Origin) -> bool,
) -> BTreeSet<&'a Origin> {
    let mut found = Found { ty: block.address.resource_type(), ..Found::default() };
    for instance in block.instances.iter().filter(|_| block.definition.kind == Kind::Resource) {
        found.visit_fields(&instance.arguments, &mut Vec::new());
    }
    let origins = |symbols: Vec<&'a Symbol>| symbols.into_iter().flat_map(|symbol| &symbol.origins);
    if found.has_name || block.repeat == Repeat::Single {
        return origins(found.names).collect();
    }
    // With unknown keys, what differs between instances is made from the index or the element.
    let element = block.unknown_keys.as_ref().map(|symbol| &symbol.origins);
    let varying = found.others.into_values().filter(|symbols| {
        symbols.windows(2).any(|pair| pair[0].identity != pair[1].identity)
            || element
                .is_some_and(|keys| symbols.iter().any(|symbol| !symbol.origins.is_disjoint(keys)))
    });
    varying
        .flat_map(origins)
        .filter(|origin| matches!(origin, Origin::Variable(_)) && !is_scalar(origin))
        .collect()
}

#[derive(Default)]
struct Found<'a> {
    ty: &'a str,
    has_name: bool,
    seen: BTreeSet<*const ()>,
    names: Vec<&'a Symbol>,
    others: BTreeMap<Vec<&'a str>, Vec<&'a Symbol>>,
}

impl<'a> Found<'a> {
    fn visit_fields(&mut self, fields: &'a Fields, path: &mut Vec<&'a str>) {
        for (name, value) in fields {
            path.push(name);
            self.visit(value, path);
            path.pop();
        }
    }

    fn visit(&mut self, value: &'a Value, path: &mut Vec<&'a str>) {
        if value.sensitive || value.is_null() {
            return;
        }
        // All instances may share a large collection, which then tells none of them apart.
        if leaves::place_if_large(value).is_some_and(|place| !self.seen.insert(place)) {
            return;
        }
        let inner = value.fields().or_else(|| value.as_symbol()?.likely.as_deref());
        if let Some(fields) = inner {
            return self.visit_fields(fields, path);
        }
        if let Some(elements) = value.elements() {
            return elements.iter().for_each(|element| self.visit(element, path));
        }
        match naming::role(self.ty, path) {
            Role::Name | Role::Label => {
                self.has_name = true;
                self.names.extend(value.as_symbol());
            }
            Role::Content | Role::Setting => {}
            _ => self.others.entry(path.clone()).or_default().extend(value.as_symbol()),
        }
    }
}
