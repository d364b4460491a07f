//! A set is too small.

use crate::analysis::keys::Expectation;
use crate::base::words::{bare, count};
use crate::finding::Finding;
use crate::finding::rule::Rule;

pub const RULE: Rule = Rule {
    name: "too_few_keys",
    summary: "A set is too small",
    advice: "Check the input that the set is made from, or lower min_size.",
};

pub fn find(expectation: &Expectation) -> Option<Finding> {
    let sizes = expectation
        .sets
        .iter()
        .map(|(name, set)| (name, set.keys().len().saturating_add(set.room())));
    let small: Vec<_> = sizes.filter(|(_, size)| *size < expectation.min_size).collect();
    (!small.is_empty()).then(|| {
        let title = format!("Each set needs at least {}", count(expectation.min_size, "key"));
        let sizes =
            small.iter().map(|(name, size)| format!("{name} {size}/{}", expectation.min_size));
        Finding::error(RULE, title)
            .identified_by(sizes)
            .table(small, |(name, size)| vec![bare(name), format!("has {size}")])
    })
}
