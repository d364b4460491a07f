//! All editing of a user's code.

pub mod align;
pub mod files;
pub mod insert;
pub mod remove;
pub mod splice;
