//! What named sets lack. Everything found here holds however the unknowns resolve.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use super::KeySet;
use crate::base::words::bare;

#[derive(Default)]
pub struct Expectation {
    pub sets: BTreeMap<String, KeySet>,
    pub subset_of: Option<String>,
    pub required: BTreeSet<String>,
    pub min_size: usize,
    pub pattern: Option<Regex>,
    /// The arguments, other than single sets, that are not known yet.
    pub unknown_arguments: Vec<&'static str>,
}

/// Why a set should hold a key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason<'a> {
    HeldBy(&'a str),
    Required,
}

/// For each set that is wholly known, the keys that it lacks.
pub type Missing<'a> = BTreeMap<&'a str, Vec<(&'a str, Reason<'a>)>>;

impl Expectation {
    pub fn unknowns(&self) -> Vec<String> {
        let sets = self.sets.iter().filter(|(_, set)| !set.is_known());
        let sets = sets.map(|(name, _)| format!("the keys of {}", bare(name)));
        self.unknown_arguments.iter().map(|&name| name.to_owned()).chain(sets).collect()
    }
}

pub fn compare(expectation: &Expectation) -> Missing<'_> {
    let Expectation { sets, subset_of, required, unknown_arguments, .. } = expectation;
    let required: BTreeMap<&str, Reason<'_>> =
        required.iter().map(|key| (&**key, Reason::Required)).collect();
    let mut everything = required.clone();
    for (name, set) in sets {
        for key in set.keys() {
            everything.entry(key).or_insert(Reason::HeldBy(name));
        }
    }
    let holds_everything = |name: &String| match subset_of {
        Some(superset) => superset == name,
        None => !unknown_arguments.contains(&"subset_of"),
    };
    let known_sets = sets.iter().filter(|(_, set)| set.is_known());
    known_sets
        .map(|(name, set)| {
            let wanted = if holds_everything(name) { &everything } else { &required };
            let lacking = wanted.iter().filter(|(key, _)| !set.contains(key));
            (name.as_str(), lacking.map(|(&key, &reason)| (key, reason)).collect())
        })
        .collect()
}
