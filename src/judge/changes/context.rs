//! What the rules on changes share: the plan, its matching, and what is approved or explained.

use crate::analysis::matching::Matching;
use crate::base::address::Address;
use crate::base::words::bare;
use crate::change::model::{Change, Plan};
use crate::finding::{Finding, Loss};
use crate::judge::explained::Explained;
use crate::judge::options::{Approver, Candidate, Leave, Options};
use crate::knowledge::naming::Role;
use crate::knowledge::stateful;
use crate::lang::load::PLAN_GUARD;

pub struct Context<'a> {
    pub plan: &'a Plan,
    pub options: &'a Options,
    pub matching: Matching<'a>,
    /// One for each change. What is ignored may do anything.
    leave: Vec<Leave>,
    pub(super) explained: Explained,
}

/// A finding, and the changes that it is about.
pub struct Flagged {
    pub finding: Finding,
    pub changes: Vec<usize>,
    pub claim: Claim,
}

/// What a finding says of its changes.
#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    /// These objects are harmed, and it tells why, so no later rule needs to.
    Explains,
    Harms,
    Other,
}

impl Flagged {
    pub fn explaining(finding: Finding, changes: Vec<usize>) -> Self {
        Self { finding, changes, claim: Claim::Explains }
    }

    pub fn about(finding: Finding, changes: Vec<usize>) -> Self {
        Self { finding, changes, claim: Claim::Other }
    }
}

impl<'a> Context<'a> {
    pub fn new(plan: &'a Plan, options: &'a Options, approver: &dyn Approver) -> Self {
        let is_ignored = |address: &Address| options.ignore.cover(&address.to_string());
        let leave = plan.changes.iter().map(|change| {
            let mut addresses = [&change.address].into_iter().chain(&change.previous);
            if !options.ignore.is_empty() && addresses.any(is_ignored) {
                Leave::Anything
            } else {
                Leave::None
            }
        });
        let (matching, explained) = (Matching::of(plan), Explained::default());
        let mut context = Self { plan, options, matching, leave: leave.collect(), explained };
        if approver.approves_any() {
            let at_stake: Vec<usize> =
                (0..plan.changes.len()).filter(|&number| context.is_at_stake(number)).collect();
            let candidates =
                Vec::from_iter(at_stake.iter().map(|&number| context.candidate(number)));
            for (number, leave) in at_stake.into_iter().zip(approver.leave(&candidates)) {
                context.leave[number] = leave.max(context.leave[number]);
            }
        }
        context
    }

    fn is_at_stake(&self, number: usize) -> bool {
        let change = self.change(number);
        change.alters()
            || change.importing
            || change.forced.is_some()
            || self.matching.matches[number].is_some()
    }

    fn candidate(&self, number: usize) -> Candidate<'a> {
        let (change, names) = (self.change(number), self.matching.old_names(number));
        let has_own_name = names.first().is_some_and(|&(role, _)| role >= Role::Label);
        Candidate {
            address: &change.address,
            stored: change.stored_address(),
            names: names.into_iter().map(|(_, name)| name).collect(),
            is_lost: change.destroys() && (has_own_name || self.holds_data(number)),
        }
    }

    /// The name is one that every judge finds who can know it.
    pub fn loss(&self, number: usize) -> Loss {
        let (change, names) = (self.change(number), self.matching.old_names(number));
        let own = names
            .first()
            .filter(|(role, _)| *role >= Role::Label)
            .map(|(_, name)| (*name).to_owned());
        let among_siblings = || {
            let name = self.matching.name(number, &change.before)?;
            names.iter().any(|(_, known)| *known == name).then_some(name)
        };
        Loss { address: change.address.clone(), name: own.or_else(among_siblings) }
    }

    pub fn change(&self, number: usize) -> &'a Change {
        &self.plan.changes[number]
    }

    /// Whether its loss is approved, or it is ignored.
    pub fn is_excused(&self, number: usize) -> bool {
        self.leave[number] >= Leave::Loss
    }

    pub fn unexcused(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.leave.len()).filter(|&number| !self.is_excused(number))
    }

    /// For the rules on other harm than a loss.
    pub(super) fn without_free_rein(&self) -> impl Iterator<Item = usize> {
        (0..self.leave.len()).filter(|&number| self.leave[number] != Leave::Anything)
    }

    /// A deposed object shares its address with another, so nothing explains it.
    pub(super) fn is_explained(&self, number: usize) -> bool {
        !self.change(number).deposed && self.explained.covers(&self.change(number).address)
    }

    pub fn holds_data(&self, number: usize) -> bool {
        let change = self.change(number);
        let stored = |attribute: &str| self.plan.stored(change, attribute);
        stateful::object_holds_data(&change.address, &self.options.protect, stored)
    }

    /// Whether the object is destroyed, and no setting of its own keeps it.
    pub fn loses(&self, number: usize) -> bool {
        let change = self.change(number);
        change.destroys() && change.address.resource_type() != PLAN_GUARD && !self.is_kept(number)
    }

    pub fn is_kept(&self, number: usize) -> bool {
        let change = self.change(number);
        let stored = |attribute: &str| self.plan.stored(change, attribute);
        stateful::is_kept(change.address.resource_type(), stored)
    }

    /// The address and the name of an object.
    pub fn row(&self, number: usize) -> Vec<String> {
        let name = self.matching.name_or_id(number);
        vec![
            self.change(number).address.to_string(),
            name.map(|name| bare(&name)).unwrap_or_default(),
        ]
    }
}
