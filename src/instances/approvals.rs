//! `allow_destroy`: what it covers, the line to paste, and the warning for a stale entry.

use std::collections::{HashMap, HashSet};

use super::comparison::Comparison;
use crate::address::{Key, Quoted};
use crate::identity::Remembered;
use crate::report::words::{by_number, listed_quoted};
use crate::report::{Finding, Rule, Severity};

/// More entries than this would not fit a screen.
const LONGEST_LINE_TO_PASTE: usize = 24;
const LINE_WIDTH: usize = 72;

/// Where an approval is written. The provider block speaks for every guard, so it takes no keys.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Guard,
    Provider,
}

pub struct Approvals<'a> {
    guard: HashSet<&'a str>,
    provider: HashSet<&'a str>,
}

impl<'a> Approvals<'a> {
    pub fn new(guard: &'a [String], provider: &'a [String]) -> Self {
        let set = |entries: &'a [String]| entries.iter().map(String::as_str).collect();
        Self { guard: set(guard), provider: set(provider) }
    }

    pub fn cover(&self, object: &Remembered) -> bool {
        handles(object, Scope::Guard).any(|it| self.guard.contains(it))
            || handles(object, Scope::Provider).any(|it| self.provider.contains(it))
    }
}

/// Every entry that approves the object, the most readable first.
fn handles(object: &Remembered, scope: Scope) -> impl Iterator<Item = &str> {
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
        handles(object, scope).find(|it| owners[it].len() == 1).unwrap_or(&object.id)
    };
    lost.iter().map(entry).collect()
}

/// The whole argument, or nothing if it would be too long to print.
pub fn line_to_paste(entries: &[&str]) -> Option<String> {
    if entries.len() > LONGEST_LINE_TO_PASTE {
        return None;
    }
    let literals: Vec<String> = entries.iter().map(|it| Quoted(it).to_string()).collect();
    let one_line = format!("allow_destroy = [{}]", literals.join(", "));
    if one_line.len() <= LINE_WIDTH || literals.len() == 1 {
        return Some(one_line);
    }
    let lines: String = literals.iter().map(|literal| format!("  {literal},\n")).collect();
    Some(format!("allow_destroy = [\n{lines}]"))
}

/// The guard's own entries, split into those that approve something in this plan and the rest.
pub fn by_use<'a>(comparison: &Comparison<'a>) -> (Vec<&'a str>, Vec<&'a str>) {
    let at_risk = comparison.cases.iter().filter(|it| it.approved && comparison.at_risk(it));
    let used: HashSet<&str> = at_risk.flat_map(|it| handles(it.object, Scope::Guard)).collect();
    comparison.planned.allow_destroy.iter().map(String::as_str).partition(|it| used.contains(it))
}

pub fn unused(comparison: &Comparison<'_>) -> Option<Finding> {
    let (_, unused) = by_use(comparison);
    if unused.is_empty() {
        return None;
    }
    let title =
        format!("An approval for {} approves nothing in this plan", comparison.planned.address);
    let looks_like_index = |entry: &&str| {
        entry.trim_end_matches(']').rsplit('[').next().is_some_and(|it| it.parse::<u16>().is_ok())
    };
    let finding = Finding::error(Rule::UnusedApproval, title)
        .identified_by(&unused)
        .with_severity(Severity::Warning)
        .text(format!(
            "This plan loses no object with the id, name or key {}. Once the loss has been \
             applied, take {} out of allow_destroy, or the next loss would be approved too.",
            listed_quoted(unused.iter().copied()),
            by_number(unused.len(), "that entry", "those entries"),
        ))
        .text_if(
            unused.iter().any(looks_like_index),
            "An index approves nothing, because it will mean another object after the next edit.",
        );
    Some(finding)
}
