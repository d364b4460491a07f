//! An object that holds data is destroyed or replaced.

use super::removed_block;
use super::shared::blocks::about;
use super::shared::blocks::whose;
use super::shared::keeping::Declared;
use super::shared::replacement::Causes;
use super::shared::scope::{Flagged, Scope};
use crate::analysis::matching::group;
use crate::analysis::revisions::comparison::Comparison;
use crate::analysis::revisions::comparison::{Removal, SwitchedOff};
use crate::base::address::Address;
use crate::base::words::{by_number, listed};
use crate::change::forced;
use crate::change::model::{Action, Change};
use crate::finding::Finding;
use crate::finding::rule::Rule;
use std::cell::LazyCell;

pub const RULE: Rule = Rule {
    name: "stateful_destroy",
    summary: "An object that holds data is destroyed",
    advice: "Undo the change that destroys the object, or approve the loss if it is meant.",
};

const UNSURE: &str = "Whether the provider replaces it depends on what the code does not show: the values, what the cloud \
    chose where the code set nothing, or the major version of the provider that the lock file names.";

/// Of one block in one module instance.
struct LostData {
    objects: Vec<usize>,
    /// Only a predicted replacement can be in doubt.
    is_certain: bool,
}

pub fn find(scope: &Scope<'_>) -> Vec<Flagged> {
    let lost = scope.changes().filter(|&number| {
        let may_be_replaced = || scope.change(number).forced.is_some() && !scope.is_kept(number);
        (scope.loses(number) || may_be_replaced()) && scope.holds_data(number)
    });
    let blocks = group(lost, |number| {
        let change = scope.change(number);
        (change.address.module(), change.block, change.destroys())
    });
    let (mut declared, mut causes) =
        (LazyCell::new(|| Declared::of(scope.plan)), Causes::new(scope));
    let flag = |((.., is_certain), objects): ((_, _, bool), _)| {
        let lost = LostData { objects, is_certain };
        let finding = causes.explain(lost.finding(scope, &mut declared), &lost.objects);
        Flagged::losing(finding, lost.objects)
    };
    blocks.into_iter().map(flag).collect()
}

impl LostData {
    fn finding(&self, scope: &Scope<'_>, declared: &mut Declared<'_>) -> Finding {
        let (address, subject) = scope.subject(self.objects[0], self.objects.len());
        let changes = Vec::from_iter(self.objects.iter().map(|&number| scope.change(number)));
        let is_replaced = changes.iter().all(|change| change.action == Action::Replace);
        let fate = match (self.is_certain, is_replaced) {
            (false, _) => "may be replaced",
            (true, true) => "would be replaced",
            (true, false) => "would be destroyed",
        };
        let its = by_number(changes.len(), "its", "their");
        let finding = Finding::error(RULE, format!("{subject} {fate}, with {its} data"))
            .only_warning_if(!self.is_certain)
            .about(&address)
            .table(&self.objects, |&number| {
                [scope.row(number), vec![why(scope.change(number))]].concat()
            });
        match is_replaced {
            _ if !self.is_certain => finding
                .text(UNSURE)
                .remedy("Read the plan before you apply it, or run check on it."),
            // The cause of a replacement brings its own fix.
            true => finding,
            false => declared.advise(finding, &changes),
        }
    }
}

fn why(change: &Change) -> String {
    if let Some(forced) = &change.forced {
        let verb = if forced.is_certain { "replaced" } else { "may be replaced" };
        return format!(
            "{verb}, because {}",
            listed(forced.reasons.iter().map(forced::Reason::to_string))
        );
    }
    match (change.action, change.reason) {
        _ if change.deposed => "deposed by an earlier replacement, and now destroyed",
        _ if change.is_call() => {
            "no longer in the code; the module is not on disk, but its source names a store"
        }
        (Action::Replace, _) => "replaced",
        (_, Some(_)) => "no longer in the code",
        _ => "destroyed",
    }
    .to_owned()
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
