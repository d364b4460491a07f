//! Which object the code wants at which address, from the values in a plan. A change stands both
//! for its object, which state holds, and for its slot, which the code declares.
//!
//! Every step looks its candidates up in an index. None compares all pairs.

mod across;
mod attributes;
mod dependents;
mod modules;
mod pairing;
mod siblings;

use std::hash::Hash;
use std::rc::Rc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::model::{Action, Change, Plan, Values};
use super::symbols::Symbol;
use crate::address::Address;
use across::By;
use attributes::Attributes;
use pairing::Doubt;

/// Each round follows one more link of a chain of dependents.
const MAX_ROUNDS: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub struct Match {
    /// The change at whose address the object is wanted.
    pub slot: usize,
    /// Several mappings fit, and `slot` is only one of them.
    pub ambiguous: bool,
    /// The object whose match this one follows.
    pub leader: Option<usize>,
}

/// The lists have one entry for each change.
pub struct Matching<'a> {
    plan: &'a Plan,
    attributes: Attributes<'a>,
    /// For an object that is wanted at another address.
    pub matches: Vec<Option<Match>>,
    /// For a slot, an object from another address that is wanted in it.
    pub claims: Vec<Option<usize>>,
    /// The object keeps the name that tells it from its siblings.
    keeps_name: Vec<bool>,
    /// The paths that tell it from its siblings.
    identity: Vec<Option<Rc<[Symbol]>>>,
    at: HashMap<&'a Address, usize>,
}

impl<'a> Matching<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let total = plan.changes.len();
        let current = || plan.changes.iter().zip(0..).filter(|(it, _)| !it.deposed);
        let mut matching = Self {
            plan,
            attributes: Attributes::new(plan),
            matches: vec![None; total],
            claims: vec![None; total],
            keeps_name: vec![false; total],
            identity: vec![None; total],
            at: current().map(|(it, number)| (&it.address, number)).collect(),
        };
        let comparable: Vec<usize> = current()
            .filter(|(it, _)| !matches!(it.action, Action::Untargeted | Action::Forget))
            .map(|it| it.1)
            .collect();
        for block in group(comparable.iter().copied(), |it| plan.changes[it].block).values() {
            matching.match_siblings(block);
        }
        // From the strongest evidence to the weakest.
        for _ in 0..MAX_ROUNDS {
            let paired = matching.match_dependents(&comparable)
                || matching.match_across(&comparable, By::Name, Doubt::Wait)
                || matching.match_renamed_dependents(&comparable)
                || matching.match_across(&comparable, By::Looks, Doubt::Wait);
            if !paired {
                break;
            }
        }
        for by in [By::Name, By::Looks] {
            matching.match_across(&comparable, by, Doubt::Record);
        }
        matching
    }

    fn change(&self, number: usize) -> &'a Change {
        &self.plan.changes[number]
    }

    pub fn change_at(&self, address: &Address) -> Option<usize> {
        self.at.get(address).copied()
    }

    fn is_free_object(&self, number: usize) -> bool {
        self.change(number).is_stored()
            && self.matches[number].is_none()
            && !self.keeps_name[number]
    }

    fn is_free_slot(&self, number: usize) -> bool {
        self.change(number).is_declared()
            && self.claims[number].is_none()
            && !self.keeps_name[number]
    }

    fn record(&mut self, object: usize, found: Match) {
        self.matches[object] = Some(found);
        self.claims[found.slot] = Some(object);
    }

    /// Whether the code no longer asks for the object, here or anywhere.
    pub fn is_dropped(&self, number: usize) -> bool {
        let change = self.change(number);
        change.is_stored()
            && self.matches[number].is_none()
            && (change.action == Action::Delete || self.claims[number].is_some())
    }

    /// What to call one side of a change, if anything may be printed.
    pub fn name(&self, number: usize, values: &Values) -> Option<String> {
        let printable = |path: Symbol| self.plan.printable(values.get(path)?);
        let identity = self.identity[number].iter().flat_map(|it| it.iter().copied());
        let parts: Vec<&str> = identity.filter_map(printable).collect();
        if !parts.is_empty() {
            return Some(parts.join("/"));
        }
        let names = self.attributes.names(self.change(number), values);
        names.into_iter().find_map(printable).map(str::to_owned)
    }

    /// The object's name, if an attribute is one. Not for printing.
    pub fn own_name(&self, number: usize) -> Option<&'a str> {
        let change = self.change(number);
        let path = self
            .attributes
            .names(change, &change.before)
            .into_iter()
            .find(|&it| self.attributes.is_set(change, it))?;
        change.before.get(path).map(|it| self.plan.text(it))
    }

    pub fn name_or_id(&self, number: usize) -> Option<String> {
        let before = &self.change(number).before;
        self.name(number, before)
            .or_else(|| Some(self.plan.printable(before.get(self.attributes.id?)?)?.to_owned()))
    }
}

pub type Groups<K, T> = IndexMap<K, Vec<T>, RandomState>;

/// In the order of first appearance, so that the same plan always gives the same report.
pub fn group<T: Copy, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    mut key: impl FnMut(T) -> K,
) -> Groups<K, T> {
    let mut groups = Groups::<K, T>::default();
    for item in items {
        groups.entry(key(item)).or_default().push(item);
    }
    groups
}
