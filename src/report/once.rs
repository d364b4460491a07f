//! People read what several findings share once. The formats for programs keep each finding.

use std::borrow::Cow;

use indexmap::IndexMap;

use crate::base::words::count;
use crate::judge::finding::{Finding, Part};

const MOST_ROWS: usize = 20;

pub fn told_once(findings: &[Finding]) -> Vec<Cow<'_, Finding>> {
    let mut groups: IndexMap<_, Vec<&Finding>, foldhash::fast::RandomState> = IndexMap::default();
    for (position, finding) in findings.iter().enumerate() {
        let shared =
            finding.behind.as_ref().map(|cause| (cause, &finding.plan, finding.is_error()));
        groups.entry(shared.ok_or(position)).or_default().push(finding);
    }
    groups
        .into_values()
        .filter_map(|group| Some(with_one_cause(group.first()?, &group[1..])))
        .collect()
}

/// Each starts with the table of its objects.
fn with_one_cause<'a>(first: &'a Finding, others: &[&Finding]) -> Cow<'a, Finding> {
    let Some(cause) = first.behind.as_ref().filter(|_| !others.is_empty()) else {
        return Cow::Borrowed(first);
    };
    let mut whole = first.clone();
    whole.losses.extend(others.iter().flat_map(|other| other.losses.iter().cloned()));
    whole.stands_for.extend(others.iter().map(|other| (other.rule, other.fingerprint.clone())));
    whole.title =
        format!("{} would be replaced, because of {cause}", count(whole.losses.len(), "object"));
    if let Some(Part::Table { rows, omitted, .. }) = whole.facts.first_mut() {
        for other in others {
            if let Some(Part::Table { rows: more, .. }) = other.facts.first() {
                rows.extend(more.iter().take(MOST_ROWS.saturating_sub(rows.len())).cloned());
            }
        }
        let columns = rows.iter().map(Vec::len).max().unwrap_or_default();
        rows.iter_mut().for_each(|row| row.resize(columns, String::new()));
        *omitted = whole.losses.len().saturating_sub(rows.len());
    }
    Cow::Owned(whole)
}
