//! What state holds, and where the code wants it.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::address::{Address, Move};

#[derive(Default)]
pub struct Rearrangement {
    /// From where state has an object to where the code wants it.
    pub pairs: Vec<Move>,
    /// Objects that the code no longer asks for, from where state has each to where a `moved`
    /// block takes it, which is usually the same address. One that is in the way is parked.
    pub dropped: Vec<Move>,
    pub occupied: BTreeSet<Address>,
    /// What the code asks for. Nothing is parked there.
    pub declared: BTreeSet<Address>,
    /// The ids that are known and may be shown.
    pub ids: BTreeMap<Address, String>,
}
