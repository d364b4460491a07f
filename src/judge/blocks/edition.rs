//! One side's code, and the values at hand for it.

use super::{Failure, Inventory, Outline, Side};
use crate::lang::eval::Inputs;
use crate::lang::load::Configuration;

pub struct Edition<'a> {
    pub(super) configuration: &'a Configuration,
    pub(super) inputs: Inputs,
    pub(super) outline: Outline,
}

impl<'a> Edition<'a> {
    pub fn new(configuration: &'a Configuration, inputs: Inputs) -> Result<Self, Failure> {
        Ok(Self { configuration, inputs, outline: Outline::of(configuration)? })
    }

    pub(super) fn side<'s>(&'s self, inventory: &'s Inventory) -> Side<'s> {
        Side { outline: &self.outline, inventory }
    }
}

/// A file of a git revision has the same name as the working file, which may be sound.
pub fn in_old_revision(failure: Failure) -> Failure {
    Failure { cause: format!("in the old revision, {}", failure.cause), ..failure }
}
