//! Memory and plan side by side, with the one verdict that each remembered object gets.

use std::collections::HashSet;

use super::by_id::{Instance, Known, Remembered, Trace, Whereabouts};
use super::{Memory, Planned, approvals, by_id as identity};
use crate::base::address::{Address, Key};
use crate::judge::options::Approver;

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    /// Kept, with its name or with one that is new.
    Kept,
    Unverifiable,
    /// Its name is wanted at this instance.
    Displaced(usize),
    Lost,
}

pub struct Case<'a> {
    pub object: &'a Remembered,
    pub trace: Trace,
    pub verdict: Verdict,
    pub approved: bool,
}

pub struct Comparison<'a> {
    pub memory: &'a Memory,
    pub planned: &'a Planned,
    /// Empty where `ids` is wholly unknown.
    pub instances: &'a [Instance],
    pub cases: Vec<Case<'a>>,
    pub remembered_names: HashSet<&'a str>,
}

impl<'a> Comparison<'a> {
    /// Approved objects take part in the tracing, so that approving one never changes the
    /// verdict on another.
    pub fn new(memory: &'a Memory, planned: &'a Planned, approver: &dyn Approver) -> Self {
        let instances = planned.instances.get().map_or(&[][..], Vec::as_slice);
        let traces = identity::trace(&memory.objects, instances, memory.address == planned.address);
        let name_unknown = |instance: &Instance| instance.name == Some(Known::AtApply);
        let any_name_unknown = instances.iter().any(name_unknown);

        let verdict = |object: &Remembered, trace: Trace| match (trace.id_at, trace.name) {
            _ if planned.instances.get().is_none() => Verdict::Unverifiable,
            (Some(at), _) if name_unknown(&instances[at]) => Verdict::Unverifiable,
            (Some(_), Whereabouts::Stays) => Verdict::Kept,
            (Some(_), _) if object.name.is_none() => Verdict::Kept,
            // The unknown name may turn out to be the one that this object lost or gave up.
            _ if any_name_unknown => Verdict::Unverifiable,
            (_, Whereabouts::At(at) | Whereabouts::Among(at)) => Verdict::Displaced(at),
            (Some(_), _) => Verdict::Kept,
            (None, _) => Verdict::Lost,
        };
        let cases = memory.objects.iter().zip(traces).map(|(object, trace)| Case {
            object,
            trace,
            verdict: verdict(object, trace),
            approved: false,
        });
        let remembered_names =
            memory.objects.iter().filter_map(|object| object.name.as_deref()).collect();
        let mut comparison =
            Self { memory, planned, instances, cases: cases.collect(), remembered_names };
        let at_risk = comparison
            .cases
            .iter()
            .zip(0..)
            .filter(|(case, _)| approver.approves_any() && comparison.at_risk(case));
        let (objects, numbers): (Vec<_>, Vec<usize>) = at_risk
            .map(|(case, number)| ((case.object, case.trace.id_at.is_none()), number))
            .unzip();
        for (number, approved) in
            numbers.into_iter().zip(approvals::cover(&memory.address, &objects, approver))
        {
            comparison.cases[number].approved = approved;
        }
        comparison
    }

    pub fn unapproved(&self) -> impl Iterator<Item = &Case<'a>> {
        self.cases.iter().filter(|case| !case.approved)
    }

    pub fn same_block(&self) -> bool {
        self.memory.address == self.planned.address
    }

    pub fn stored_address(&self, object: &Remembered) -> Address {
        self.memory.address.with_key(object.key.clone())
    }

    pub fn planned_address(&self, at: usize) -> Address {
        self.planned.address.with_key(self.instances[at].key.clone())
    }

    /// Where a `moved` block takes the object.
    pub fn carried_to(&self, case: &Case<'_>) -> Option<usize> {
        let elsewhere =
            |&at: &usize| !self.same_block() || self.instances[at].key != case.object.key;
        case.trace.id_at.filter(elsewhere)
    }

    pub fn declared_keys(&self) -> HashSet<&'a Key> {
        let still_here = self.instances.iter().filter(|_| self.same_block());
        still_here.map(|instance| &instance.key).collect()
    }

    /// Whether the object's own name is gone and it lives on under a sibling's.
    pub fn usurps(&self, case: &Case<'_>) -> bool {
        let new_name = case.trace.id_at.and_then(|at| self.instances[at].known_name());
        case.trace.name == Whereabouts::Nowhere
            && new_name.is_some_and(|name| self.remembered_names.contains(name))
    }

    /// Whether the plan does something to the object that an approval can speak for.
    pub fn at_risk(&self, case: &Case<'_>) -> bool {
        case.verdict != Verdict::Kept || self.usurps(case)
    }
}

/// What messages call an object.
pub fn label(object: &Remembered) -> &str {
    object.name.as_deref().unwrap_or(&object.id)
}
