//! The whole values of a predicted change, as a plan would have them.

use std::collections::{BTreeMap, BTreeSet};

use super::inventory::Side;
use crate::base::address::Address;
use crate::base::value::Value;
use crate::change::attributes::{Attributes, Sides};
use crate::change::model::{Action, Change};
use crate::lang::load::Lifecycle;

/// `carried` leads from each object's new address to its old one.
pub fn of(
    change: &Change,
    [old, new]: [Side<'_>; 2],
    carried: &BTreeMap<Address, &Address>,
) -> Option<Attributes> {
    let stored = carried.get(&change.address).filter(|_| change.is_stored());
    let before = stored.and_then(|stored| old.inventory.values.get(*stored));
    let after = new.inventory.values.get(&change.address);
    before.or(after)?;
    let [before, mut after] = [before, after].map(|side| side.cloned().unwrap_or_default());
    use_stored_addresses(&mut after, carried);
    if let (Action::NoOp | Action::Update, Some(code)) =
        (change.action, new.outline.code(&change.address))
        && !code.lifecycle.ignored.is_empty()
    {
        after = with_ignored_changes(&before, &after, &[], &code.lifecycle);
    }
    Some(Attributes::Predicted(Box::new(Sides { before, after })))
}

/// What comes from a new object is unknown until apply.
fn use_stored_addresses(value: &mut Value, carried: &BTreeMap<Address, &Address>) {
    match value {
        Value::Sensitive(inner) => use_stored_addresses(inner, carried),
        Value::Symbol { objects, .. } => {
            match objects.iter().map(|object| carried.get(object).copied().cloned()).collect() {
                Some(stored) => *objects = stored,
                None => *value = Value::Unknown,
            }
        }
        _ => (value.children_mut().into_iter())
            .for_each(|(_, child)| use_stored_addresses(child, carried)),
    }
}

/// `after`, with the old value wherever `ignore_changes` keeps it.
fn with_ignored_changes(
    before: &Value,
    after: &Value,
    path: &[&str],
    lifecycle: &Lifecycle,
) -> Value {
    if lifecycle.ignores(path.iter().copied()) {
        return before.clone();
    }
    let merged = match (before.unmarked(), after.unmarked()) {
        (Value::Object(old), Value::Object(new)) => {
            let keys: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
            Value::object(keys.into_iter().map(|key| {
                let path = [path, &[key]].concat();
                (
                    key.clone(),
                    with_ignored_changes(before.get(key), after.get(key), &path, lifecycle),
                )
            }))
        }
        (Value::List(old), Value::List(new)) => {
            let both = old.iter().zip(new);
            let kept = both.map(|(old, new)| with_ignored_changes(old, new, path, lifecycle));
            Value::List(kept.chain(new.iter().skip(old.len()).cloned()).collect())
        }
        _ => return after.clone(),
    };
    merged.sensitive_if(after.is_sensitive())
}
