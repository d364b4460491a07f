//! Why an object is replaced. Each object and each value is traced once, and each file states its limits.

mod chain;
mod flow;
mod lookup;
mod reads;
mod trace;

pub use chain::{Cause, Chain, Hold, Start};
pub use trace::Tracer;
