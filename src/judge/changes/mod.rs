//! The one judge of changes, whether a plan lists them or two revisions of the code imply them.

pub mod between_states;
pub mod causes;
mod context;
pub mod fingerprint;
mod rules;
#[cfg(test)]
pub mod tests;
mod upheaval;

pub use crate::analysis::matching::Matching;
pub use crate::analysis::merge::Merger;
use crate::base::words::count;
use crate::change::model::{Action, Plan};
use crate::change::wiring::Wiring;
use crate::finding::Judgement;
pub use context::Context;
pub use rules::{CHECKS, guard_removed};

pub fn judge(context: &mut Context<'_>) -> Judgement {
    judge_with(context, || None)
}

/// The code, where it is at hand, deepens the explanation of a replacement.
pub fn judge_with(context: &mut Context<'_>, code: impl FnOnce() -> Option<Wiring>) -> Judgement {
    let mut findings = rules::findings(context);
    causes::explain(context, &mut findings, code);
    Judgement { findings, scope: scope(context.plan), failures: Vec::new() }
}

fn scope(plan: &Plan) -> String {
    let actions = [
        (Action::Create, "to create"),
        (Action::Update, "to update"),
        (Action::Replace, "to replace"),
        (Action::Delete, "to destroy"),
        (Action::Forget, "to forget"),
        (Action::NoOp, "unchanged"),
        (Action::Untargeted, "outside this plan"),
    ];
    let tally = actions.map(|(action, words)| {
        (plan.changes.iter().filter(|change| change.action == action).count(), words)
    });
    let moved = (plan.changes.iter().filter(|change| change.previous.is_some()).count(), "moved");
    let tally: Vec<String> = tally
        .into_iter()
        .chain([moved])
        .filter(|(total, _)| *total > 0)
        .map(|(number, words)| format!("{number} {words}"))
        .collect();
    let total = count(plan.changes.len(), "resource instance");
    if tally.is_empty() { total } else { format!("{total}: {}", tally.join(", ")) }
}
