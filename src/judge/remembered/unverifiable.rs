//! `unverifiable`: the verdict would depend on a value that only the apply will know.

use super::by_id::Known;
use super::comparison::{Comparison, Verdict, label};
use crate::base::words::{by_number, listed, listed_quoted};
use crate::finding::Finding;
use crate::finding::rule::Rule;

pub fn check(comparison: &Comparison<'_>) -> Option<Finding> {
    let cases = comparison.unapproved().filter(|case| case.verdict == Verdict::Unverifiable);
    let at_stake: Vec<&str> = cases.map(|case| label(case.object)).collect();
    if at_stake.is_empty() {
        return None;
    }
    let address = &comparison.planned.address;
    let unknown =
        comparison.instances.iter().filter(|instance| instance.name == Some(Known::AtApply));
    let unknown: Vec<String> = unknown.map(|instance| format!("names{}", instance.key)).collect();
    let what = if unknown.is_empty() { "ids".to_owned() } else { listed(unknown.iter().cloned()) };

    let finding = Finding::error(
        Rule::UNVERIFIABLE,
        format!("Cannot verify that {address} keeps its objects"),
    )
    .identified_by(&at_stake)
    .text(format!(
        "{what} {} not known until apply, so guard cannot tell what happens to {}.",
        by_number(unknown.len().max(1), "is", "are"),
        listed_quoted(at_stake.iter().copied()),
    ));
    let finding = if unknown.is_empty() {
        finding
            .text(
                "Functions such as try(), compact() and toset() turn one unknown id into an \
                 unknown whole. Build ids from the instances, so that its keys are known:",
            )
            .code(format!("ids = {{ for k, v in {address} : k => v.id }}"))
    } else {
        finding.text(
            "Take names from a value that the code sets, such as a name argument or each.key, \
             not from one that a provider computes. If there is none, leave names out.",
        )
    };
    Some(finding.text(format!(
        "If {} may be lost, add {} to allow_destroy.",
        by_number(at_stake.len(), "that object", "those objects"),
        by_number(at_stake.len(), "it", "them"),
    )))
}
