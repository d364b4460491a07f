//! The model of a change, and its sources: a plan, two revisions of the code, or a snapshot.

mod action;
pub mod code;
pub mod forced;
pub mod history;
pub mod model;
pub mod plan;
pub mod sights;
pub mod snapshot;
pub mod texts;
pub mod wiring;
