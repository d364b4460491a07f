//! The end of a finding: how to approve it, and then its rule and fingerprint.

use std::collections::{BTreeMap, BTreeSet};

use super::once::Group;
use super::venue::Venue;
use crate::base::words::{by_number, listed, visible};
use crate::finding::{Finding, Part};
use crate::policy::Reported;
use crate::policy::approval::Approval;
use crate::policy::settings::FILE;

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
    let entries = BTreeSet::from_iter(all().filter(|_| is_short).flat_map(|each| {
        approvals(each).into_iter().map(move |approval| (file_of(each), approval))
    }));
    // Roots that share a finding may each have a file of their own.
    let mut parts = Vec::new();
    for file in BTreeSet::from_iter(all().map(file_of)) {
        let own =
            Vec::from_iter(entries.iter().filter(|entry| entry.0 == file).map(|entry| &entry.1));
        let (step, code) = if (1..=MOST_ENTRIES).contains(&entries.len()) {
            let nameless = own.iter().any(|approval| approval.name.is_none());
            let reach = if nameless {
                " With no name, an entry covers every environment of its root."
            } else {
                ""
            };
            let entries = Vec::from_iter(own.into_iter().map(Approval::toml));
            (format!("append this to {}.{reach}", visible(file)), entries.join("\n"))
        } else {
            let place = match venue {
                Venue::Plan => "provider \"guard\"".to_owned(),
                _ => format!("{}, above any table", visible(file)),
            };
            let own = all().filter(|each| file_of(each) == file);
            let own = BTreeSet::from_iter(own.map(|each| each.fingerprint.as_str()));
            (format!("add this to {place}:"), format!("approve = {:?}", Vec::from_iter(own)))
        };
        parts.extend([format!("If this is meant, {step}").into(), Part::Code(code)]);
    }
    parts.push(last);
    parts
}

/// The settings file that its approvals count their `root` from.
fn file_of(finding: &Reported) -> &str {
    finding.terms.as_ref().map_or(FILE, |terms| &terms.file)
}
