//! Under `create_before_destroy`, the old and the new object exist at once, and need two names.

use std::collections::HashSet;

use super::on_code::Offence;
use crate::analysis::positions::{Flow, Traced, code, type_of};
use crate::finding::Finding;
use crate::finding::rule::Rule;
use crate::knowledge::forcing::{self, Effect};
use crate::knowledge::naming::{self, Role};
use crate::lang::load::{Kind, Lifecycle};
use crate::lang::syntax::{Attribute, ExprKind};

pub const RULE: Rule = Rule {
    name: "fixed_name",
    summary: "A replacement under create_before_destroy would keep its name",
    advice: "Let the name change with each replacement, or take create_before_destroy off.",
};

pub fn find<'a>(flow: &Flow<'a>) -> Vec<Offence<'a>> {
    flow.objects().filter_map(|block| hit(flow, block)).collect()
}

fn hit<'a>(flow: &Flow<'a>, block: &Traced<'a>) -> Option<Offence<'a>> {
    let (definition, name) = (block.definition, block.seen.fixed_name?);
    let mut lifecycles = definition.body.blocks_named("lifecycle");
    let flag = lifecycles.find_map(|block| block.body.get("create_before_destroy"))?.bare();
    let ty = type_of(definition);
    let table = forcing::of(ty)?;
    let forces = |path: &str| {
        table.forcing().any(|argument| argument.path == path && argument.change == Effect::Always)
    };
    let (value, prefix) = (definition.get(name)?.bare(), format!("{name}_prefix"));
    // A name that can be edited in place is seldom unique. With a prefix too, the caller chooses.
    if !matches!(flag.kind, ExprKind::Bool(true)) || !forces(name) || definition.sets(&prefix) {
        return None;
    }
    let (in_name, lifecycle): (HashSet<_>, _) =
        (code::addresses(value).collect(), Lifecycle::of(definition));
    // Another resource is most often the parent, within which the name is unique.
    let is_apart = |address: &String| {
        !in_name.contains(address)
            && flow.module.definition(address).is_none_or(|other| other.kind != Kind::Resource)
    };
    let replaces_alone = |argument: &&Attribute| {
        let (key, reads) = (&argument.name.text, Vec::from_iter(code::addresses(&argument.value)));
        forces(key)
            && naming::role(ty, &[key]) < Role::Scope
            && !naming::qualifies_name(ty, key)
            && !lifecycle.ignored.iter().any(|path| path.first().is_none_or(|first| first == key))
            && (reads.is_empty() || reads.iter().any(is_apart))
    };
    let cause = definition
        .body
        .attributes
        .iter()
        .find(replaces_alone)
        .map(|argument| format!("A change to {}", argument.name.text));
    let cause =
        cause.or_else(|| lifecycle.triggers.first().map(|_| "replace_triggered_by".to_owned()))?;
    let other_name = if forces(&prefix) {
        format!("Use {prefix}")
    } else {
        format!("Make the {name} change with it")
    };
    let finding = Finding::warning(RULE, format!("{} has a fixed {name} under create_before_destroy", definition.address))
        .text(format!("{cause} replaces it, and the new object gets the {name} that the old one still has. The create fails, or it writes over the old one and the destroy that follows removes both."))
        .remedy(format!("{other_name}, which replaces the object once, or take create_before_destroy off."));
    Some(Offence { definition, spans: vec![value.span, flag.span], finding })
}
