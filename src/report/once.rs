//! People read what several findings share once. The formats for programs keep each finding.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::ops::Deref;

use foldhash::HashMap;

use crate::base::words::{count, visible};
use crate::finding::fix::Fix;
use crate::finding::{Message, Part};
use crate::policy::Reported;

const MOST_ROWS: usize = 20;

/// One finding, reworded to tell the others too.
pub struct Group<'a> {
    first: Cow<'a, Reported>,
    pub others: Vec<Cow<'a, Reported>>,
}

impl<'a> From<&'a Reported> for Group<'a> {
    fn from(only: &'a Reported) -> Self {
        Self { first: Cow::Borrowed(only), others: Vec::new() }
    }
}

impl Deref for Group<'_> {
    type Target = Reported;

    fn deref(&self) -> &Reported {
        &self.first
    }
}

pub fn told_once(findings: &[Reported]) -> Vec<Group<'_>> {
    let cause = |finding: &Reported| {
        Some((finding.message.sole_cause.clone()?, finding.plan.clone(), finding.is_error()))
    };
    let by_cause = merged(findings.iter().map(Group::from), cause, with_one_cause);
    let mut seen: HashMap<_, usize> = HashMap::default();
    let sameness = |finding: &Reported| {
        finding.root.as_ref()?;
        let fixes = Vec::from_iter(finding.fixes().map(Fix::code));
        // Roots differ in how many objects they lose, and in what they call a shared module.
        let subject = finding.address().map_or_else(
            || finding.message.title.clone(),
            |address| address.last_block().to_owned(),
        );
        let key = (finding.rule, finding.severity, subject, finding.location.clone(), fixes);
        // Two calls of a module in one root are two losses.
        let earlier = seen.entry((key.clone(), finding.plan.clone())).or_default();
        *earlier += 1;
        Some((key, *earlier))
    };
    merged(by_cause, sameness, in_many_roots)
}

/// Those with no key stay alone.
fn merged<'a, Key: Hash + Eq>(
    findings: impl IntoIterator<Item = Group<'a>>,
    mut key: impl FnMut(&Reported) -> Option<Key>,
    reword: fn(&mut Reported, &[Group<'_>]),
) -> Vec<Group<'a>> {
    let (mut firsts, mut groups) = (Vec::new(), HashMap::<_, (usize, Vec<Group<'_>>)>::default());
    for finding in findings {
        match key(&finding).map(|key| groups.entry(key)) {
            Some(Entry::Occupied(group)) => group.into_mut().1.push(finding),
            Some(Entry::Vacant(group)) => {
                group.insert((firsts.len(), Vec::new()));
                firsts.push(finding);
            }
            None => firsts.push(finding),
        }
    }
    for (position, others) in groups.into_values().filter(|(_, others)| !others.is_empty()) {
        let whole = &mut firsts[position];
        reword(whole.first.to_mut(), &others);
        whole.others.extend(
            others.into_iter().flat_map(|other| other.others.into_iter().chain([other.first])),
        );
    }
    firsts
}

fn in_many_roots(first: &mut Reported, others: &[Group<'_>]) {
    let name = |finding: &Reported| {
        let own = finding
            .address()
            .filter(|_| finding.subject != first.subject)
            .map(|address| format!(" at {address}"));
        visible(finding.plan.as_deref().unwrap_or_default()) + &own.unwrap_or_default()
    };
    let names =
        Vec::from_iter([name(first)].into_iter().chain(others.iter().map(|other| name(other))));
    let lead = format!("The same is found in {}. What follows is for the first.", names.join(", "));
    first.finding.message.explanation.insert(0, Part::Text(lead));
    first.plan = Some(format!("{} and {} more", names[0], others.len()));
}

/// Each starts with the table of its objects.
fn with_one_cause(first: &mut Reported, others: &[Group<'_>]) {
    let objects = first.losses.len() + others.iter().map(|other| other.losses.len()).sum::<usize>();
    let Message { title, explanation, sole_cause, .. } = &mut first.finding.message;
    *title = format!(
        "{} would be replaced, because of {}",
        count(objects, "object"),
        sole_cause.as_deref().unwrap_or_default()
    );
    if let Some(Part::Table { rows, omitted, .. }) = explanation.first_mut() {
        for other in others {
            if let Some(Part::Table { rows: more, .. }) = other.message.explanation.first() {
                rows.extend(more.iter().take(MOST_ROWS.saturating_sub(rows.len())).cloned());
            }
        }
        let columns = rows.iter().map(Vec::len).max().unwrap_or_default();
        rows.iter_mut().for_each(|row| row.resize(columns, String::new()));
        *omitted = objects.saturating_sub(rows.len());
    }
}
