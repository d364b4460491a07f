//! Key-set comparison, for `guard_keys` and the key functions.

mod compare;
mod explain;
mod key_set;
mod near_miss;
#[cfg(test)]
mod tests;

pub use compare::{Expectation, compare};
pub use explain::findings;
pub use key_set::{Element, Flaw, KeySet};
