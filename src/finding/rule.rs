//! What a rule is. Each is defined in its own file of `rules/`.

use std::collections::BTreeSet;

use crate::base::words::quoted;

/// Its name is part of the public contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Rule {
    pub name: &'static str,
    pub summary: &'static str,
    /// What to do, in brief. The rule's page says more.
    pub advice: &'static str,
}

impl Rule {
    /// The one of `known` with this name.
    pub fn named(name: &str, known: &[Self]) -> Result<Self, String> {
        known.iter().copied().find(|rule| rule.name == name).ok_or_else(|| {
            let names: BTreeSet<&str> = known.iter().map(|rule| rule.name).collect();
            format!(
                "there is no rule {}; the rules are {}",
                quoted(name),
                Vec::from_iter(names).join(", ")
            )
        })
    }
}
