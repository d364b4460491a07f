//! `allow_destroy`: what it covers, and the line to paste.

use std::collections::{HashMap, HashSet};

use super::Address;
use super::by_id::Remembered;
use crate::base::address::{Key, Quoted, Step};
use crate::judge::options::{Approver, Candidate, Leave};

/// More entries than this would not fit a screen.
const LONGEST_LINE_TO_PASTE: usize = 24;
const LINE_WIDTH: usize = 72;

/// Where an approval is written. The provider block speaks for every guard, so it takes no keys.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Guard,
    Provider,
}

/// For each object, whether it is approved. `is_lost` is false for one that is only relabelled.
pub fn cover(
    block: &Address,
    objects: &[(&Remembered, bool)],
    approver: &dyn Approver,
) -> Vec<bool> {
    // An address here starts in the guard's own module, which no entry may take for the root. The
    // unknown key sees to that.
    let address = |object: &Remembered| {
        let own = Step { block: block.last_block().into(), key: object.key.clone() };
        Address::new(&[Step { block: "module.this".into(), key: Key::Unknown }], &[own])
    };
    let addresses = Vec::from_iter(objects.iter().filter_map(|(object, _)| address(object)));
    let candidates =
        objects.iter().zip(&addresses).map(|(&(object, is_lost), address)| Candidate {
            address,
            stored: address,
            names: handles(object, Scope::Provider).collect(),
            is_lost,
        });
    approver
        .leave(&Vec::from_iter(candidates))
        .into_iter()
        .map(|leave| leave != Leave::None)
        .collect()
}

/// Every entry that approves the object, the most readable first.
pub fn handles(object: &Remembered, scope: Scope) -> impl Iterator<Item = &str> {
    let key = match &object.key {
        Key::Name(key) if scope == Scope::Guard => Some(&**key),
        _ => None,
    };
    [object.name.as_deref(), key, Some(&object.id)].into_iter().flatten()
}

/// For each object of `lost`, an entry that approves no other of `all`, where there is one.
pub fn entries_for<'a>(lost: &[&'a Remembered], all: &[Remembered], scope: Scope) -> Vec<&'a str> {
    let mut owners: HashMap<&str, HashSet<&Key>> = HashMap::new();
    for object in all {
        for handle in handles(object, scope) {
            owners.entry(handle).or_default().insert(&object.key);
        }
    }
    let entry = |object: &&'a Remembered| {
        handles(object, scope).find(|handle| owners[handle].len() == 1).unwrap_or(&object.id)
    };
    lost.iter().map(entry).collect()
}

/// The whole argument, or nothing if it would be too long to print.
pub fn line_to_paste(entries: &[&str]) -> Option<String> {
    if entries.len() > LONGEST_LINE_TO_PASTE {
        return None;
    }
    let literals: Vec<String> = entries.iter().map(|entry| Quoted(entry).to_string()).collect();
    let one_line = format!("allow_destroy = [{}]", literals.join(", "));
    if one_line.len() <= LINE_WIDTH || literals.len() == 1 {
        return Some(one_line);
    }
    let lines: String = literals.iter().map(|literal| format!("  {literal},\n")).collect();
    Some(format!("allow_destroy = [\n{lines}]"))
}
