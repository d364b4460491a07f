//! How the root module can see that an object, at any depth, is new or replaced: some expression
//! there carries its id, and so is unknown exactly then.

mod finder;
mod follow;
mod sight;
#[cfg(test)]
mod tests;

pub use finder::{Entry, Finder, OUTPUT};
pub use sight::{may_exceed_one, parse_pattern};
