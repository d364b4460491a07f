//! People read what several findings share once. The formats for programs keep each finding.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::hash::Hash;

use foldhash::HashMap;

use crate::base::words::{count, visible};
use crate::finding::fix::Fix;
use crate::finding::{Finding, Part};

const MOST_ROWS: usize = 20;

pub fn told_once(findings: &[Finding]) -> Vec<Cow<'_, Finding>> {
    let cause = |finding: &Finding| {
        Some((finding.behind.clone()?, finding.plan.clone(), finding.is_error()))
    };
    let by_cause = merged(findings.iter().map(Cow::Borrowed), cause, with_one_cause);
    let sameness = |finding: &Finding| {
        finding.root.as_ref()?;
        let fixes = Vec::from_iter(finding.fixes().map(Fix::code));
        // Roots differ in how many objects they lose, and in what they call a shared module.
        let subject = finding
            .address()
            .map_or_else(|| finding.title.clone(), |address| address.last_block().to_owned());
        Some((finding.rule, finding.severity, subject, finding.location.clone(), fixes))
    };
    merged(by_cause, sameness, in_many_roots)
}

/// Those with no key stay alone.
fn merged<'a, Key: Hash + Eq>(
    findings: impl IntoIterator<Item = Cow<'a, Finding>>,
    key: impl Fn(&Finding) -> Option<Key>,
    reword: fn(&mut Finding, &[Finding]),
) -> Vec<Cow<'a, Finding>> {
    let (mut firsts, mut groups) = (Vec::new(), HashMap::<_, (usize, Vec<Finding>)>::default());
    for finding in findings {
        match key(&finding).map(|key| groups.entry(key)) {
            Some(Entry::Occupied(group)) => group.into_mut().1.push(finding.into_owned()),
            Some(Entry::Vacant(group)) => {
                group.insert((firsts.len(), Vec::new()));
                firsts.push(finding);
            }
            None => firsts.push(finding),
        }
    }
    for (position, others) in groups.into_values().filter(|(_, others)| !others.is_empty()) {
        let whole = firsts[position].to_mut();
        reword(whole, &others);
        for mut other in others {
            whole.stands_for.append(&mut other.stands_for);
            whole.stands_for.push(other);
        }
    }
    firsts
}

fn in_many_roots(first: &mut Finding, others: &[Finding]) {
    let names = first.plan.iter().chain(others.iter().flat_map(|other| &other.plan));
    let names = Vec::from_iter(names.map(|name| visible(name)));
    first.facts.insert(
        0,
        Part::Text(format!(
            "The same is found in {}. What follows is for the first.",
            names.join(", ")
        )),
    );
    first.plan = Some(format!("{} and {} more", names[0], others.len()));
}

/// Each starts with the table of its objects.
fn with_one_cause(first: &mut Finding, others: &[Finding]) {
    let objects = first.losses.len() + others.iter().map(|other| other.losses.len()).sum::<usize>();
    first.title = format!(
        "{} would be replaced, because of {}",
        count(objects, "object"),
        first.behind.as_deref().unwrap_or_default()
    );
    if let Some(Part::Table { rows, omitted, .. }) = first.facts.first_mut() {
        for other in others {
            if let Some(Part::Table { rows: more, .. }) = other.facts.first() {
                rows.extend(more.iter().take(MOST_ROWS.saturating_sub(rows.len())).cloned());
            }
        }
        let columns = rows.iter().map(Vec::len).max().unwrap_or_default();
        rows.iter_mut().for_each(|row| row.resize(columns, String::new()));
        *omitted = objects.saturating_sub(rows.len());
    }
}
