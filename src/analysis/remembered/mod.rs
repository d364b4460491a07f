//! What a plan does to the objects that a `guard_instances` remembers.

pub mod by_id;
pub mod comparison;

use crate::base::address::Address;
use by_id::{Instance, Known, Remembered};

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
