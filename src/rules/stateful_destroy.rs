//! An object that holds data is destroyed or replaced.

use super::removed_block;
use super::shared::blocks::about;
use super::shared::blocks::whose;
use super::shared::losses::{self, Loss};
use super::shared::scope::{Flagged, Scope};
use crate::analysis::revisions::comparison::Comparison;
use crate::analysis::revisions::comparison::{Removal, SwitchedOff};
use crate::base::address::Address;
use crate::base::words::listed;
use crate::finding::Finding;
use crate::finding::rule::Rule;
use crate::knowledge::facts::Stake;

pub const RULE: Rule = Rule {
    name: "stateful_destroy",
    summary: "An object that holds data is destroyed",
    advice: "Undo the change that destroys the object, or approve the loss if it is meant.",
};

pub fn find(scope: &Scope<'_>) -> Vec<Flagged> {
    // A group is worth only what it holds.
    let matters = |inner: usize| scope.holds_data(inner) || scope.change(inner).is_declared();
    losses::find(scope, RULE, |number| {
        let found = Some(scope.assessment(number)).filter(|found| found.stake == Stake::Data)?;
        Some(if found.is_in_doubt {
            Loss::warning(", and may hold data", "")
        } else if found.only_contains && !scope.contents(number).into_iter().any(matters) {
            Loss::warning(
                ", with all that is in it",
                "Nothing that the code declares in it holds data or stays. Check what else it holds.",
            )
        } else {
            Loss::error(losses::WITH_DATA, "")
        })
    })
}

/// For objects that only other values would have.
pub fn of_removed_block(comparison: &Comparison<'_>, removal: &Removal<'_>) -> Option<Finding> {
    let blocks = listed(removal.with_data.iter().map(Address::to_string));
    let finding = Finding::error(
        RULE,
        format!("Removing {} would destroy {} data", removal.block, whose(comparison)),
    )
    .text(format!("The objects of {blocks} hold data, and the code no longer declares them."));
    (!removal.with_data.is_empty()).then(|| removed_block::with_remedies(finding, removal))
}

pub fn of_other_values(
    SwitchedOff { block, objects, assignments }: &SwitchedOff<'_>,
) -> Option<Finding> {
    let finding = Finding::warning(RULE, format!("For some values, {block} would be destroyed, with its data"))
        .text("The old code declares these objects, and the new code does not. For example, with:")
        .code((*assignments)?)
        .table(objects, |object| vec![object.to_string(), "destroyed".to_owned()])
        .text("If you apply it with such values, undo the change. To judge your own values, pass --var-file.");
    Some(about(block, objects.iter().map(ToString::to_string), finding))
}
