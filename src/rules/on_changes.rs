//! The rules on changes, whether a plan lists them or two revisions of the code imply them.

use rayon::prelude::*;

use super::shared::displacement::Index;
use super::shared::fingerprint;
use super::shared::replacement::Causes;
use super::shared::scope::{Flagged, Scope};
use super::*;
use crate::analysis::causes::Chain;
use crate::analysis::displacements::{self, DisplacementGroup, Kind};
use crate::analysis::matching::{Reason, group};
use crate::analysis::merge::Merger;
use crate::base::words::count;
use crate::change::model::{Action, Plan};
use crate::finding::Finding;

/// Which changes the policy leaves to a rule.
#[derive(Clone, Copy, PartialEq)]
pub enum Sees {
    /// Those whose loss is not approved, and that no earlier error explains.
    Unexplained,
    Unapproved,
    /// Also those whose loss is approved, since it looks for other harm.
    Any,
}

pub struct Check {
    find: fn(&Scope<'_>) -> Vec<Flagged>,
    pub sees: Sees,
    /// Its errors say why their losses happen, so that no later rule needs to.
    pub explains: bool,
}

/// In this order, so that each cause is reported once, by the rule that knows most about it.
pub const CHECKS: &[Check] = &[
    Check { find: displaced, sees: Sees::Unapproved, explains: true },
    Check { find: index_shift::find_hidden, sees: Sees::Unapproved, explains: true },
    Check { find: index_shift::find_marked, sees: Sees::Unexplained, explains: true },
    Check { find: value_shift::find, sees: Sees::Unexplained, explains: true },
    Check { find: doubts, sees: Sees::Unapproved, explains: false },
    Check { find: unmoved_rename::find_mistyped, sees: Sees::Unapproved, explains: false },
    Check { find: unverifiable::find, sees: Sees::Unapproved, explains: false },
    Check { find: shared_object::find, sees: Sees::Unexplained, explains: true },
    Check { find: shared_object::find_in_lists, sees: Sees::Unexplained, explains: true },
    Check { find: vanished_object::find, sees: Sees::Unapproved, explains: false },
    Check { find: mass_destroy::find, sees: Sees::Unapproved, explains: true },
    Check { find: mass_destroy::over_the_limit, sees: Sees::Unapproved, explains: false },
    Check { find: protected_destroy::find, sees: Sees::Unexplained, explains: true },
    Check { find: stateful_destroy::find, sees: Sees::Unexplained, explains: true },
    Check { find: needless_replacement::find, sees: Sees::Unexplained, explains: true },
    Check { find: critical_destroy::find, sees: Sees::Unexplained, explains: true },
    Check { find: unverifiable::find_gaps, sees: Sees::Unexplained, explains: false },
    Check { find: lossy_update::find, sees: Sees::Unexplained, explains: false },
    Check { find: safeguard_removed::find, sees: Sees::Unexplained, explains: false },
    Check { find: open_ingress::find, sees: Sees::Any, explains: false },
    Check { find: unverifiable::find_deferred, sees: Sees::Any, explains: false },
    Check { find: guard_removed::find, sees: Sees::Any, explains: false },
    Check { find: not_a_refactor::find, sees: Sees::Any, explains: false },
];

impl Check {
    pub fn run(&self, scope: &Scope<'_>) -> Vec<Finding> {
        let mut flagged = (self.find)(scope);
        flagged.par_iter_mut().for_each(|flagged| identify(scope, flagged));
        let mut causes = Causes::new(scope);
        let traced = |Flagged { mut finding, changes, are_lost }| {
            if are_lost && finding.causes.is_empty() {
                finding.causes = causes.chains(&changes).iter().map(Chain::cause).collect();
            }
            let is_a_shift =
                DISPLACEMENTS.contains(&finding.rule) || finding.rule == value_shift::RULE;
            finding.only_warning_if(is_a_shift && scope.are_minor(&changes))
        };
        flagged.into_iter().map(traced).collect()
    }
}

fn identify(scope: &Scope<'_>, Flagged { finding, changes, are_lost }: &mut Flagged) {
    if !changes.is_empty() {
        let more = if finding.rule == not_a_refactor::RULE {
            not_a_refactor::side_effects(scope)
        } else {
            Vec::new()
        };
        finding.fingerprint = fingerprint::of(scope, finding, &more, changes);
    }
    if *are_lost {
        changes.sort_unstable();
        changes.dedup();
        changes.retain(|&number| scope.has(number));
        finding.losses = changes.iter().map(|&number| scope.loss(number)).collect();
    }
}

/// One edit may shift some objects and rename others, so the three rules share one search.
fn displaced(scope: &Scope<'_>) -> Vec<Flagged> {
    if scope.matching.matches.iter().all(Option::is_none) {
        return Vec::new();
    }
    let (groups, index) = rayon::join(
        || {
            displacements::find(
                scope.plan,
                &scope.matching,
                |number| scope.has(number),
                |number| scope.holds_data(number),
            )
        },
        || Index::new(scope, Merger::new(scope.plan)),
    );
    let flag = |group: DisplacementGroup| match group.kind {
        Kind::Shift => index_shift::in_plan(scope, &index, &group),
        Kind::Rename => unmoved_rename::in_plan(scope, &index, &group),
        Kind::WrongMove => wrong_move::in_plan(scope, &index, &group),
    };
    groups.into_par_iter().filter_map(flag).collect()
}

fn doubts(scope: &Scope<'_>) -> Vec<Flagged> {
    let open = scope.matching.doubts.iter().filter(|doubt| scope.has(doubt.object));
    let blocks = group(open, |doubt| (scope.change(doubt.object).block, doubt.reason));
    let flagged = blocks.into_iter().map(|((_, reason), doubts)| match reason {
        Reason::TwoReadings { moves, stays } => {
            index_shift::in_doubt(scope, &doubts, [moves, stays])
        }
        other => unmoved_rename::in_doubt(scope, &doubts, other),
    });
    flagged.collect()
}

/// What was looked at, such as "3 resource instances: 1 to create".
pub fn extent(plan: &Plan) -> String {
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
