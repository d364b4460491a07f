//! Key-set comparison, for `guard_keys` and the key functions.

mod compare;
pub mod near_miss;

pub use crate::base::key_set::{Element, Flaw, KeySet};
pub use compare::{Expectation, Missing, Reason, compare};
