//! What the trials show about whole blocks.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::Prediction;
use super::successor::Successors;
use super::trial::{Break, Caller, Misfit, Trial};
use crate::analysis::changes::Analysis;
use crate::base::address::{Address, AddressSet};
use crate::base::value::Value;
use crate::change::code::inventory::Side;
use crate::knowledge::facts::Stake;
use crate::knowledge::module_sources;
use crate::knowledge::stakes::{self, Assessment};

pub struct Comparison<'a> {
    pub old: Side<'a>,
    pub new: Side<'a>,
    pub trials: &'a [Trial],
    pub is_reusable: bool,
    analysis: &'a Analysis<'a>,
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
        analysis: &'a Analysis<'a>,
        closed: HashSet<&'a Address>,
    ) -> Self {
        let ([old, new], Prediction { trials, is_reusable, .. }) = (prediction.sides(), prediction);
        Self {
            old,
            new,
            trials,
            is_reusable: *is_reusable,
            analysis,
            closed,
            successors: Successors::new(old, new),
        }
    }

    /// For an object that only other values have.
    fn assess(&self, object: &Address, values: &Value) -> Assessment {
        let mut found = stakes::assess(object.resource_type(), values);
        let call = self.old.outline.code(object).and_then(|code| code.call.as_ref());
        if call.is_some_and(|call| module_sources::names_a_store(&call.source)) {
            found.stake = Stake::Data;
        }
        stakes::protecting(object, self.analysis.protect, found)
    }

    fn assessment(&self, object: &Break) -> Assessment {
        let at_hand = self.analysis.matching.change_at(&object.landed);
        match at_hand.filter(|&number| self.analysis.change(number).is_stored()) {
            Some(number) => self.analysis.assessment(number),
            None => self.assess(&object.from, &Value::Unknown),
        }
    }

    /// Whether some of its keys come from what no variable can give, such as a data source.
    pub fn needs_a_plan(&self, site: &Site<'_>) -> bool {
        let addresses = site
            .objects()
            .flat_map(|object| [&object.from, &object.landed].into_iter().chain(&object.wanted));
        let keys = addresses.flat_map(|address| {
            [self.old, self.new].into_iter().flat_map(|side| side.inventory.unknown_keys(address))
        });
        keys.flat_map(|keys| &keys.origins).any(|origin| origin.variable().is_none())
    }

    pub fn is_minor(&self, site: &Site<'_>) -> bool {
        site.objects().all(|object| self.assessment(object).stake == Stake::Minor)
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
        let is_routine = |object: &&Break| match self.assessment(object).stake {
            Stake::Routine => !self.is_reusable,
            stake => stake == Stake::Minor,
        };
        if gone.iter().all(is_routine) && self.successors.of(block).is_none() {
            return None;
        }
        let landed = &gone.first()?.landed;
        Some(Removal {
            block,
            with_data: gone
                .iter()
                .filter(|object| loses_data(self.assessment(object)))
                .map(|object| object.from.without_keys())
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
                        if loses_data(self.assess(object, &dropped.values)) =>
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

/// What a group holds is judged by itself.
fn loses_data(found: Assessment) -> bool {
    found.holds_data() && !found.is_kept && !found.only_contains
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
