//! The `allow_destroy` line that a finding of `guard_instances` offers.

use std::collections::{HashMap, HashSet};

use crate::analysis::remembered::by_id::Remembered;
use crate::base::address::{Key, Quoted};

/// More entries than this would not fit a screen.
const LONGEST_LINE_TO_PASTE: usize = 24;
const LINE_WIDTH: usize = 72;

/// Where an approval is written. The provider block speaks for every guard, so it takes no keys.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Guard,
    Provider,
}

/// Every entry that approves the object, the most readable first.
pub fn handles(object: &Remembered, place: Place) -> impl Iterator<Item = &str> {
    let key = match &object.key {
        Key::Name(key) if place == Place::Guard => Some(&**key),
        _ => None,
    };
    [object.name.as_deref(), key, Some(&object.id)].into_iter().flatten()
}

/// For each object of `lost`, an entry that approves no other of `all`, where there is one.
pub fn entries_for<'a>(lost: &[&'a Remembered], all: &[Remembered], place: Place) -> Vec<&'a str> {
    let mut owners: HashMap<&str, HashSet<&Key>> = HashMap::new();
    for object in all {
        for handle in handles(object, place) {
            owners.entry(handle).or_default().insert(&object.key);
        }
    }
    let entry = |object: &&'a Remembered| {
        handles(object, place).find(|handle| owners[handle].len() == 1).unwrap_or(&object.id)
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
