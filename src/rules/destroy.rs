//! An id is lost, and its name has not gone anywhere else.

use std::collections::{HashMap, HashSet};

use super::shared::allow_destroy::{self, Place};
use super::shared::displacement;
use super::shared::guard_fingerprint::describe;
use crate::analysis::remembered::by_id::{Instance, Known, Whereabouts};
use crate::analysis::remembered::comparison::{Case, Comparison, Verdict, label};
use crate::base::address::Key;
use crate::base::words::{bare, by_number, count, quoted};
use crate::finding::Finding;
use crate::finding::rule::Rule;

pub const RULE: Rule = Rule {
    name: "destroy",
    summary: "A guarded object is destroyed or replaced",
    advice: "Undo the change that destroys the object, or approve the loss if it is meant.",
};

/// A shift names the objects that left the list, so with one, this does not.
pub fn remembered(comparison: &Comparison<'_>, has_shifted: bool) -> Option<Finding> {
    let mut lost: Vec<&Case<'_>> =
        comparison.open().filter(|case| case.verdict == Verdict::Lost).collect();
    let emptied = comparison.instances.is_empty();
    // Without names on both sides, a plain destroy cannot be told from a shift.
    let named = lost.iter().all(|case| case.object.name.is_some())
        && comparison.instances.iter().all(|instance| instance.name.is_some());
    let countable = named && !emptied;
    let total = lost.len();
    if countable && total <= comparison.planned.max_destroy {
        return None;
    }
    if has_shifted {
        lost.retain(|case| case.trace.name != Whereabouts::Nowhere);
    }
    let block = &comparison.memory.address;
    let title = match lost[..] {
        [] => return None,
        [only] => format!("This plan would destroy {} of {block}", quoted(label(only.object))),
        _ => format!("This plan would destroy {} of {block}", count(lost.len(), "object")),
    };

    let still_here = comparison.instances.iter().filter(|_| comparison.same_block());
    let successors: HashMap<&Key, &Instance> =
        still_here.map(|instance| (&instance.key, instance)).collect();
    // After `state mv`, its key holds another object that the guard knows, and it is only removed.
    let remembered: HashSet<&String> =
        comparison.memory.objects.iter().map(|object| &object.id).collect();
    let is_new = |instance: &&Instance| instance.id.get().is_none_or(|id| !remembered.contains(id));
    let successor = |case: &Case<'_>| successors.get(&case.object.key).copied().filter(is_new);
    let id_changed =
        |case: &&Case<'_>| successor(case).is_some_and(|instance| instance.id != Known::AtApply);
    let max_destroy = comparison.planned.max_destroy;

    let finding = Finding::error(RULE, title)
        .identified_by(lost.iter().flat_map(|case| describe(case.object)))
        .text(match (emptied && comparison.cases.len() > 1, countable && max_destroy > 0) {
            (true, _) => {
                "No instance is left, which often means that an input is missing:".to_owned()
            }
            (_, true) => format!("That makes {total}, and max_destroy allows {max_destroy}:"),
            _ => {
                format!("Nothing approves {}:", by_number(lost.len(), "this loss", "these losses"))
            }
        })
        .table(&lost, |case| {
            let place = displacement::place(block, &comparison.stored_address(case.object));
            vec![place, bare(label(case.object)), outcome(case, successor(case))]
        })
        .text_if(lost.iter().any(id_changed), ID_CHANGED)
        .text_if(
            !named && !emptied,
            "Set names, and from its next apply the guard can tell a shift or a rename from this.",
        );
    Some(with_way_out(finding, comparison, &lost, countable.then_some(total)))
}

const ID_CHANGED: &str = "A new id is already known. If nothing is replaced, or this stopped an \
    apply, the id changed in place, as aws_iam_user.id does on a rename. Take ids from an \
    attribute that never changes, such as unique_id, and apply that once with mode = \"warn\".";

fn outcome(case: &Case<'_>, successor: Option<&Instance>) -> String {
    let Some(successor) = successor else { return "removed".to_owned() };
    match (&successor.id, successor.known_name()) {
        (Known::Is(id), _) => format!("its id {} gives way to {}", bare(&case.object.id), bare(id)),
        (_, Some(name)) if case.trace.name != Whereabouts::Stays => {
            format!("replaced by {}", bare(name))
        }
        _ => "replaced, or already deleted outside Terraform".to_owned(),
    }
}

/// `sufficient_max` is the `max_destroy` that would let the plan pass, if any would.
fn with_way_out(
    finding: Finding,
    comparison: &Comparison<'_>,
    lost: &[&Case<'_>],
    sufficient_max: Option<usize>,
) -> Finding {
    let lost: Vec<_> = lost.iter().map(|case| case.object).collect();
    let approved = comparison.cases.iter().filter(|case| !case.is_open);
    let in_use: HashSet<&str> =
        approved.flat_map(|case| allow_destroy::handles(case.object, Place::Guard)).collect();
    let mut entries: Vec<&str> =
        comparison.planned.allow_destroy.iter().map(String::as_str).collect();
    entries.retain(|entry| in_use.contains(entry));
    entries.extend(allow_destroy::entries_for(&lost, &comparison.memory.objects, Place::Guard));
    let line = allow_destroy::line_to_paste(&entries);
    let by_entry = line.is_some();
    let line = line.or(sufficient_max.map(|max| format!("max_destroy = {max}")));
    finding
        .remedy("If that is meant, set this in the guard until the change has been applied:")
        .code(line.unwrap_or_else(|| "mode = \"warn\"".to_owned()))
        .text_if(by_entry, "A module's caller can put the name or id in the provider block's allow_destroy instead.")
}
