//! What a plan tells beside its changes of why they come about.

use foldhash::{HashMap, HashSet};

use crate::base::address::Address;

#[derive(Default)]
pub struct History {
    pub reads: Vec<LateRead>,
    /// For a replaced object, each path that changed outside Terraform, with what it was before.
    pub drift: HashMap<Address, Vec<(String, Option<String>)>>,
    /// For a replaced object, all the blocks that it depends on in any way.
    pub dependencies: HashMap<Address, Vec<String>>,
    /// The attributes of each block that some change uses. An empty one stands for the whole object.
    pub used: HashMap<String, HashSet<String>>,
}

/// A data source that is not read until the apply.
pub struct LateRead {
    pub address: Address,
    /// Otherwise it only waits for a change.
    pub has_unknown_arguments: bool,
    /// The attributes that the plan does not know.
    pub unknown: HashSet<String>,
}
