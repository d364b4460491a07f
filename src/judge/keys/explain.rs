//! The findings of `guard_keys`. They hold keys and the sets' names, never a map's values.

use super::compare::{Missing, Reason};
use super::key_set::Flaw;
use super::{Expectation, near_miss};
use crate::base::words::{bare, count, listed, quoted};
use crate::finding::Finding;
use crate::finding::rule::Rule;

const MISSING_KEY: Rule = Rule {
    name: "missing_key",
    summary: "A set lacks a key",
    advice: "Add the key to the set that lacks it, or correct its spelling.",
};
const INVALID_KEY: Rule = Rule {
    name: "invalid_key",
    summary: "A key is duplicate, blank, null or misnamed",
    advice: "Correct or remove the key where the set is defined.",
};
const TOO_FEW_KEYS: Rule = Rule {
    name: "too_few_keys",
    summary: "A set is too small",
    advice: "Check the input that the set is made from, or lower min_size.",
};

pub fn findings(expectation: &Expectation, missing: &Missing<'_>) -> Vec<Finding> {
    let checks = [
        missing_key(expectation, missing),
        invalid_key(expectation),
        too_few_keys(expectation),
        unverifiable(expectation),
    ];
    checks.into_iter().flatten().collect()
}

fn missing_key(expectation: &Expectation, missing: &Missing<'_>) -> Option<Finding> {
    let lacking: Vec<_> = missing.iter().filter(|(_, keys)| !keys.is_empty()).collect();
    let longest = lacking.iter().map(|(_, keys)| keys.len()).max()?;
    let tally = lacking
        .iter()
        .map(|(set, keys)| format!("{} lacks {}", bare(set), count(keys.len(), "key")));
    // The sets take turns, so that one with many gaps does not crowd the others out.
    let rows = (0..longest).flat_map(|turn| {
        lacking.iter().filter_map(move |(set, keys)| Some((**set, *keys.get(turn)?)))
    });
    let title = format!("Keys are missing: {}", listed(tally));
    let gaps = rows.clone().flat_map(|(set, (key, _))| [set, key]);
    let finding = Finding::error(MISSING_KEY, title).identified_by(gaps).table(
        rows,
        |(set, (key, reason))| {
            let why = match reason {
                Reason::HeldBy(other) => format!("which {} has", bare(other)),
                Reason::Required => "which is required".to_owned(),
            };
            let is_accounted_for = |own: &str| match reason {
                Reason::HeldBy(other) => expectation.sets[other].contains(own),
                Reason::Required => expectation.required.contains(own),
            };
            let candidates = expectation.sets[set].keys().filter(|own| !is_accounted_for(own));
            let hint = near_miss::find(key, candidates)
                .map_or_else(String::new, |(own, how)| format!("; its {} {how}", quoted(own)));
            vec![bare(set), format!("lacks {}, {why}{hint}", quoted(key))]
        },
    );
    Some(finding.text("Add each key where it is missing, or remove it where it is not wanted."))
}

fn invalid_key(expectation: &Expectation) -> Option<Finding> {
    let mut faults: Vec<(&str, String)> = Vec::new();
    for (name, set) in &expectation.sets {
        faults.extend(set.flaws().map(|flaw| (name.as_str(), flaw.describe())));
        if let Some(pattern) = &expectation.pattern {
            let misfits = set.keys().filter(|key| !pattern.is_match(key));
            let describe =
                |key| format!("{} does not match {}", quoted(key), quoted(pattern.as_str()));
            faults.extend(misfits.map(|key| (name.as_str(), describe(key))));
        }
    }
    (!faults.is_empty()).then(|| {
        Finding::error(INVALID_KEY, format!("Found {}", count(faults.len(), "invalid key")))
            .identified_by(faults.iter().flat_map(|(set, fault)| [*set, fault]))
            .table(faults, |(set, fault)| vec![bare(set), fault])
            .text("Correct or remove each one.")
    })
}

impl Flaw<'_> {
    pub fn describe(&self) -> String {
        match self {
            Self::Null(at) => format!("the key at position {at} is null"),
            Self::Blank(at) => format!("the key at position {at} is empty"),
            Self::Duplicate(key, at) => {
                format!(
                    "{} is a duplicate, at positions {}",
                    quoted(key),
                    listed(at.iter().map(usize::to_string))
                )
            }
        }
    }
}

fn too_few_keys(expectation: &Expectation) -> Option<Finding> {
    let sizes = expectation
        .sets
        .iter()
        .map(|(name, set)| (name, set.keys().len().saturating_add(set.room())));
    let small: Vec<_> = sizes.filter(|(_, size)| *size < expectation.min_size).collect();
    (!small.is_empty()).then(|| {
        let title = format!("Each set needs at least {}", count(expectation.min_size, "key"));
        let sizes =
            small.iter().map(|(name, size)| format!("{name} {size}/{}", expectation.min_size));
        Finding::error(TOO_FEW_KEYS, title)
            .identified_by(sizes)
            .table(small, |(name, size)| vec![bare(name), format!("has {size}")])
    })
}

fn unverifiable(expectation: &Expectation) -> Option<Finding> {
    let unknowns = expectation.unknowns();
    (!unknowns.is_empty()).then(|| {
        Finding::error(Rule::UNVERIFIABLE, "Cannot verify the key sets")
            .identified_by(&unknowns)
            .text(format!("Only the apply will know {}.", listed(unknowns)))
            .text(
                "Use keys that the code sets, such as names or those of a for_each, rather than \
                 ids that a provider computes. Unknown values under known keys are fine.",
            )
            .beyond_approval()
    })
}
