//! The rules through the whole pipeline, by what they are given.

mod approvals;
mod instance_properties;
mod instances;
mod keys;
mod lint;
pub mod plans;
mod revisions;

use crate::finding::Finding;
use crate::policy::{self, Policy, Unit};

/// What is left of the findings after the policy.
fn decided(policy: Policy, judge: impl FnOnce(&mut Unit)) -> Vec<Finding> {
    let mut unit = Unit::new(policy);
    judge(&mut unit);
    policy::decide([unit]).findings.into_iter().map(|reported| reported.finding).collect()
}
