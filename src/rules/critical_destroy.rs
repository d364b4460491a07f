//! An object with no data goes, and what relied on it breaks: a cluster, a network, an address, a machine.

use foldhash::HashSet;

use super::shared::losses::{self, Loss};
use super::shared::scope::{Flagged, Scope};
use super::{needless_replacement, protected_destroy};
use crate::analysis::causes::Tracer;
use crate::change::model::Action;
use crate::finding::Severity;
use crate::finding::rule::Rule;
use crate::knowledge::facts::Stake;

pub const RULE: Rule = Rule {
    name: "critical_destroy",
    summary: "An object that others rely on is replaced or destroyed",
    advice: "Undo the change that destroys the object, or approve the loss if it is meant.",
};

pub fn find(scope: &Scope<'_>) -> Vec<Flagged> {
    let mut tracer = None;
    let may_be_renamed: HashSet<usize> =
        scope.matching.doubts.iter().map(|doubt| doubt.object).collect();
    let judge = |number: usize| {
        let (found, is_dropped) =
            (scope.assessment(number), scope.change(number).action == Action::Delete);
        let loss = match found.stake {
            Stake::Critical if is_dropped => {
                Loss::warning("", "Whatever still relies on it will break.")
            }
            Stake::Critical => Loss::error(
                "",
                "It comes back as another object, and whatever relies on the old one breaks.",
            ),
            Stake::Routine if !is_dropped && !scope.is_renewed(number) => {
                Loss::warning("", "No new image, start-up script or keeper asks for that.")
            }
            _ => return None,
        };
        // An error of these rules has closed the change already, but a warning has not.
        let is_told = (is_dropped && may_be_renamed.contains(&number))
            || protected_destroy::warns(scope, number)
            || (!scope.plan.history.reads.is_empty() && {
                let tracer = tracer.get_or_insert_with(|| Tracer::new(scope, None));
                needless_replacement::severity(scope, tracer, number) == Some(Severity::Warning)
            });
        (!is_told).then_some(loss.only_warning_if(found.is_in_doubt))
    };
    losses::find(scope, RULE, judge)
}
