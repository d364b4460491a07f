//! One `moved` block for a whole resource or module, where that does the same as many.

use foldhash::{HashMap, HashSet};

use crate::base::address::{Address, Key, Move, Step, Steps};
use crate::change::model::{Plan, block_path};

/// A module or resource with all that is inside it: one instance, or with no key, all of them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Prefix<'a> {
    outer: Steps<'a>,
    block: &'a str,
    key: Option<&'a Key>,
}

pub struct Merger<'a> {
    plan: &'a Plan,
    stored: HashMap<Prefix<'a>, usize>,
    declared: HashSet<Prefix<'a>>,
}

impl<'a> Prefix<'a> {
    /// The block at `steps[at]` as a whole, and its one instance.
    fn both(address: &'a Address, at: usize) -> [Self; 2] {
        let steps = address.steps();
        [None, Some(&steps[at].key)].map(|key| Self {
            outer: address.path(at),
            block: &steps[at].block,
            key,
        })
    }

    fn address(self) -> Option<Address> {
        Address::new(
            self.outer.steps,
            &[Step { block: self.block.into(), key: self.key.cloned().unwrap_or(Key::None) }],
        )
    }
}

/// All but the instance itself, which needs no look-up.
fn prefixes(address: &Address) -> impl Iterator<Item = Prefix<'_>> {
    let steps = address.steps();
    (0..steps.len()).flat_map(|at| Prefix::both(address, at)).take(2 * steps.len() - 1)
}

/// The pairs of prefixes that would carry the object along, the widest first.
fn carriers(whole: &Move) -> impl Iterator<Item = (Prefix<'_>, Prefix<'_>)> {
    let (from, to) = (whole.from.steps(), whole.to.steps());
    let shared = from.iter().rev().zip(to.iter().rev()).take_while(|(a, b)| a == b).count();
    let cuts = (0..=shared.min(from.len() - 1).min(to.len() - 1)).rev();
    cuts.flat_map(move |cut| {
        let ([from_all, from_one], [to_all, to_one]) = (
            Prefix::both(&whole.from, from.len() - 1 - cut),
            Prefix::both(&whole.to, to.len() - 1 - cut),
        );
        let all = (from_one.key == to_one.key).then_some((from_all, to_all));
        // With no key on either side, a block means the whole.
        let keyed = [from_one, to_one].iter().any(|side| side.key != Some(&Key::None));
        all.into_iter().chain((cut > 0 && keyed).then_some((from_one, to_one)))
    })
}

impl<'a> Merger<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let mut stored = HashMap::default();
        for prefix in plan
            .changes
            .iter()
            .filter(|change| change.is_stored())
            .flat_map(|change| prefixes(change.stored_address()))
        {
            *stored.entry(prefix).or_default() += 1;
        }
        let declared = plan
            .changes
            .iter()
            .filter(|change| change.is_declared())
            .flat_map(|change| prefixes(&change.address));
        Self { plan, stored, declared: declared.collect() }
    }

    /// `vacated` says of a block's path whether the fix takes that block out of the code.
    pub fn merge(&self, moves: &[Move], vacated: impl Fn(&str) -> bool) -> Vec<Move> {
        let mut carried: HashMap<_, usize> = HashMap::default();
        moves.iter().flat_map(carriers).for_each(|pair| *carried.entry(pair).or_default() += 1);
        let will_do = |pair @ (from, to): &(Prefix<'_>, Prefix<'_>)| {
            self.stored.get(from) == carried.get(pair)
                && !self.stored.contains_key(to)
                && self.is_vacant(*from, *to, &vacated)
        };
        let widest = |single: &Move| {
            let (from, to) = carriers(single).find(will_do)?;
            Some(Move { from: from.address()?, to: to.address()? })
        };
        let mut merged: Vec<Move> =
            moves.iter().map(|single| widest(single).unwrap_or_else(|| single.clone())).collect();
        merged.sort_unstable();
        merged.dedup();
        merged
    }

    /// Whether one block for a whole resource or module seems to do, but its target is taken.
    pub fn is_crowded(&self, single: &Move) -> bool {
        carriers(single).any(|(from, to)| {
            from != to && self.stored.contains_key(&to) && !self.declared.contains(&from)
        })
    }

    /// Terraform refuses a move from what is still declared, even if that has no instance.
    fn is_vacant(&self, from: Prefix<'_>, to: Prefix<'_>, vacated: impl Fn(&str) -> bool) -> bool {
        let path = |prefix: Prefix<'_>| {
            prefix.address().map(|address| block_path(address.steps())).unwrap_or_default()
        };
        let (from_path, has_key) = (path(from), from.key.is_some_and(|key| *key != Key::None));
        let in_the_code =
            !has_key && from_path != path(to) && self.plan.blocks.contains_key(&from_path);
        vacated(&from_path) || !(in_the_code || self.declared.contains(&from))
    }
}
