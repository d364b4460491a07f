//! Settings and approvals: findings go in, and a decision comes out.

pub mod approval;
mod decision;
mod ledger;
pub mod list;
pub mod rewriting;
pub mod settings;
#[cfg(test)]
mod tests;
mod unused;

pub use decision::{Decision, PlanSummary, Unit, decide};
pub use ledger::{Policy, Standing};
pub use unused::unused;
