//! The one judge of changes, whether a plan lists them or two revisions of the code imply them.

pub mod between_states;
mod fingerprint;
mod matching;
mod merge;
mod rules;
pub mod upheaval;

use std::collections::BTreeSet;

use super::rule::Severities;
use crate::base::address::Address;
use crate::base::pattern::Patterns;
use crate::base::words::count;
use crate::change::model::{Action, Change, Plan};
use crate::report::{Invocation, Report, Venue};
use between_states::Leftovers;
pub use matching::Matching;
pub use merge::Merger;
pub use rules::RULES;

#[derive(Default)]
pub struct Options {
    /// Approvals for this run. One that approves nothing is a warning.
    pub allow: BTreeSet<Address>,
    /// Approvals from settings, which many plans may share.
    pub always_allow: BTreeSet<Address>,
    pub protect: Patterns,
    pub ignore: Patterns,
    pub max_destroy: Option<usize>,
    pub refactor: bool,
    pub severities: Severities,
    pub venue: Venue,
    /// Only `diff` knows where the values came from. A plan does not say.
    pub invocation: Option<Invocation>,
}

impl Options {
    fn excuses(&self, change: &Change) -> bool {
        [&change.address]
            .into_iter()
            .chain(&change.previous)
            .any(|address| self.excuses_address(address))
    }

    pub fn excuses_address(&self, address: &Address) -> bool {
        self.allow.contains(address)
            || self.always_allow.contains(address)
            || (!self.ignore.is_empty() && self.ignore.cover(&address.to_string()))
    }
}

pub fn judge(plan: &Plan, options: &Options) -> Report {
    report(&mut rules::Context::new(plan, options))
}

/// Also gives what another plan may explain.
pub fn judge_one_of_many(plan: &Plan, options: &Options) -> (Report, Leftovers) {
    let mut context = rules::Context::new(plan, options);
    let report = report(&mut context);
    let rules::Context { matching, excused, .. } = &context;
    let is_left = |number: usize| {
        !excused[number] && matching.matches[number].is_none() && matching.claims[number].is_none()
    };
    (report, Leftovers::of(plan, is_left))
}

fn report(context: &mut rules::Context<'_>) -> Report {
    Report { findings: rules::findings(context), scope: scope(context.plan), ..Report::default() }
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
