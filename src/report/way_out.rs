//! The end of a finding: how to approve it, and then its rule and fingerprint.

use std::collections::{BTreeMap, BTreeSet};

use super::once::Group;
use super::venue::Venue;
use crate::base::words::{by_number, listed};
use crate::finding::{Finding, Part};
use crate::policy::Reported;
use crate::policy::approval::Approval;

/// Past so many objects, the fingerprint is offered in place of their entries.
const MOST_ENTRIES: usize = 3;

/// The `[[approval]]` entries that let the finding pass.
pub fn approvals(finding: &Reported) -> Vec<Approval> {
    let terms = finding.terms.iter().filter(|_| finding.approvable);
    let mut all = Vec::from_iter(
        terms.flat_map(|terms| finding.losses.iter().map(|loss| Approval::of(loss, terms))),
    );
    all.dedup();
    all
}

pub fn way_out(finding: &Group<'_>, venue: &Venue) -> Vec<Part> {
    let mut by_rule: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    let all = || [&**finding].into_iter().chain(finding.others.iter().map(AsRef::as_ref));
    for Finding { rule, fingerprint, .. } in all().map(|each| &each.finding) {
        by_rule.entry(rule.name).or_default().insert(fingerprint.as_str());
    }
    let line = |(rule, all): (&&str, &BTreeSet<&str>)| {
        format!(
            "Rule: {rule}. {}: {}",
            by_number(all.len(), "Fingerprint", "Fingerprints"),
            listed(all.iter().map(ToString::to_string))
        )
    };
    let last = Part::Text(Vec::from_iter(by_rule.iter().map(line)).join("\n"));
    if !finding.is_error() || !finding.approvable {
        return vec![last];
    }
    let is_short =
        all().all(|each| each.terms.is_some() && (1..=MOST_ENTRIES).contains(&each.losses.len()));
    let approvals = BTreeSet::from_iter(all().filter(|_| is_short).flat_map(approvals));
    if !(1..=MOST_ENTRIES).contains(&approvals.len()) {
        let place = if matches!(venue, Venue::Plan) {
            "provider \"guard\""
        } else {
            ".guard.toml, above any table"
        };
        let line =
            Part::Code(format!("approve = {:?}", Vec::from_iter(by_rule.values().flatten())));
        return vec![format!("If this is meant, add this to {place}:").into(), line, last];
    }
    let nameless = approvals.iter().any(|approval| approval.name.is_none());
    let reach = if nameless { " With no name, an entry covers every environment." } else { "" };
    let entries = Vec::from_iter(approvals.iter().map(Approval::toml)).join("\n");
    vec![
        format!("If this is meant, append this to .guard.toml.{reach}").into(),
        Part::Code(entries),
        last,
    ]
}
