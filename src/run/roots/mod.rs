//! The roots of a repository, their environments, and which of them a change affects. Paths are real.

mod affected;
mod environments;
mod reach;
mod survey;

pub use affected::{Change, Target, affected};
pub use environments::{Environment, environments, idle_patterns};
pub use reach::{Reached, Sides};
pub use survey::Survey;
