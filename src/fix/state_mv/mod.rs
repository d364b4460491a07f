//! Undoes a shift or a rename in the state, with no edit to the code: first as steps, then as a
//! shell script.

mod order;
mod parking;
#[cfg(test)]
mod properties;
pub mod rearrange;
mod request;
mod script;

use std::collections::BTreeSet;

use crate::base::address::{Address, Move};
pub use request::Rearrangement;

/// Moves in an order that never needs an occupied address, and what must be true before them.
#[derive(Debug)]
pub struct Procedure {
    pub steps: Vec<Move>,
    /// Where the dropped objects that were in the way end up.
    pub parked: Vec<Move>,
    /// Each address that must hold an object, with its id if that is known.
    held: Vec<(Address, Option<String>)>,
    vacant: Vec<Address>,
}

impl Rearrangement {
    /// The error says why no procedure is safe.
    pub fn procedure(&self) -> Result<Procedure, String> {
        let order::Order { steps, parked, net } = order::of(self)?;
        let id = |address: &Address| self.ids.get(address);
        // If every object only takes the place of one that looks the same to the script, then
        // a second run would pass its checks, and cross them again.
        let leaves_a_trace = net.iter().any(|(from, to)| {
            !net.contains_key(to) || (id(from).is_some() && id(to).is_some() && id(from) != id(to))
        });
        if !leaves_a_trace {
            return Err("the objects have no ids that may be shown and that tell them apart, so \
                        a script could not tell whether it has run already"
                .to_owned());
        }
        let targets = steps.iter().map(|step| &step.to);
        let vacant: BTreeSet<&Address> = targets.filter(|to| !net.contains_key(to)).collect();
        Ok(Procedure {
            held: net.keys().map(|from| (from.clone(), id(from).cloned())).collect(),
            vacant: vacant.into_iter().cloned().collect(),
            steps,
            parked,
        })
    }
}
