//! The rules: pure functions from plain data to findings.

pub mod blocks;
pub mod changes;
pub mod displaced;
pub mod explain;
pub mod finding;
pub mod fingerprint;
pub mod fix;
pub mod keys;
pub mod lint;
pub mod remembered;
pub mod rule;
pub mod snapshot;
