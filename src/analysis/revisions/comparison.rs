//! What the trials show about whole blocks.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::Prediction;
use super::successor::Successors;
use super::trial::{Break, Caller, Misfit, Trial};
use crate::base::address::{Address, AddressSet};
use crate::base::pattern::Patterns;
use crate::change::code::inventory::Side;
use crate::change::code::leaves::{Leaf, LeafKind};
use crate::knowledge::{module_sources, stateful};

pub struct Comparison<'a> {
    pub old: Side<'a>,
    pub new: Side<'a>,
    pub trials: &'a [Trial],
    pub is_reusable: bool,
    protect: &'a Patterns,
    /// The old addresses of the objects to leave out.
    closed: HashSet<&'a Address>,
    successors: Successors<'a>,
}

/// A block that the code no longer has.
pub struct Removal<'a> {
    pub block: &'a Address,
    /// The blocks in it whose objects hold data.
    pub with_data: BTreeSet<Address>,
    /// A `removed` block names it.
    pub is_announced: bool,
    /// A new block that is much like it.
    pub successor: Option<&'a Address>,
    /// What a `removed` block has to name. A `moved` block may have taken the objects on.
    pub to_forget: Address,
}

/// A block that stays in the code, but no longer asks for objects that no plan at hand shows.
pub struct SwitchedOff<'a> {
    pub block: Address,
    pub objects: Vec<&'a Address>,
    /// The values with which they hold data. Without them, it is a call of a module that is not on disk.
    pub assignments: Option<&'a str>,
}

impl<'a> Comparison<'a> {
    pub fn new(
        prediction: &'a Prediction,
        protect: &'a Patterns,
        closed: HashSet<&'a Address>,
    ) -> Self {
        let ([old, new], Prediction { trials, is_reusable, .. }) = (prediction.sides(), prediction);
        Self {
            old,
            new,
            trials,
            is_reusable: *is_reusable,
            protect,
            closed,
            successors: Successors::new(old, new),
        }
    }

    /// Whether destroying the object with these arguments would lose data.
    fn loses_data(&self, object: &Address, leaves: &[Leaf]) -> bool {
        let stored = |name: &str| {
            let is_readable =
                |leaf: &&Leaf| matches!(leaf.kind, LeafKind::Known | LeafKind::Symbol(_));
            leaves.iter().find(|leaf| leaf.path == name).filter(is_readable).map(|leaf| &leaf.text)
        };
        let call = self.old.outline.code(object).and_then(|code| code.call.as_ref());
        (stateful::object_holds_data(object, self.protect, stored)
            || call.is_some_and(|call| module_sources::names_a_store(&call.source)))
            && !stateful::is_kept(object.resource_type(), stored)
    }

    /// Those with an object outside `displaced`.
    pub fn sites(&self, displaced: &AddressSet) -> Vec<Site<'a>> {
        let mut sites: BTreeMap<&Address, Site<'_>> = BTreeMap::new();
        for trial in self.trials {
            for (block, breaks) in &trial.breaks {
                if !breaks.iter().all(|object| {
                    displaced.covers(&object.from) || self.closed.contains(&object.from)
                }) {
                    let site =
                        sites.entry(block).or_insert_with(|| Site { block, breaks: Vec::new() });
                    site.breaks.push((trial, breaks));
                }
            }
        }
        sites.into_values().collect()
    }

    /// Nothing if one of the objects that are `gone` is among the `reported`.
    pub fn removal<'b>(
        &'b self,
        block: &'b Address,
        gone: &[&Break],
        reported: &AddressSet,
    ) -> Option<Removal<'b>> {
        if gone
            .iter()
            .any(|object| reported.covers(&object.from) || reported.covers(&object.landed))
        {
            return None;
        }
        let loses_data = |object: &&Address| {
            self.loses_data(
                object,
                self.old.inventory.objects.get(object).map_or(&[][..], Vec::as_slice),
            )
        };
        let landed = &gone.first()?.landed;
        Some(Removal {
            block,
            with_data: gone
                .iter()
                .map(|object| &object.from)
                .filter(loses_data)
                .map(Address::without_keys)
                .collect(),
            is_announced: self.new.outline.removal(landed).is_some(),
            successor: self.successors.of(block),
            to_forget: self.new.outline.first_misfit(landed)?.without_keys(),
        })
    }

    /// Each block once, by the first trial that shows it.
    pub fn switched_off(&self, reported: &AddressSet) -> Vec<SwitchedOff<'a>> {
        let mut found: BTreeMap<Address, (&Trial, SwitchedOff<'a>)> = BTreeMap::new();
        for trial in self.trials {
            for dropped in &trial.dropped {
                let object = &dropped.address;
                let assignments = match &trial.caller {
                    Caller::AtHand
                        if self
                            .old
                            .outline
                            .code(object)
                            .is_some_and(|code| code.call.is_some()) =>
                    {
                        None
                    }
                    Caller::Sample { is_rewritten: false, assignments }
                        if self.loses_data(object, &dropped.leaves) =>
                    {
                        Some(assignments.as_str())
                    }
                    _ => continue,
                };
                if !reported.covers(object) && !self.closed.contains(object) {
                    let new = |block: &Address| {
                        (
                            trial,
                            SwitchedOff { block: block.clone(), objects: Vec::new(), assignments },
                        )
                    };
                    let (first, facts) = found.entry(object.without_keys()).or_insert_with_key(new);
                    facts.objects.extend(std::ptr::eq(*first, trial).then_some(object));
                }
            }
        }
        found.into_values().map(|(_, facts)| facts).collect()
    }
}

/// An old block or module call, and what goes wrong there in each trial.
pub struct Site<'a> {
    pub block: &'a Address,
    pub breaks: Vec<(&'a Trial, &'a [Break])>,
}

impl<'a> Site<'a> {
    pub fn objects(&self) -> impl Iterator<Item = &'a Break> {
        self.breaks.iter().flat_map(|(_, objects)| *objects)
    }

    /// Of its blocks that the code no longer has: those with a new address, and the others with
    /// their objects.
    pub fn renamed_and_gone(
        &self,
        displaced: &AddressSet,
    ) -> (BTreeSet<Address>, BTreeMap<Address, Vec<&'a Break>>) {
        let (mut renamed, mut gone) = (BTreeSet::new(), BTreeMap::<_, Vec<_>>::new());
        for object in self.objects().filter(|object| object.cause == Misfit::BlockIsGone) {
            let block = object.from.without_keys();
            if object.wanted.is_some() || displaced.covers(&block) {
                renamed.insert(block.clone());
            }
            gone.entry(block).or_default().push(object);
        }
        gone.retain(|block, _| !renamed.contains(block));
        (renamed, gone)
    }
}
