//! One side's code, and the values at hand for it.

use std::cell::OnceCell;
use std::sync::Arc;

use crate::base::failure::Failure;
use crate::change::code::inventory::{Inventory, Side};
use crate::change::code::outline::Outline;
use crate::change::wiring::Wiring;
use crate::lang::eval::{self, Inputs};
use crate::lang::load::{Configuration, Definition, Kind};

pub struct Edition<'a> {
    pub configuration: &'a Configuration,
    pub inputs: Inputs,
    pub outline: Outline,
    /// The plans of all callers share it.
    pub(super) wiring: OnceCell<Arc<Wiring>>,
}

impl<'a> Edition<'a> {
    pub fn new(configuration: &'a Configuration, inputs: Inputs) -> Result<Self, Failure> {
        Ok(Self {
            configuration,
            inputs,
            outline: Outline::of(configuration)?,
            wiring: OnceCell::new(),
        })
    }

    /// Those whose value or default is another than before.
    pub fn changed_variables(&self, old: &Self) -> impl Iterator<Item = &str> {
        let value = |side: &Self, name: &str| {
            let default = || {
                eval::constant(
                    side.configuration
                        .root
                        .module
                        .definition(&format!("var.{name}"))?
                        .get("default")?,
                )
                .ok()
            };
            side.inputs.variables.get(name).cloned().or_else(default)
        };
        let names = self.configuration.root.module.all(Kind::Variable).map(Definition::name);
        names.filter(move |name| {
            value(self, name)
                .zip(value(old, name))
                .is_some_and(|(new, old)| eval::equality::equals(&new, &old) == Some(false))
        })
    }

    pub fn side<'s>(&'s self, inventory: &'s Inventory) -> Side<'s> {
        Side { outline: &self.outline, inventory }
    }
}

/// A file of a git revision has the same name as the working file, which may be sound.
pub fn in_old_revision(failure: Failure) -> Failure {
    Failure { cause: format!("in the old revision, {}", failure.cause), ..failure }
}
