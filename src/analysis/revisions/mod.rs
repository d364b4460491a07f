//! What a change to the code does to any caller's objects, found by trials with made-up values.

pub mod callers;
mod constants;
pub mod edition;
pub mod samples;
pub mod successor;
pub mod trial;
