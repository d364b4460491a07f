//! What has been matched so far, and what is in doubt.

use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::AtomicIsize;

use foldhash::HashMap;

use super::attributes::Attributes;
use crate::base::address::Address;
use crate::change::model::Plan;
use crate::change::texts::Text;

#[derive(Clone, Copy, PartialEq)]
pub struct Match {
    /// The change at whose address the object is wanted.
    pub slot: usize,
    /// Several mappings fit, and `slot` is only one of them.
    pub ambiguous: bool,
    /// The object whose match this one follows.
    pub leader: Option<usize>,
}

/// A pair that may be one object, or two. Neither side counts as matched.
pub struct Doubt {
    pub object: usize,
    pub slot: usize,
    pub reason: Reason,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reason {
    /// The values at one path pass to other instances, and those at another stay.
    TwoReadings {
        moves: Text,
        stays: Text,
    },
    /// It has no name, and its `for_each` key changes.
    OtherKey,
    /// It has no name, and its old block keeps other instances.
    OtherPool,
    NoArguments,
    /// It is a credential with no name, and only its label is new.
    Rotation,
}

/// The lists other than `doubts` have one entry for each change.
pub struct Matching<'a> {
    pub(super) plan: &'a Plan,
    pub(super) attributes: Attributes<'a>,
    /// For an object that is wanted at another address.
    pub matches: Vec<Option<Match>>,
    /// For a slot, an object from another address that is wanted in it.
    pub claims: Vec<Option<usize>>,
    pub doubts: Vec<Doubt>,
    pub(super) in_doubt: Vec<bool>,
    /// The object keeps the name or the key that tells it from its siblings.
    pub keeps_name: Vec<bool>,
    /// How many more candidates may be looked at, or less than none once a limit was reached.
    pub(super) budget: AtomicIsize,
    /// The paths that tell it from its siblings.
    pub(super) identity: Vec<Option<Arc<[Text]>>>,
    pub(super) at: HashMap<&'a Address, usize>,
}
