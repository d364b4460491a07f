//! The rules of `guard_instances`: what a plan does to the objects that a guard remembers.

mod approval_use;
mod approvals;
pub mod by_id;
mod comparison;
mod destroy;
mod displacement;
mod fingerprint;
mod guard_removed;
#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;
mod unverifiable;

pub use fingerprint::unapproved;
pub use guard_removed::{Telling, guard_removed};

use by_id::{Instance, Known, Remembered};

use super::finding::Finding;
use crate::base::address::Address;
use comparison::Comparison;

/// What a guard stored at its last apply.
#[derive(Clone, Debug)]
pub struct Memory {
    pub address: Address,
    pub objects: Vec<Remembered>,
}

/// A guard's arguments in this plan. Approvals that are unknown have been left out.
#[derive(Clone, Debug)]
pub struct Planned {
    pub address: Address,
    pub instances: Known<Vec<Instance>>,
    pub allow_destroy: Vec<String>,
    pub max_destroy: usize,
}

/// Those of the provider block's entries that approve the loss of one of these objects.
pub fn spent<'a>(memory: &Memory, planned: &Planned, entries: &'a [String]) -> Vec<&'a String> {
    if entries.is_empty() {
        return Vec::new();
    }
    let comparison = Comparison::new(memory, planned, entries);
    let lost = comparison.cases.iter().filter(|case| case.trace.id_at.is_none());
    let handles: foldhash::HashSet<&str> =
        lost.flat_map(|case| approvals::handles(case.object, approvals::Scope::Provider)).collect();
    entries.iter().filter(|entry| handles.contains(entry.as_str())).collect()
}

/// `provider_approvals` is the provider block's `allow_destroy`.
pub fn judge(memory: &Memory, planned: &Planned, provider_approvals: &[String]) -> Vec<Finding> {
    let comparison = Comparison::new(memory, planned, provider_approvals);
    let mut findings = Vec::from_iter(unverifiable::check(&comparison));
    let displacements = displacement::check(&comparison);
    let destroy = destroy::check(&comparison, &displacements);
    findings.extend(displacements.findings);
    findings.extend(destroy);
    findings.extend(approval_use::unused(&comparison));
    findings
}
