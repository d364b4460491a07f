//! The rules of `guard_instances`: what a plan does to the objects that a guard remembers.

mod approvals;
pub mod by_id;
mod comparison;
mod destroy;
mod displacement;
mod fingerprint;
mod guard;
mod guard_removed;
#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;
mod unverifiable;

pub use fingerprint::tie_to_guard;
pub use guard::{Memory, Planned};
pub use guard_removed::{Telling, guard_removed};

use super::options::Approver;
use crate::base::address::Address;
use crate::finding::Finding;
use comparison::Comparison;

pub fn judge(memory: &Memory, planned: &Planned, approver: &dyn Approver) -> Vec<Finding> {
    let comparison = Comparison::new(memory, planned, approver);
    let mut findings = Vec::from_iter(unverifiable::check(&comparison));
    let displacements = displacement::check(&comparison);
    let destroy = destroy::check(&comparison, &displacements);
    findings.extend(displacements.findings.into_iter().chain(destroy));
    findings
}
