//! What protects an object's data goes, while the object stays.

use super::shared::harms;
use super::shared::scope::{Flagged, Scope};
use crate::analysis::updates::Harm;
use crate::finding::Finding;
use crate::finding::rule::Rule;

pub const RULE: Rule = Rule {
    name: "safeguard_removed",
    summary: "Deletion protection, backups, versioning or a lock goes",
    advice: "Keep the safeguard, or approve the change if it is meant.",
};

pub fn find(scope: &Scope<'_>) -> Vec<Flagged> {
    let describe = |harm: &Harm| match harm {
        Harm::Safeguard(name) => Some([(*name).to_owned(), "on until now".to_owned()]),
        _ => None,
    };
    let finding = |subject: &str, lost: &str, _| {
        Finding::warning(RULE, format!("{subject} would give up {lost}"))
            .remedy("Unless that is meant, keep the old setting. Without it, a later mistake may be beyond repair.")
    };
    harms::flag(scope, describe, finding)
}
