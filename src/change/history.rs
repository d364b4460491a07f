//! What a plan tells beside its changes of why they come about.

use foldhash::{HashMap, HashSet};

use super::action::Action;
use super::attributes::Attributes;
use super::model::Change;
use crate::base::address::Address;

#[derive(Default)]
pub struct History {
    pub reads: Vec<LateRead>,
    pub drift: HashMap<Address, Drift>,
    /// For a replaced object, all the blocks that it depends on in any way.
    pub dependencies: HashMap<Address, Vec<String>>,
    /// The attributes of each block that some change uses. An empty one stands for the whole object.
    pub used: HashMap<String, HashSet<String>>,
}

impl History {
    pub fn drift_of(&self, change: &Change) -> Option<&Drift> {
        self.drift.get(&change.address).filter(|_| !change.deposed)
    }
}

/// What happened to an object outside Terraform. One that has vanished is a delete.
pub struct Drift {
    pub action: Action,
    /// From what the state had to what the provider found.
    pub attributes: Attributes,
    /// For a replaced object, each path that changed, with what it was before.
    pub paths: Vec<(String, Option<String>)>,
}

/// A data source that is not read until the apply.
pub struct LateRead {
    pub address: Address,
    /// Otherwise it only waits for a change.
    pub has_unknown_arguments: bool,
    /// The attributes that the plan does not know.
    pub unknown: HashSet<String>,
}
