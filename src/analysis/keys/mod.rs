//! Key-set comparison, for `guard_keys` and the key functions.

mod compare;
mod key_set;
pub mod near_miss;

pub use compare::{Expectation, Missing, Reason, compare};
pub use key_set::{Element, Flaw, KeySet};
