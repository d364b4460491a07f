//! `allow_destroy` for `guard_config`: which objects its entries name.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use crate::base::address::{Address, Key};
use crate::base::pattern::Patterns;
use crate::change::code::inventory::Inventory;
use crate::change::code::leaves::{Leaf, LeafKind};
use crate::change::model::{Change, Plan, SEPARATOR};
use crate::knowledge::naming::{self, Role};
use crate::knowledge::stateful;

/// An object's names, its `for_each` keys and its address. An index approves nothing, since it
/// will mean another object after the next edit.
pub fn handles(address: &Address, leaves: &[Leaf], takes_keys: bool) -> Vec<String> {
    let role = |leaf: &Leaf| role(address, leaf);
    let shown = || {
        leaves
            .iter()
            .filter(|leaf| leaf.kind == LeafKind::Known && !naming::is_quantity(&leaf.text))
    };
    let has_name = shown().any(|leaf| role(leaf) >= Role::Label);
    let names = shown().filter(|leaf| {
        if has_name { role(leaf) >= Role::Label } else { role(leaf) != Role::Scope }
    });
    let keys = address.steps().iter().filter_map(|step| match &step.key {
        Key::Name(key) if takes_keys => Some(key.to_string()),
        _ => None,
    });
    let own = (!address.has_index()).then(|| address.to_string());
    names.map(|leaf| leaf.text.clone()).chain(keys).chain(own).collect()
}

/// The provider block speaks for every guard, so it takes no keys.
pub fn named(inventory: &Inventory, guard: &[String], provider: &[String]) -> BTreeSet<Address> {
    let lists =
        [(guard, true), (provider, false)].into_iter().filter(|(entries, _)| !entries.is_empty());
    let of_list = |(entries, takes_keys): (&[String], bool)| -> Vec<Address> {
        let entries: HashSet<&String> = entries.iter().collect();
        let objects = inventory.objects.iter();
        let named = objects.filter(|(address, leaves)| {
            handles(address, leaves, takes_keys).iter().any(|handle| entries.contains(handle))
        });
        named.map(|(address, _)| address.clone()).collect()
    };
    lists.flat_map(of_list).collect()
}

/// The entries that fit lost objects of several types, each with those objects. What merely refers
/// to an object by its name, as a bucket's policy does, goes with it.
pub fn ambiguous(
    old: &Inventory,
    plan: &Plan,
    [guard, provider]: [&[String]; 2],
    protect: &Patterns,
) -> BTreeMap<String, Vec<Address>> {
    let mut lost: BTreeMap<String, Vec<Address>> = BTreeMap::new();
    for address in
        plan.changes.iter().filter(|change| change.destroys()).map(Change::stored_address)
    {
        let leaves = old.objects.get(address).map_or(&[][..], Vec::as_slice);
        let counts = |entry: &String| {
            stateful::holds_data(address, protect)
                || leaves
                    .iter()
                    .any(|leaf| leaf.text == *entry && role(address, leaf) >= Role::Label)
        };
        let fitting = |entries: &[String], takes_keys| {
            let mut handles = handles(address, leaves, takes_keys);
            handles.retain(|handle| entries.contains(handle) && counts(handle));
            handles
        };
        for entry in BTreeSet::from_iter([fitting(guard, true), fitting(provider, false)].concat())
        {
            lost.entry(entry).or_default().push(address.clone());
        }
    }
    lost.retain(|_, objects| {
        objects.windows(2).any(|pair| pair[0].resource_type() != pair[1].resource_type())
    });
    lost
}

fn role(address: &Address, leaf: &Leaf) -> Role {
    naming::role(address.resource_type(), &leaf.path.split(SEPARATOR).collect::<Vec<_>>())
}
