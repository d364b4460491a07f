//! Makes `to` in each `import` block name the same instance under its new keys.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::code::ModuleCode;
use super::edits::Edited;
use super::prior_moves::callee;
use super::proof::Rekeying;
use super::text::index_of;
use crate::base::address::{self, Address, Key, Quoted};
use crate::lang::edit::splice::Edit;
use crate::lang::load::{Definition, Kind, Node};
use crate::lang::syntax::{self, Expr, ExprKind, Step, StepKind};

/// A module call or the resource in an address, and the step that gives its key.
type Part<'a> = (String, Option<&'a Step>);

pub fn follow<'a>(
    root: &'a Node,
    code: &ModuleCode<'a>,
    migrated: &HashSet<*const Definition>,
    rekeying: &Rekeying,
) -> Result<Vec<Edited<'a>>, String> {
    let mut edited = Vec::new();
    for import in code.module.all(Kind::Import) {
        let Some(to) = import.get("to") else { continue };
        let quoted = to.as_str().and_then(|text| syntax::parse_expression(text).ok());
        let (mut holder, mut path, mut edits) = (Some(root), Vec::new(), Vec::new());
        for (block, step) in parts(quoted.as_ref().unwrap_or(to)) {
            let definition = holder.and_then(|node| node.module.definition(&block));
            holder = holder.and_then(|node| callee(node, &block));
            path.push(address::Step { block: block.as_str().into(), key: key_of(step) });
            let Some((step, address)) = step.zip(Address::new(&path, &[])) else { continue };
            if definition.is_none_or(|found| !migrated.contains(&std::ptr::from_ref(found))) {
                continue;
            }
            let index = index_of(step).map(|index| code.text(index));
            let key = (rekeying.keys.get(&address).map(literal))
                .or_else(|| by_table(&address, index, rekeying))
                .filter(|_| quoted.is_none() && !code.is_json(to.span))
                .ok_or_else(|| {
                    format!("an import block names {address}, and guard cannot give it the new key (once it is applied, remove that block)")
                })?;
            edits.push(Edit { range: step.span.range(), text: format!("[{key}]") });
        }
        edited.extend((!edits.is_empty()).then(|| Edited::plain(import, edits)));
    }
    Ok(edited)
}

fn parts(to: &Expr) -> Vec<Part<'_>> {
    let ExprKind::Access(access) = &to.bare().kind else { return Vec::new() };
    let ExprKind::Variable(first) = &access.base.kind else { return Vec::new() };
    let mut prefix = Some(first.as_str()).filter(|first| *first != "resource");
    let mut parts: Vec<Part<'_>> = Vec::new();
    for step in &access.steps {
        match (&step.kind, prefix.take(), parts.last_mut()) {
            (StepKind::Attribute(name), Some(start), _) => {
                parts.push((format!("{start}.{name}"), None));
            }
            (StepKind::Attribute(name), None, _) => prefix = Some(name),
            (_, _, Some((_, key))) => *key = Some(step),
            _ => {}
        }
    }
    parts
}

fn key_of(step: Option<&Step>) -> Key {
    match step.map(|step| &step.kind) {
        None => Key::None,
        Some(StepKind::LegacyIndex(index)) => Key::Index(*index),
        Some(StepKind::Index(key)) => match &key.bare().kind {
            ExprKind::Number(digits) => digits.parse().map_or(Key::Unknown, Key::Index),
            ExprKind::String(name) => Key::Name(name.clone()),
            _ => Key::Unknown,
        },
        Some(_) => Key::Unknown,
    }
}

fn literal(key: &Key) -> String {
    match key {
        Key::Name(name) => Quoted(name).to_string(),
        Key::Index(index) => format!("\"{index}\""),
        Key::None | Key::Unknown => String::new(),
    }
}

/// Terraform lets `to` read nothing but `each`, so the keys are written out. Nothing if they differ
/// between the module instances that may be meant.
fn by_table(pattern: &Address, index: Option<&str>, rekeying: &Rekeying) -> Option<String> {
    let fits = |old: &Address| {
        let mut pairs = pattern.steps().iter().zip(old.steps());
        old.same_block(pattern)
            && pairs.all(|(wanted, step)| wanted.key == Key::Unknown || wanted.key == step.key)
    };
    let mut table = BTreeMap::new();
    for (old, new) in rekeying.keys.iter().filter(|(old, _)| fits(old)) {
        if *table.entry(old.key()).or_insert(new) != new {
            return None;
        }
    }
    if *pattern.key() != Key::Unknown {
        return table.into_values().next().map(literal);
    }
    let entries: Vec<String> =
        table.iter().map(|(old, new)| format!("{} = {}", literal(old), literal(new))).collect();
    index
        .filter(|_| !entries.is_empty())
        .map(|index| format!("{{ {} }}[{index}]", entries.join(", ")))
}
