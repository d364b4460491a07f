//! Which object the code wants at which address, from the values in a plan. A change stands both
//! for its object, which state holds, and for its slot, which the code declares.
//!
//! Every step looks its candidates up in an index. None compares all pairs.

mod across;
mod attributes;
mod blanks;
mod clues;
mod departures;
mod dependents;
mod groups;
mod keys;
mod modules;
mod pairing;
mod retyped;
mod siblings;
mod state;

use std::sync::atomic::Ordering::Relaxed;

use foldhash::{HashMap, HashMapExt};

use crate::base::address::Address;
use crate::change::model::{Action, Change, Plan, Values};
use crate::change::texts::Text;
use crate::finding::fix::Import;
use crate::knowledge::naming::{self, Role};
use crate::knowledge::secrecy;
use attributes::Attributes;
pub use clues::{Siblings, holders};
pub use groups::{Groups, group};
use pairing::{By, LookAlikes};
pub use state::{Doubt, Match, Matching, Reason};

/// Each round follows one more link of a chain of dependents.
const MAX_ROUNDS: usize = 100;
/// How many candidates the look-ups may turn up in all, so that no plan takes quadratic time.
const CANDIDATES_PER_CHANGE: usize = 500;
const CANDIDATES_FOR_ANY_PLAN: usize = 1_000_000;

impl<'a> Matching<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let total = plan.changes.len();
        let current = || plan.changes.iter().zip(0..).filter(|(change, _)| !change.deposed);
        let by_address = || {
            let mut at = HashMap::with_capacity(total);
            at.extend(current().map(|(change, number)| (&change.address, number)));
            at
        };
        let (attributes, at) = rayon::join(|| Attributes::new(plan), by_address);
        let mut matching = Self {
            plan,
            attributes,
            matches: vec![None; total],
            claims: vec![None; total],
            doubts: Vec::new(),
            in_doubt: vec![false; total],
            budget: ((CANDIDATES_FOR_ANY_PLAN + CANDIDATES_PER_CHANGE * total) as isize).into(),
            keeps_name: vec![false; total],
            identity: vec![None; total],
            at,
        };
        let comparable: Vec<usize> = current()
            .filter(|(change, _)| !matches!(change.action, Action::Untargeted | Action::Forget))
            .map(|(_, number)| number)
            .collect();
        for block in group(comparable.iter().copied(), |number| plan.changes[number].block).values()
        {
            matching.match_siblings(block);
        }
        if (0..MAX_ROUNDS).all(|_| matching.match_once(&comparable)) {
            matching.budget.store(-1, Relaxed);
        }
        for by in [By::Name, By::Looks] {
            matching.match_across(&comparable, by, LookAlikes::Record);
        }
        matching
    }

    /// Tries the evidence from the strongest to the weakest, and returns whether any paired.
    fn match_once(&mut self, all: &[usize]) -> bool {
        self.match_dependents(all)
            || self.match_across(all, By::Name, LookAlikes::Wait)
            || self.match_renamed_dependents(all)
            || self.match_across(all, By::Looks, LookAlikes::Wait)
            || self.match_retyped(all)
            || self.match_across(all, By::Likeness, LookAlikes::Wait)
            || self.match_blanks(all)
    }

    /// Whether that many more candidates may be looked at.
    fn spend(&self, candidates: usize) -> bool {
        self.budget.fetch_sub(candidates as isize, Relaxed);
        self.is_complete()
    }

    /// False if a limit was reached, so that some pairs may be missing.
    pub fn is_complete(&self) -> bool {
        self.budget.load(Relaxed) >= 0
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
            && !self.in_doubt[number]
    }

    fn is_free_slot(&self, number: usize) -> bool {
        self.change(number).is_declared()
            && self.claims[number].is_none()
            && !self.keeps_name[number]
            && !self.in_doubt[number]
    }

    fn record(&mut self, object: usize, found: Match) {
        self.matches[object] = Some(found);
        self.claims[found.slot] = Some(object);
    }

    fn record_doubt(&mut self, doubt: Doubt) {
        self.in_doubt[doubt.object] = true;
        self.in_doubt[doubt.slot] = true;
        self.doubts.push(doubt);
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
        let change = self.change(number);
        let printable = |path: Text| self.shown(change, path, values.get(path)?);
        let identity = self.identity[number].iter().flat_map(|paths| paths.iter().copied());
        let mut parts = identity.filter_map(printable);
        if let Some(first) = parts.next() {
            return Some(parts.fold(first.to_owned(), |name, part| name + "/" + part));
        }
        self.attributes.names(change, values).into_iter().find_map(printable).map(str::to_owned)
    }

    /// What the stored object is called, the best first. If nothing is a name, any value that is
    /// known and may be shown stands for one.
    pub fn old_names(&self, number: usize) -> Vec<(Role, &'a str)> {
        let change = self.change(number);
        let known = change.before.0.iter().filter_map(|&(path, value)| {
            let is_a_symbol = self.plan.is_predicted && self.plan.text(value).contains("${");
            let text = self
                .plan
                .printable(value)
                .filter(|text| !is_a_symbol && !naming::is_quantity(text))?;
            Some((self.role(change, path), self.is_set(change, path), self.plan.text(path), text))
        });
        let mut known: Vec<_> = known.filter(|(role, ..)| *role != Role::Scope).collect();
        known.sort_by_key(|&(role, is_set, path, _)| {
            (role < Role::Label, !is_set, std::cmp::Reverse(role), path)
        });
        let has_name = known.first().is_some_and(|(role, ..)| *role >= Role::Label);
        known.retain(|(role, ..)| !has_name || *role >= Role::Label);
        known.into_iter().map(|(role, _, _, text)| (role, text)).collect()
    }

    /// Nothing for a secret, or for what an object holds, such as a file's content.
    pub fn shown(&self, change: &Change, path: Text, value: Text) -> Option<&'a str> {
        let text = self.plan.printable(value)?;
        let (role, is_content) =
            (self.role(change, path), self.attributes.is_content(change, path));
        secrecy::describes_object(role, is_content, text).then_some(text)
    }

    pub fn role(&self, change: &Change, path: Text) -> Role {
        self.attributes.role(change, path)
    }

    pub fn is_set(&self, change: &Change, path: Text) -> bool {
        self.attributes.is_set(change, path)
    }

    /// The object's name, if an attribute is one. Not for printing.
    pub fn own_name(&self, number: usize) -> Option<&'a str> {
        let change = self.change(number);
        let path = self.attributes.own_name(change, &change.before)?;
        change.before.get(path).map(|name| self.plan.text(name))
    }

    /// Whether it has a name, or an id that is made of its arguments.
    pub fn is_identified(&self, number: usize) -> bool {
        let change = self.change(number);
        let is_in_id = |path: Text| {
            !self.attributes.handles.contains(&path)
                && self.role(change, path) != Role::Scope
                && self.attributes.is_in_id(change, path)
        };
        self.own_name(number).is_some()
            || self.matches[number]
                .is_some_and(|found| self.change(found.slot).after.paths().any(is_in_id))
    }

    /// Most types are imported by their id. That is all but certain where the id is the name.
    pub fn import(&self, number: usize) -> Import {
        let id = self.shown_id(number);
        let certain = id.is_some() && id == self.own_name(number);
        Import { to: self.change(number).address.clone(), id: id.map(str::to_owned), certain }
    }

    /// The values by which other objects refer to this one.
    pub fn handles(&self, number: usize) -> impl Iterator<Item = Text> {
        self.attributes.handles.iter().filter_map(move |&path| self.change(number).before.get(path))
    }

    /// The object's id, if it may be printed.
    pub fn shown_id(&self, number: usize) -> Option<&'a str> {
        self.plan.printable(self.change(number).before.get(self.attributes.id?)?)
    }

    pub fn name_or_id(&self, number: usize) -> Option<String> {
        self.name(number, &self.change(number).before)
            .or_else(|| self.shown_id(number).map(str::to_owned))
    }
}
