//! What the user asks of `protect`.

use std::path::Path;

use super::retired::Retirement;
use crate::base::address::Address;
use crate::base::failure::Failure;
use crate::base::pattern::Patterns;
use crate::knowledge::stateful;

pub struct Request<'a> {
    pub protect: Vec<String>,
    pub ignore: Vec<String>,
    pub wants_plan_guard: bool,
    pub retirement: &'a Retirement,
    /// Otherwise only new blocks for the top folder count, as nothing else can be printed.
    pub writes: bool,
    /// Whether a module's folder lies in the one that the user named.
    pub is_inside: &'a dyn Fn(&Path) -> bool,
}

/// Which blocks need a guard.
pub struct Scope {
    protect: Patterns,
    pub ignore: Patterns,
}

impl Scope {
    pub fn new(protect: &[String], ignore: &[String]) -> Result<Self, Failure> {
        let patterns =
            |globs| Patterns::new(globs).map_err(|error| Failure::of("protect or ignore", error));
        Ok(Self { protect: patterns(protect)?, ignore: patterns(ignore)? })
    }

    pub fn holds(&self, block: &Address) -> bool {
        let spellings = [block.clone(), block.without_keys()];
        spellings.iter().any(|spelled| stateful::holds_data(spelled, &self.protect))
            && !spellings.iter().any(|spelled| self.ignore.cover(&spelled.to_string()))
    }
}
