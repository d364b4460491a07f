//! The objects with data that every apply replaces.

use super::Scope;
use crate::base::address::Address;
use crate::change::code::forcing_values::values_at;
use crate::knowledge::forcing;
use crate::lang::eval::{Expanded, Expansion, Origin, Symbol, Value};
use crate::lang::load::{Kind, Lifecycle};

/// Each block that every apply replaces, with the reason.
pub fn blocks(expansion: &Expansion<'_>, scope: &Scope) -> Vec<(Address, String)> {
    let reason = |(path, value): (&str, &Value)| {
        symbols(value).into_iter().flat_map(|symbol| &symbol.origins).find_map(
            |origin| match origin {
                Origin::Unstable(function) => Some(format!("{path} comes from {function}()")),
                _ => None,
            },
        )
    };
    let blocks = expansion
        .blocks
        .iter()
        .filter(|block| block.definition.kind == Kind::Resource && scope.holds(&block.address));
    blocks
        .filter_map(|block| {
            Some((block.address.clone(), forcing_values(block).into_iter().find_map(reason)?))
        })
        .collect()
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
