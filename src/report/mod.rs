//! What every rule produces, and how it is worded.

mod finding;
mod plain;
mod rule;
pub mod words;

pub use finding::{Finding, Part, Severity};
pub use rule::Rule;
