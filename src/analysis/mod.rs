//! Facts about changes and code, for the rules to judge.

pub mod cause;
pub mod matching;
pub mod merge;
pub mod positions;
pub mod revisions;
