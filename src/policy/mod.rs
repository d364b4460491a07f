//! The one place where settings and approvals apply, and where one finding stands for another.

pub mod approval;
mod decision;
mod filter;
pub mod list;
pub mod rewriting;
pub mod settings;
#[cfg(test)]
mod tests;
mod unit;

use std::sync::Arc;

use crate::rules::Options;
use approval::{Approvals, Terms};
pub use decision::{Decision, PlanSummary, Reported, RootName, decide};
pub use filter::{Filter, Severities};
use list::List;
pub use unit::Unit;

/// All that the user has said about one root, plan or module.
#[derive(Clone, Default)]
pub struct Policy {
    pub options: Options,
    pub filter: Filter,
    pub lists: Vec<Arc<List>>,
    /// Those of each settings file. The last is the nearest, which new entries are offered for.
    /// Empty where `[[approval]]` entries are not read.
    pub approvals: Vec<(Arc<Approvals>, Terms)>,
    /// The workspace that was planned, if it is known and disposable.
    pub disposable: Option<String>,
}
