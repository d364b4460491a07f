//! Undoes a shift or a rename in the state, with no edit to the code: first as steps, then as a
//! shell script.

mod order;
#[cfg(test)]
mod properties;
pub mod rearrange;

use std::collections::{BTreeMap, BTreeSet};

use crate::base::address::{Address, Move};
use crate::base::words::shell_quoted;

/// What state holds, and where the code wants it.
#[derive(Default)]
pub struct Rearrangement {
    /// From where state has an object to where the code wants it.
    pub pairs: Vec<Move>,
    /// Objects that the code no longer asks for, from where state has each to where a `moved`
    /// block takes it, which is usually the same address. One that is in the way is parked.
    pub dropped: Vec<Move>,
    pub occupied: BTreeSet<Address>,
    /// What the code asks for. Nothing is parked there.
    pub declared: BTreeSet<Address>,
    /// The ids that are known and may be shown.
    pub ids: BTreeMap<Address, String>,
}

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

const HEADER: &str = "#!/bin/sh
# Moves objects in the state to the addresses where the code wants them. It changes no real object.
# Run it once, in the folder and workspace that were planned, while nobody else applies.
set -eu
";

impl Procedure {
    /// `cli` is the program to run, such as `terraform`.
    pub fn script(&self, cli: &str) -> String {
        let word = |address: &Address| shell_quoted(&address.to_string());
        let held = self.held.iter().map(|(address, id)| match id {
            Some(id) => format!("holds {} {}\n", word(address), shell_quoted(id)),
            None => format!("holds {}\n", word(address)),
        });
        let vacant = self.vacant.iter().map(|address| format!("vacant {}\n", word(address)));
        let parked = self.parked.iter().map(|Move { from, to }| {
            format!("# The code no longer asks for {from}. The next plan destroys it as {to}.\n")
        });
        let steps = self.steps.iter();
        let steps =
            steps.map(|Move { from, to }| format!("state mv {} {}\n", word(from), word(to)));
        format!(
            "{HEADER}\ncli={}\n\n{}\n{}\nsave_a_copy\n\n{}\nfinish\n",
            shell_quoted(cli),
            include_str!("prelude.sh"),
            held.chain(vacant).collect::<String>(),
            parked.chain(steps).collect::<String>(),
        )
    }
}
