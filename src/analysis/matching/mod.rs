//! Which object the code wants at which address, from the values in a plan.
//!
//! A change has two sides: its *object*, which the state holds, and its *slot*, which is the
//! instance that the code declares. Matching pairs objects with slots at other addresses. Every
//! step looks its candidates up in an index, and none compares all pairs.

mod across;
mod clues;
mod dependents;
mod names;
mod siblings;
mod typos;

use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashMapExt, HashSet};
use indexmap::IndexMap;

use crate::base::address::{Address, Key};
use crate::change::model::{Action, Change, Plan};
use crate::change::texts::Text;
use across::By;
pub use clues::{Siblings, holders};
use names::Roles;

#[derive(Clone, Copy, PartialEq)]
pub struct Match {
    /// The change at whose address the object is wanted.
    pub slot: usize,
    /// Several mappings fit, and `slot` is only one of them.
    pub ambiguous: bool,
    /// The object whose match this one follows.
    pub leader: Option<usize>,
}

/// A pair that may be one object, or two. Neither side counts as matched.
pub struct Doubt {
    pub object: usize,
    pub slot: usize,
    pub reason: Reason,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reason {
    /// The values at one path pass to other instances, and those at another stay.
    TwoReadings {
        moves: Text,
        stays: Text,
    },
    /// It has no name, and its `for_each` key changes.
    OtherKey,
    /// It has no name, and its old block keeps other instances.
    OtherPool,
    NoArguments,
    /// It is a credential with no name, and only its label is new.
    Rotation,
}

/// The lists other than `doubts` have one entry for each change.
pub struct Matching<'a> {
    plan: &'a Plan,
    roles: Roles<'a>,
    /// For an object that is wanted at another address.
    pub matches: Vec<Option<Match>>,
    /// For a slot, an object from another address that is wanted in it.
    pub claims: Vec<Option<usize>>,
    pub doubts: Vec<Doubt>,
    in_doubt: Vec<bool>,
    /// The object keeps the name or the key that tells it from its siblings.
    pub keeps_name: Vec<bool>,
    /// How many more candidates may be looked at, or less than none once a limit was reached.
    budget: AtomicIsize,
    /// The paths that tell it from its siblings.
    identity: Vec<Option<Arc<[Text]>>>,
    at: HashMap<&'a Address, usize>,
}

/// Each round follows one more link of a chain of dependents.
const MAX_ROUNDS: usize = 100;
/// How many candidates the look-ups may turn up in all, so that no plan takes quadratic time.
const CANDIDATES_PER_CHANGE: usize = 500;
const CANDIDATES_FOR_ANY_PLAN: usize = 1_000_000;

/// What look-alikes may have in common in their addresses, from most relevant to least.
const TIE_BREAKS: [fn(&Address) -> String; 4] = [
    |address| format!("{:?} {}", address.module(), spelled_keys(address)),
    |address| format!("{:?}", address.module()),
    |address| format!("{} {}", address.last_block(), spelled_keys(address)),
    spelled_keys,
];

/// `[0]` and `["0"]` are the same.
fn spelled_keys(address: &Address) -> String {
    let keys = address.steps().iter().filter(|step| step.key != Key::None);
    keys.map(|step| step.key.to_string().replace('"', "")).collect()
}

/// What to do with look-alikes that nothing tells apart.
#[derive(Clone, Copy, PartialEq)]
enum LookAlikes {
    /// Leave them for other evidence.
    Wait,
    Record,
}

/// What an `import` block for an object would say.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Import {
    pub to: Address,
    /// The object's `id`, if it may be shown. Some types are imported by another value.
    pub id: Option<String>,
    pub certain: bool,
}

impl<'a> Matching<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let total = plan.changes.len();
        let current = || plan.changes.iter().zip(0..).filter(|(change, _)| !change.deposed);
        let by_address = || {
            let mut at = HashMap::with_capacity(total);
            at.extend(current().map(|(change, number)| (&change.address, number)));
            at
        };
        let (roles, at) = rayon::join(|| Roles::new(plan), by_address);
        let mut matching = Self {
            plan,
            roles,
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
        for by in [By::Name, By::AllValues] {
            matching.match_across(&comparable, by, LookAlikes::Record);
        }
        matching
    }

    /// Tries the evidence from the strongest to the weakest, and returns whether any paired.
    fn match_once(&mut self, all: &[usize]) -> bool {
        self.match_dependents(all)
            || self.match_across(all, By::Name, LookAlikes::Wait)
            || self.match_renamed_dependents(all)
            || self.match_across(all, By::AllValues, LookAlikes::Wait)
            || self.match_retyped(all)
            || self.match_across(all, By::Essentials, LookAlikes::Wait)
            || self.match_empty_values(all)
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

    fn pair(&mut self, objects: Vec<usize>, slots: Vec<usize>, look_alikes: LookAlikes) {
        for (object, found) in self.propose(objects, slots, look_alikes) {
            self.record(object, found);
        }
    }

    /// A match for each object that can have one. Their addresses break ties.
    fn propose(
        &self,
        mut objects: Vec<usize>,
        mut slots: Vec<usize>,
        look_alikes: LookAlikes,
    ) -> Vec<(usize, Match)> {
        let mut pairs: Vec<(usize, usize)> = Vec::new();
        for tie_break in TIE_BREAKS {
            if objects.len() + slots.len() <= 2 {
                break;
            }
            let keyed = |numbers: &[usize], address: fn(&Change) -> &Address| {
                let key = |&number: &usize| (tie_break(address(self.change(number))), number);
                numbers.iter().map(key).collect::<Vec<_>>()
            };
            let of_objects = keyed(&objects, |change| change.stored_address());
            let single = buckets(&of_objects, &keyed(&slots, |change| &change.address))
                .into_iter()
                .filter(|(objects, slots)| objects.len() + slots.len() == 2);
            pairs.extend(single.map(|(objects, slots)| (objects[0], slots[0])));
            let (placed, taken): (HashSet<usize>, HashSet<usize>) = pairs.iter().copied().unzip();
            objects.retain(|object| !placed.contains(object));
            slots.retain(|slot| !taken.contains(slot));
        }
        let ambiguous = objects.len() + slots.len() > 2;
        if ambiguous && look_alikes == LookAlikes::Wait {
            objects.clear();
        }
        let rest = objects.into_iter().zip(slots.into_iter().cycle()).map(|pair| (pair, ambiguous));
        let all = pairs.into_iter().map(|pair| (pair, false)).chain(rest);
        all.map(|((object, slot), ambiguous)| (object, Match { slot, ambiguous, leader: None }))
            .collect()
    }
}

/// The objects and the slots of each key that has both.
fn buckets<K: Hash + Eq>(
    objects: &[(K, usize)],
    slots: &[(K, usize)],
) -> Vec<(Vec<usize>, Vec<usize>)> {
    let numbers = |bucket: &[&(K, usize)]| bucket.iter().map(|(_, number)| *number).collect();
    let slots = group(slots, |(key, _)| key);
    group(objects, |(key, _)| key)
        .iter()
        .filter_map(|(key, objects)| Some((numbers(objects), numbers(slots.get(key)?))))
        .collect()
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
