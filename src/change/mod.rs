//! The model of a change, and its sources: a plan, or two revisions of the code.

mod action;
pub mod attributes;
pub mod code;
pub mod forced;
pub mod history;
pub mod model;
pub mod plan;
pub mod texts;
pub mod wiring;
