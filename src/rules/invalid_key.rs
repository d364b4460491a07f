//! A key is duplicate, blank, null or misnamed.

use crate::analysis::keys::{Expectation, Flaw};
use crate::base::words::{bare, count, listed, quoted};
use crate::finding::Finding;
use crate::finding::rule::Rule;

pub const RULE: Rule = Rule {
    name: "invalid_key",
    summary: "A key is duplicate, blank, null or misnamed",
    advice: "Correct or remove the key where the set is defined.",
};

pub fn find(expectation: &Expectation) -> Option<Finding> {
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
        Finding::error(RULE, format!("Found {}", count(faults.len(), "invalid key")))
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
