//! An object with data is no longer found, and the plan makes an empty one in its place.

use super::shared::scope::{Flagged, Scope};
use crate::analysis::matching::group;
use crate::base::value::Value;
use crate::base::words::{bare, by_number, count};
use crate::change::model::{Action, Change};
use crate::finding::Finding;
use crate::finding::rule::Rule;
use crate::knowledge::condition::Path;
use crate::knowledge::{facts, forcing};

pub const RULE: Rule = Rule {
    name: "vanished_object",
    summary: "An object that holds data is gone, and the plan makes an empty one",
    advice: "Check the provider's account and region, restore the object, or approve an empty one.",
};

pub fn find(scope: &Scope<'_>) -> Vec<Flagged> {
    let has_vanished = |&number: &usize| {
        let change = scope.change(number);
        let drift = scope.plan.history.drift_of(change);
        drift.is_some_and(|drift| {
            (drift.action, change.action) == (Action::Delete, Action::Create)
                && scope.holds_data(number)
                && !gets_its_value_back(change, || drift.attributes.sides().before)
        })
    };
    // A wrong account hides all of a provider's objects at once.
    let provider = |number| forcing::provider_of(scope.change(number).address.resource_type());
    let groups = group(scope.changes().filter(has_vanished), provider).into_values();
    groups.map(|objects| Flagged::losing(finding(scope, &objects), objects)).collect()
}

fn gets_its_value_back(change: &Change, old: impl Fn() -> Value) -> bool {
    let paths = &facts::of(change.address.resource_type()).value;
    let Some(sides) = change.sides().filter(|_| !paths.is_empty()) else { return false };
    let old = old();
    let is_same = |path: &Path| {
        let (old, new) = (path.values(&old), path.values(&sides.after));
        let mut set = old.iter().filter(|value| value.is_set() == Some(true)).peekable();
        set.peek()?;
        Some(set.all(|old| new.iter().any(|new| old.equals(new) == Some(true))))
    };
    paths.iter().filter_map(is_same).reduce(|all, one| all && one).unwrap_or(false)
}

fn finding(scope: &Scope<'_>, objects: &[usize]) -> Finding {
    let (first, total) = (objects[0], objects.len());
    let block = |number: usize| (scope.change(number).address.module(), scope.change(number).block);
    let (address, subject) = match objects.iter().all(|&number| block(number) == block(first)) {
        true => scope.subject(first, total),
        false => (scope.change(first).address.clone(), count(total, "object")),
    };
    let fate = by_number(
        total,
        "is gone, with its data, and the plan makes an empty one",
        "are gone, with their data, and the plan makes empty ones",
    );
    let cause = by_number(
        total,
        "The state has it, but the provider does not find it. It was deleted outside Terraform, or the provider looks in another account, project or region.",
        "The state has them, but the provider does not find them. When several go at once, it most often looks in another account, project or region.",
    );
    Finding::error(RULE, format!("{subject} {fate}"))
        .about(&address)
        .table(objects, |&number| {
            let change = scope.change(number);
            let name = scope.matching.name(number, &change.after).unwrap_or_default();
            vec![change.address.to_string(), if name.is_empty() { name } else { bare(&name) }]
        })
        .text(cause)
        .remedy("Check the provider's credentials and region, and plan again. Until then apply nothing, not even with -refresh-only, since the state would forget the old ids.")
        .text("If an object was deleted, restore it from a backup. If it then has another id, take its address out of the state with `state rm`, and import it.")
}
