//! What the matching could not decide: names that are unknown, and limits that were reached.

use crate::analysis::matching::group;
use crate::base::address::Key;
use crate::base::words::count;
use crate::change::model::Action;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Severity, Subject};
use crate::judge::changes::context::{Context, Flagged};
use crate::knowledge::naming::Role;

pub fn find(context: &Context<'_>) -> Vec<Flagged> {
    limit_reached(context).into_iter().chain(unknown_names(context)).collect()
}

fn limit_reached(context: &Context<'_>) -> Option<Flagged> {
    if context.matching.is_complete() {
        return None;
    }
    let is_unmatched = |&number: &usize| {
        context.change(number).destroys() && context.matching.matches[number].is_none()
    };
    let unmatched: Vec<usize> = context.unexcused().filter(is_unmatched).collect();
    let title = format!(
        "Cannot verify that {} are meant to go",
        count(unmatched.len(), "destroyed object")
    );
    let finding = Finding::error(Rule::UNVERIFIABLE, title)
        .text("The plan holds more look-alikes, or longer chains of dependents, than guard follows. Some of these may only have a new address:")
        .table(&unmatched, |&number| context.row(number))
        .remedy("Make the change in smaller steps.");
    (!unmatched.is_empty()).then(|| Flagged::about(finding.about(Subject::Everything), unmatched))
}

/// A counted block changes its length, and the plan does not say which name goes to which index.
fn unknown_names(context: &Context<'_>) -> Vec<Flagged> {
    let is_counted = |number: usize| {
        context.change(number).address.steps().iter().any(|step| matches!(step.key, Key::Index(_)))
    };
    let changed = context.unexcused().filter(|&number| {
        context.change(number).alters() && !context.change(number).deposed && is_counted(number)
    });
    let loses_its_name = |&number: &usize| {
        let (change, matching) = (context.change(number), &context.matching);
        let is_a_hidden_name = |path| {
            matching.role(change, path) >= Role::Label
                && context.plan.is_unknown(change, path)
                && matching.is_set(change, path)
        };
        matches!(change.action, Action::Update | Action::Replace)
            && !matching.keeps_name[number]
            && matching.matches[number].is_none()
            && matching.claims[number].is_none()
            && change.before.paths().any(is_a_hidden_name)
    };
    let hit = |block: &Vec<usize>| {
        let has = |action| block.iter().any(|&number| context.change(number).action == action);
        if has(Action::Create) == has(Action::Delete) {
            return None;
        }
        let hidden: Vec<usize> = block.iter().copied().filter(loses_its_name).collect();
        let address = context.change(*hidden.first()?).address.with_key(Key::None);
        let finding = Finding::error(
            Rule::UNVERIFIABLE,
            format!("Cannot verify that {address} does not shift"),
        )
        .with_severity(Severity::Warning)
        .text("Its count changes, and the new names of these objects are unknown until apply:")
        .table(&hidden, |&number| context.row(number))
        .remedy("Use for_each, keyed by a value that the code sets.");
        Some(Flagged::about(finding.about(&address), hidden))
    };
    group(changed, |number| context.change(number).block).values().filter_map(hit).collect()
}
