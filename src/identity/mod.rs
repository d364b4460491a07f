//! Which object went where. One vocabulary for `guard_instances` and `check`.

mod by_id;
mod displaced;
pub mod explain;
mod moves;

pub use by_id::{Instance, Known, Remembered, Trace, Whereabouts, trace};
pub use displaced::{Displaced, Dropped, Fate, Obstacles};
pub use moves::{Move, moved_blocks};
