//! What one set of inputs does to the objects of each old block.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use crate::analysis::matching::Matching;
use crate::analysis::merge::Merger;
use crate::base::address::{Address, Key, Move};
use crate::base::value::Value;
use crate::change::code::inventory::Side;
use crate::change::code::predict;
use crate::change::model::{Action, Plan};
use crate::lang::eval::Origin;

/// Whose values these are.
#[derive(Clone, PartialEq)]
pub enum Caller {
    AtHand,
    /// Every variable that a caller may set is a symbol.
    Anyone,
    /// Made up, and written as assignments. `is_rewritten` if the new types needed other values.
    Sample {
        assignments: String,
        is_rewritten: bool,
    },
}

pub struct Trial {
    pub caller: Caller,
    /// By the block or module call, without keys, at which their addresses stop being right.
    pub breaks: BTreeMap<Address, Vec<Break>>,
    /// The blocks and calls that have objects under known keys, on both sides or lost.
    pub tried: HashSet<Address>,
    /// For each site, `moved` blocks that would carry all its objects, whatever their keys.
    pub cures: BTreeMap<Address, Vec<Move>>,
    pub dropped: Vec<Dropped>,
    /// The objects that are wanted where they are.
    pub staying: Vec<Address>,
}

/// What a module's release would plan for one caller.
pub struct Upgrade {
    /// The example or test that it comes from. Nothing if it is made up.
    pub source: Option<String>,
    pub values: BTreeMap<String, serde_json::Value>,
    pub plan: Plan,
    pub reordered_outputs: Vec<String>,
}

/// An object that its block no longer asks for, under any key.
pub struct Dropped {
    pub address: Address,
    pub values: Value,
}

/// An object that is not kept at its address.
pub struct Break {
    pub from: Address,
    /// Where the `moved` blocks leave it.
    pub landed: Address,
    /// Where the new code wants it, if that is certain.
    pub wanted: Option<Address>,
    pub cause: Misfit,
    /// Either side's keys are unknown.
    pub is_uncertain: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Misfit {
    BlockIsGone,
    /// Such as an index, where the block now has `for_each`.
    OtherKindOfKey,
    /// The block has other keys in place of this one.
    OtherKey,
    /// The key is now made from something that a provider computes.
    ComputedKey,
}

impl Trial {
    pub fn run(caller: Caller, old: Side<'_>, new: Side<'_>) -> Self {
        Self::of(caller, &predict::plan(old, new), old, new)
    }

    pub fn of(caller: Caller, plan: &Plan, old: Side<'_>, new: Side<'_>) -> Self {
        let matching = Matching::of(plan);
        let growing: HashSet<Address> = (plan.changes.iter())
            .filter(|change| change.action == Action::Create)
            .flat_map(|change| {
                change.address.prefixes().filter(|prefix| !old.inventory.holds(prefix))
            })
            .map(|instance| instance.with_key(Key::None))
            .collect();
        let mut trial = Self {
            caller,
            breaks: BTreeMap::new(),
            tried: Default::default(),
            cures: BTreeMap::new(),
            dropped: Vec::new(),
            staying: Vec::new(),
        };
        for (number, change) in plan.changes.iter().enumerate() {
            let (from, landed) = (change.stored_address(), &change.address);
            if !old.inventory.objects.contains_key(from) || change.action == Action::Create {
                continue;
            }
            let is_uncertain =
                old.inventory.is_uncertain(from) || new.inventory.is_uncertain(landed);
            let found = matching.matches[number];
            let wanted = found
                .filter(|found| !found.ambiguous)
                .map(|found| &plan.changes[found.slot].address);
            let at_fault = match (change.action, new.outline.first_misfit(landed)) {
                (Action::Delete, Some(step)) if new.outline.code(&step).is_none() => {
                    Some((step, Misfit::BlockIsGone))
                }
                (Action::Delete, Some(step)) => Some((step, Misfit::OtherKindOfKey)),
                (Action::Delete, None) => (landed
                    .prefixes()
                    .find(|prefix| !new.inventory.holds(prefix)))
                .filter(|step| found.is_some() || growing.contains(&step.with_key(Key::None)))
                .map(|step| (step, Misfit::OtherKey)),
                (Action::Untargeted, _) => becomes_computed(old, new, from, landed)
                    .then(|| (landed.clone(), Misfit::ComputedKey)),
                _ => wanted
                    .and_then(|wanted| first_difference(landed, wanted))
                    .map(|step| (step, Misfit::OtherKey)),
            };
            if change.action == Action::Delete
                && found.is_none()
                && new.outline.code(landed).is_some()
            {
                let values = old.inventory.values.get(from).cloned().unwrap_or_default();
                trial.dropped.push(Dropped { address: from.clone(), values });
            }
            if !is_uncertain {
                trial.tried.extend(from.without_keys().prefixes());
                if at_fault.is_none() && !matches!(change.action, Action::Delete | Action::Forget) {
                    trial.staying.push(landed.clone());
                }
            }
            if let Some((step, cause)) = at_fault {
                let object = Break {
                    from: from.clone(),
                    landed: landed.clone(),
                    wanted: wanted.cloned(),
                    cause,
                    is_uncertain,
                };
                trial.breaks.entry(site(&step, from, landed)).or_default().push(object);
            }
        }
        trial.find_cures(plan, old, new);
        trial
    }

    fn find_cures(&mut self, plan: &Plan, old: Side<'_>, new: Side<'_>) {
        let merger = LazyCell::new(|| Merger::new(plan));
        // The one instance that stands for unknown keys must not be named.
        let is_general = |address: &Address, side: Side<'_>| {
            address.prefixes().all(|prefix| match prefix.key() {
                Key::None => true,
                Key::Unknown => false,
                _ => prefix == *address || !side.inventory.is_uncertain(&prefix),
            })
        };
        for (site, breaks) in &self.breaks {
            let pair = |object: &Break| {
                Some(Move { from: object.from.clone(), to: object.wanted.clone()? })
            };
            let pairs: Vec<Move> =
                breaks.iter().filter_map(pair).filter(|pair| !pair.changes_type()).collect();
            if !pairs.is_empty() {
                let mut moves = merger.merge(&pairs, |_| false);
                moves.retain(|Move { from, to }| is_general(from, old) && is_general(to, new));
                self.cures.insert(site.clone(), moves);
            }
        }
    }
}

/// The objects of all callers, under each block and call that they lie in.
#[derive(Default)]
pub struct CallersObjects<'a> {
    staying: HashMap<Address, Vec<&'a Address>>,
    broken: HashMap<Address, Vec<&'a Break>>,
}

impl<'a> CallersObjects<'a> {
    pub fn of(trials: &'a [Trial]) -> Self {
        let mut all = Self::default();
        let is_real =
            |trial: &&Trial| !matches!(trial.caller, Caller::Sample { is_rewritten: true, .. });
        let trials = trials.iter().filter(is_real);
        for object in HashSet::from_iter(trials.clone().flat_map(|trial| &trial.staying)) {
            for block in object.without_keys().prefixes() {
                all.staying.entry(block).or_default().push(object);
            }
        }
        let broken = trials.flat_map(|trial| trial.breaks.values().flatten());
        for object in broken.filter(|object| !object.is_uncertain) {
            let places = [&object.from, &object.landed].map(Address::without_keys);
            for block in BTreeSet::from_iter(places.iter().flat_map(Address::prefixes)) {
                all.broken.entry(block).or_default().push(object);
            }
        }
        all
    }

    /// Whether these blocks take every caller's objects where they are wanted, and no others.
    pub fn suit(&self, moves: &[Move]) -> bool {
        let lies_in = |object: &Address, outer: &Address| {
            object.prefixes().any(|step| step == *outer || step.with_key(Key::None) == *outer)
        };
        let taking = |object: &Address| moves.iter().find(|each| lies_in(object, &each.from));
        let blocks = BTreeSet::from_iter(moves.iter().map(|each| each.from.without_keys()));
        let mut staying = blocks.iter().filter_map(|block| self.staying.get(block)).flatten();
        let mut broken = blocks.iter().filter_map(|block| self.broken.get(block)).flatten();
        staying.all(|object| taking(object).is_none())
            && broken.all(|object| {
                match (&object.wanted, taking(&object.landed).or(taking(&object.from))) {
                    (Some(wanted), Some(each)) => lies_in(wanted, &each.to),
                    (Some(_), None) => !blocks.contains(&object.from.without_keys()),
                    (None, _) => true,
                }
            })
    }
}

/// The old block that `step` of the object's new address stands for.
fn site(step: &Address, from: &Address, landed: &Address) -> Address {
    if from.same_block(landed) { step.without_keys() } else { from.without_keys() }
}

fn first_difference(one: &Address, other: &Address) -> Option<Address> {
    one.prefixes().find(|prefix| !other.starts_with(prefix))
}

fn becomes_computed(old: Side<'_>, new: Side<'_>, from: &Address, landed: &Address) -> bool {
    let is_computed = |side: Side<'_>, address: &Address| {
        let keys = side.inventory.open.get(&address.with_key(Key::None));
        keys.map(|keys| keys.origins.iter().all(|origin| *origin == Origin::Computed))
    };
    matches!(from.key(), Key::Name(_) | Key::Unknown)
        && matches!(
            (is_computed(old, from), is_computed(new, landed)),
            (None, Some(true)) | (Some(true), None)
        )
}
