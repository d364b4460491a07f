//! Why an object is replaced. Each object and each value is traced once, and each file states its limits.

mod chain;
mod flow;
mod lookup;
mod reads;
mod telling;
mod trace;

pub use chain::{Chain, Start};
pub use telling::explain;
pub use trace::Tracer;
