//! With `--refactor`, the plan may hold nothing but moves.

use super::shared::scope::{Flagged, Scope};
use crate::base::words::{count, visible};
use crate::change::model::{Action, Change};
use crate::finding::rule::Rule;
use crate::finding::{Finding, Subject};

pub const RULE: Rule = Rule {
    name: "not_a_refactor",
    summary: "A refactor does more than move objects",
    advice: "Add the missing moved blocks, and make other changes separately.",
};

pub fn find(scope: &Scope<'_>) -> Vec<Flagged> {
    if !scope.options.refactor {
        return Vec::new();
    }
    [objects(scope), outputs(scope), actions(scope)].into_iter().flatten().collect()
}

/// A guard updates itself to remember where the objects went.
fn is_more_than_a_move(change: &Change) -> bool {
    let is_guard = change.address.is_guard();
    change.importing || (change.alters() && !(is_guard && change.action == Action::Update))
}

fn objects(scope: &Scope<'_>) -> Option<Flagged> {
    let changes: Vec<usize> =
        scope.changes().filter(|&number| is_more_than_a_move(scope.change(number))).collect();
    let &first = changes.first()?;
    let title = format!(
        "A refactor may only move objects, but this plan changes {}",
        count(changes.len(), "object")
    );
    let finding = Finding::error(RULE, title).table(&changes, |&number| {
        let action = match scope.change(number).action {
            Action::Create => "created",
            Action::Update => "updated",
            Action::Replace => "replaced",
            Action::Delete => "destroyed",
            Action::Forget => "forgotten",
            Action::NoOp | Action::Untargeted => "imported",
        };
        vec![scope.change(number).address.to_string(), action.to_owned()]
    });
    let finding =
        finding.remedy("Add the missing moved blocks, and make any other change separately.");
    Some(Flagged::about(finding.about(&scope.change(first).address), changes))
}

/// They are part of every fingerprint of this rule.
pub fn side_effects(scope: &Scope<'_>) -> Vec<String> {
    let effects = &scope.plan.side_effects;
    let names = effects.changed_outputs.iter().chain(&effects.invoked_actions);
    let mut names: Vec<String> = names.map(ToString::to_string).collect();
    names.sort_unstable();
    names
}

fn outputs(scope: &Scope<'_>) -> Option<Flagged> {
    let names = scope.plan.side_effects.changed_outputs.iter();
    let advice = "Whatever reads an output gets its new value. Keep each value as it was, in the same \
        order, and make any other change separately.";
    side_effect(scope, names.map(|name| format!("output.{name}")), "changes", "output", advice)
}

fn actions(scope: &Scope<'_>) -> Option<Flagged> {
    let addresses = scope.plan.side_effects.invoked_actions.iter().map(ToString::to_string);
    let advice =
        "An action can change anything, and the plan does not show what. Run it separately.";
    side_effect(scope, addresses, "invokes", "action", advice)
}

fn side_effect(
    scope: &Scope<'_>,
    addresses: impl Iterator<Item = String>,
    verb: &str,
    noun: &str,
    advice: &str,
) -> Option<Flagged> {
    let addresses: Vec<String> = addresses.filter(|address| (scope.has_name)(address)).collect();
    let address = addresses.first()?.clone();
    let title = format!(
        "A refactor may only move objects, but this plan {verb} {}",
        count(addresses.len(), noun)
    );
    let finding = Finding::error(RULE, title)
        .table(&addresses, |address| vec![visible(address)])
        .remedy(advice)
        .text("If these belong to the refactor, pass --ignore with a pattern that covers them.");
    Some(Flagged::about(
        finding
            .about(Subject::Named(address))
            .identified_by(addresses.iter().chain(&side_effects(scope))),
        Vec::new(),
    ))
}
