//! The roots of a repository, their environments, and which of them a change affects. Paths are real.

mod affected;
mod change;
mod environments;
mod folder;
mod survey;

pub use affected::{Target, affected};
pub use change::Change;
pub use environments::{Environment, environments, idle_patterns};
pub use survey::Survey;
