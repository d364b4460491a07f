//! What `guard_config` remembers of a configuration, and its verdict on the next one.

pub mod basis;
pub mod deferral;
mod disguise;
mod entries;
pub mod values;
pub mod watching;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::code::inventory::{Inventory, Side};
use super::code::outline::{Outline, Watcher};
use crate::base::address::Address;
use crate::base::failure::Failure;
use crate::lang::eval::{self, Inputs, Origin, Symbol};
use crate::lang::load::{Configuration, Kind};
pub use entries::{APPROVALS, Entries, Unreadable, lacked_values};

#[derive(Default)]
pub struct Snapshot {
    pub outline: Outline,
    pub inventory: Inventory,
    /// The variables that decide keys or names and have no value, each with a block that needs it.
    pub missing: BTreeMap<String, Address>,
    /// The same for the files that guard may not or cannot read. It is not stored.
    pub unread: BTreeMap<String, Address>,
    /// The blocks whose keys or names rest on something unknown.
    pub unverified: BTreeSet<Address>,
    /// An earlier release wrote it, and may have evaluated the same code differently.
    pub is_outdated: bool,
}

/// A provider cannot see `-var`, so not even a default says what a variable holds.
pub fn blank_inputs(configuration: &Configuration) -> Inputs {
    let symbol = |name: &str| Symbol::variable(name).into();
    let variables = configuration.root.module.all(Kind::Variable).map(|variable| variable.name());
    Inputs {
        variables: variables.map(|name| (name.to_owned(), symbol(name))).collect(),
        ..Inputs::default()
    }
}

impl Snapshot {
    pub fn side(&self) -> Side<'_> {
        Side { outline: &self.outline, inventory: &self.inventory }
    }

    /// Whether `guard_config` leaves the object's replacement to `guard_watch`.
    pub fn leaves_to_watch(&self, address: &Address) -> bool {
        self.outline.code(address).is_some_and(|code| code.watcher == Watcher::Watch)
    }

    /// Lets each learn from the other what it does not store.
    pub fn reconcile(old: &mut Self, new: &mut Self) {
        // Only a block's instances show what it sets, and an emptied block has none.
        let filled: HashSet<Address> =
            new.inventory.objects.keys().map(Address::without_keys).collect();
        for (block, code) in &mut new.outline.blocks {
            if let Some(before) = old.outline.blocks.get(block).filter(|_| !filled.contains(block))
            {
                code.arguments.clone_from(&before.arguments);
            }
        }
        disguise::forget_secrets(&mut old.inventory, &new.outline);
        disguise::forget_secrets(&mut new.inventory, &old.outline);
        disguise::reconcile([&mut old.inventory, &mut new.inventory]);
    }

    pub fn take(configuration: &Configuration, inputs: &Inputs) -> Result<Self, Failure> {
        let (outline, expansion) =
            (Outline::of(configuration)?, eval::expand(configuration, inputs)?);
        let mut snapshot =
            Self { inventory: Inventory::of(&outline, &expansion)?, outline, ..Self::default() };
        for (block, basis) in basis::of(configuration, &expansion) {
            for origin in basis.keys.iter().chain(&basis.names) {
                let (unknown, name) = match origin {
                    Origin::Variable(name) => (&mut snapshot.missing, name),
                    Origin::File(path) => (&mut snapshot.unread, path),
                    _ => continue,
                };
                unknown.entry(name.clone()).or_insert_with(|| block.clone());
            }
            snapshot.unverified.insert(block);
        }
        snapshot.unverified.extend(snapshot.inventory.open.keys().map(Address::without_keys));
        snapshot.unverified.extend(disguise::named_by_secrets(&snapshot.inventory));
        watching::mark(&mut snapshot.outline, configuration, &expansion);
        disguise::note_secrets(&snapshot.inventory, &mut snapshot.outline);
        disguise::hide_values(&mut snapshot.inventory);
        Ok(snapshot)
    }
}
