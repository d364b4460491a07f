//! Which object went where. One vocabulary for `guard_instances` and `check`.

mod by_id;
mod displaced;
pub mod explain;
pub mod naming;

pub use by_id::{Instance, Known, Remembered, Trace, Whereabouts, trace};
pub use displaced::{Displaced, Dropped, Fate, Obstacles};
