//! What the arguments that force a replacement rest on, in the objects that hold data.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::request::Scope;
use crate::base::address::{Address, Key};
use crate::change::code::pins::values_at;
use crate::knowledge::forcing;
use crate::knowledge::naming::{self, Role};
use crate::lang::eval::{Expanded, Expansion, Origin, Symbol, Value};
use crate::lang::load::{Kind, Lifecycle};

/// Also through the objects that those arguments use, and through `replace_triggered_by`. What may
/// be a secret is left out.
pub fn variables(expansion: &Expansion<'_>, scope: &Scope) -> BTreeSet<Origin> {
    let by_address: HashMap<&Address, &Expanded<'_>> =
        resources(expansion).map(|block| (&block.address, block)).collect();
    let mut pending = Vec::from_iter(
        resources(expansion)
            .filter(|block| scope.holds(&block.address))
            .map(|block| (block, false)),
    );
    let (mut origins, mut seen) = (BTreeSet::new(), HashSet::default());
    while let Some((block, is_a_trigger)) = pending.pop() {
        if !seen.insert((&block.address, is_a_trigger)) {
            continue;
        }
        let mut values = forcing_values(block);
        let all = block
            .instances
            .iter()
            .flat_map(|instance| instance.arguments.iter())
            .filter(|_| is_a_trigger);
        values.extend(all.map(|(name, value)| (&**name, value)));
        let is_public = |path: &str| {
            naming::role(block.address.resource_type(), &Vec::from_iter(path.split('.')))
                != Role::Content
        };
        for symbol in values
            .into_iter()
            .filter(|(path, _)| is_public(path))
            .flat_map(|(_, value)| symbols(value))
        {
            origins.extend(
                symbol
                    .origins
                    .iter()
                    .filter(|origin| matches!(origin, Origin::Variable(path) if is_public(path)))
                    .cloned(),
            );
            pending.extend(
                symbol.instances.iter().filter_map(|object| {
                    Some((*by_address.get(&object.with_key(Key::None))?, false))
                }),
            );
        }
        let triggers = Lifecycle::of(block.definition)
            .triggers
            .into_iter()
            .filter_map(|trigger| trigger.resource.parse::<Address>().ok());
        let triggers = triggers.filter_map(|target| {
            Address::new(block.address.module(), target.without_keys().steps())
        });
        pending.extend(triggers.filter_map(|target| Some((*by_address.get(&target)?, true))));
    }
    origins
}

/// Each block that every apply replaces, with the reason.
pub fn unstable(expansion: &Expansion<'_>, scope: &Scope) -> Vec<(Address, String)> {
    let reason = |(path, value): (&str, &Value)| {
        symbols(value).into_iter().flat_map(|symbol| &symbol.origins).find_map(
            |origin| match origin {
                Origin::Unstable(function) => Some(format!("{path} comes from {function}()")),
                _ => None,
            },
        )
    };
    let blocks = resources(expansion).filter(|block| scope.holds(&block.address));
    blocks
        .filter_map(|block| {
            Some((block.address.clone(), forcing_values(block).into_iter().find_map(reason)?))
        })
        .collect()
}

fn resources<'e>(expansion: &'e Expansion<'_>) -> impl Iterator<Item = &'e Expanded<'e>> {
    expansion.blocks.iter().filter(|block| block.definition.kind == Kind::Resource)
}

fn forcing_values<'e>(block: &'e Expanded<'_>) -> Vec<(&'e str, &'e Value)> {
    let lifecycle = Lifecycle::of(block.definition);
    let arguments =
        forcing::of(block.address.resource_type()).into_iter().flat_map(|table| table.forcing());
    let mut found = Vec::new();
    for argument in arguments.filter(|argument| !lifecycle.ignores(argument.path.split('.'))) {
        let values = block
            .instances
            .iter()
            .flat_map(|instance| values_at(&instance.arguments, argument.path));
        found.extend(
            values
                .filter(|value| !argument.is_block() || value.as_symbol().is_some())
                .map(|value| (argument.path, value)),
        );
    }
    found
}

fn symbols(value: &Value) -> Vec<&Symbol> {
    match value.sensitive {
        true => Vec::new(),
        false => value.as_symbol().into_iter().chain(value.children().flat_map(symbols)).collect(),
    }
}
