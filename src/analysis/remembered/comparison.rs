//! Memory and plan side by side, with the one verdict that each remembered object gets.

use std::collections::{BTreeMap, HashSet};

use super::by_id::{self, Instance, Known, Remembered, Trace, Whereabouts};
use super::{Memory, Planned};
use crate::analysis::displacements::{Displaced, Dropped, Fate, Kind, Obstacles};
use crate::base::address::{Address, Key, Move};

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
    /// False once the policy has taken it out of the rules' hands.
    pub is_open: bool,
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
    /// Every object takes part in the tracing, so that approving one never changes the verdict on another.
    pub fn new(memory: &'a Memory, planned: &'a Planned) -> Self {
        let instances = planned.instances.get().map_or(&[][..], Vec::as_slice);
        let traces = by_id::trace(&memory.objects, instances, memory.address == planned.address);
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
            is_open: true,
        });
        let remembered_names =
            memory.objects.iter().filter_map(|object| object.name.as_deref()).collect();
        Self { memory, planned, instances, cases: cases.collect(), remembered_names }
    }

    pub fn open(&self) -> impl Iterator<Item = &Case<'a>> {
        self.cases.iter().filter(|case| case.is_open)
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

    pub fn displaced(&self) -> BTreeMap<Kind, Vec<Displaced>> {
        let cases = &self.cases;
        let declared = self.declared_keys();
        let stored: HashSet<&Key> = cases.iter().map(|case| &case.object.key).collect();
        let kept: HashSet<usize> = cases.iter().filter_map(|case| case.trace.id_at).collect();
        let moved_to: HashSet<usize> =
            cases.iter().filter_map(|case| self.carried_to(case)).collect();

        let mut by_kind: BTreeMap<Kind, Vec<Displaced>> = BTreeMap::new();
        for case in self.open() {
            let Verdict::Displaced(at) = case.verdict else { continue };
            let displaced = Displaced {
                name: label(case.object).to_owned(),
                wanted: Move {
                    from: self.stored_address(case.object),
                    to: self.planned_address(at),
                },
                fate: self.fate(case),
                carried_to: self.carried_to(case).map(|at| self.planned_address(at)),
                recreated: !kept.contains(&at),
                ambiguous: matches!(case.trace.name, Whereabouts::Among(_)),
            };
            let kind = displaced.kind(Obstacles {
                source_declared: declared.contains(&case.object.key),
                target_stored: self.same_block() && stored.contains(&self.instances[at].key),
                target_moved_to: moved_to.contains(&at),
            });
            by_kind.entry(kind).or_default().push(displaced);
        }
        by_kind
    }

    fn fate(&self, case: &Case<'_>) -> Fate {
        let new_name = |at: usize| self.instances[at].known_name().map(str::to_owned);
        case.trace.id_at.map_or(Fate::Destroyed, |at| Fate::Relabelled(new_name(at)))
    }

    pub fn dropped(&self, wanted: impl Fn(&Case<'_>) -> bool) -> Vec<Dropped> {
        let unlisted = self.cases.iter().filter(|case| case.trace.name == Whereabouts::Nowhere);
        let describe = |case: &Case<'_>| Dropped {
            name: label(case.object).to_owned(),
            address: self.stored_address(case.object),
            fate: self.fate(case),
        };
        unlisted.filter(|case| wanted(case)).map(describe).collect()
    }
}

/// What messages call an object.
pub fn label(object: &Remembered) -> &str {
    object.name.as_deref().unwrap_or(&object.id)
}
