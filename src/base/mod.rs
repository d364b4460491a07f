//! Addresses, globs and plain helpers, which every layer uses.

pub mod address;
pub mod digest;
pub mod failure;
pub mod key_set;
pub mod paths;
pub mod pattern;
pub mod value;
pub mod words;
