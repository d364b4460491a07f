//! A plan with its matching: what the rules on changes ask about.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::marks;
use super::matching::Matching;
use super::stakes::Stakes;
use super::updates::{self, Update};
use crate::base::address::Address;
use crate::base::pattern::Patterns;
use crate::change::model::{Change, Mark, Plan};
use crate::knowledge::facts::Stake;
use crate::knowledge::naming::Role;
use crate::lang::load::PLAN_GUARD;

/// Changes go by their numbers in the plan.
pub struct Analysis<'a> {
    pub plan: &'a Plan,
    pub matching: Matching<'a>,
    /// What a `guard_instances` protects counts as holding data.
    pub marks: HashMap<usize, &'a Mark>,
    updates: OnceLock<Vec<Update>>,
    pub(super) protect: &'a Patterns,
    pub(super) stakes: Stakes,
}

/// An object that something happens to.
pub struct Affected<'a> {
    pub address: &'a Address,
    /// Where state has it, before any `moved` block.
    pub stored: &'a Address,
    /// What it was called, as far as that is known.
    pub names: Vec<&'a str>,
    /// It is destroyed, and does not merely go with another object whose name it carries.
    pub is_lost: bool,
}

impl<'a> Affected<'a> {
    pub fn nameless(address: &'a Address) -> Self {
        Self { address, stored: address, names: Vec::new(), is_lost: false }
    }
}

impl<'a> Analysis<'a> {
    pub fn of(plan: &'a Plan, protect: &'a Patterns) -> Self {
        let stakes = Stakes::new(plan.changes.len());
        Self {
            plan,
            matching: Matching::of(plan),
            marks: marks::find(plan),
            updates: OnceLock::new(),
            protect,
            stakes,
        }
    }

    pub fn change(&self, number: usize) -> &'a Change {
        &self.plan.changes[number]
    }

    /// In the order of their numbers.
    pub fn updates(&self) -> &[Update] {
        self.updates.get_or_init(|| updates::find(self))
    }

    /// Nothing if the plan leaves it alone.
    pub fn affected(&self, number: usize) -> Option<Affected<'a>> {
        let change = self.change(number);
        let is_in_doubt = change.forced.is_some() || !change.gaps.is_empty();
        let is_displaced = self.matching.matches[number].is_some();
        // In the code, a step between `false` and unset is no update, though it may do harm.
        let does_harm = || self.updates().binary_search_by_key(&number, |each| each.number).is_ok();
        (change.alters() || change.importing || is_in_doubt || is_displaced || does_harm()).then(
            || {
                let names = self.matching.old_names(number);
                let has_own_name = names.first().is_some_and(|&(role, _)| role >= Role::Label);
                Affected {
                    address: &change.address,
                    stored: change.stored_address(),
                    names: names.into_iter().map(|(_, name)| name).collect(),
                    is_lost: change.destroys() && (has_own_name || self.holds_data(number)),
                }
            },
        )
    }

    pub fn stake(&self, number: usize) -> Stake {
        self.assessment(number).stake
    }

    /// Beyond doubt.
    pub fn holds_data(&self, number: usize) -> bool {
        self.assessment(number).holds_data()
    }

    /// Whether nobody would stop a plan for any of these.
    pub fn are_minor(&self, changes: &[usize]) -> bool {
        !changes.is_empty() && changes.iter().all(|&number| self.stake(number) == Stake::Minor)
    }

    /// Whether an edit of it that guard cannot judge is worth saying. A module may hold anything.
    pub fn is_at_stake(&self, number: usize) -> bool {
        self.change(number).is_call()
            || (self.stake(number) >= Stake::Critical && !self.is_kept(number))
    }

    /// Whether the object is destroyed, and no setting of its own keeps it.
    pub fn loses(&self, number: usize) -> bool {
        let change = self.change(number);
        change.destroys() && change.address.resource_type() != PLAN_GUARD && !self.is_kept(number)
    }

    pub fn is_kept(&self, number: usize) -> bool {
        self.assessment(number).is_kept
    }
}
