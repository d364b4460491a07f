//! Which entries of `allow_destroy` a plan uses, and the warning for the rest.

use std::collections::HashSet;

use super::approvals::{Scope, handles};
use super::comparison::Comparison;
use crate::base::words::{by_number, listed_quoted};
use crate::judge::finding::{Finding, Severity};
use crate::judge::rule::Rule;

/// The guard's own entries, split into those that approve something in this plan and the rest.
pub fn by_use<'a>(comparison: &Comparison<'a>) -> (Vec<&'a str>, Vec<&'a str>) {
    let at_risk = comparison.cases.iter().filter(|case| case.approved && comparison.at_risk(case));
    let used: HashSet<&str> = at_risk.flat_map(|case| handles(case.object, Scope::Guard)).collect();
    comparison
        .planned
        .allow_destroy
        .iter()
        .map(String::as_str)
        .partition(|entry| used.contains(entry))
}

pub fn unused(comparison: &Comparison<'_>) -> Option<Finding> {
    let (_, unused) = by_use(comparison);
    if unused.is_empty() {
        return None;
    }
    let title =
        format!("An approval for {} approves nothing in this plan", comparison.planned.address);
    let looks_like_index = |entry: &&str| {
        entry
            .trim_end_matches(']')
            .rsplit('[')
            .next()
            .is_some_and(|index| index.parse::<u16>().is_ok())
    };
    let finding = Finding::error(Rule::UnusedApproval, title)
        .identified_by(&unused)
        .with_severity(Severity::Warning)
        .text(format!(
            "This plan loses no object with the id, name or key {}. Once the loss has been \
             applied, take {} out of allow_destroy, or the next loss would be approved too.",
            listed_quoted(unused.iter().copied()),
            by_number(unused.len(), "that entry", "those entries"),
        ))
        .text_if(
            unused.iter().any(looks_like_index),
            "An index approves nothing, because it will mean another object after the next edit.",
        );
    Some(finding)
}
