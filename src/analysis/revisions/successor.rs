//! The new block that most likely takes an old one's place, where no value shows it.

use std::collections::BTreeMap;

use crate::base::address::Address;
use crate::change::code::inventory::Side;
use crate::change::code::leaves::{Leaf, LeafKind};
use crate::change::code::outline::{Code, Outline};
use crate::change::model::SEPARATOR;
use crate::knowledge::naming::{self, Role};

/// The blocks that only one side has, by type.
pub struct Successors<'a> {
    old: Side<'a>,
    new: Side<'a>,
    by_type: BTreeMap<&'a str, [Vec<&'a Address>; 2]>,
}

/// With more blocks of one type than this, no likeness of their code says much.
const MOST_CANDIDATES: usize = 50;

impl<'a> Successors<'a> {
    pub fn new(old: Side<'a>, new: Side<'a>) -> Self {
        let mut by_type: BTreeMap<&str, [Vec<&Address>; 2]> = BTreeMap::new();
        let mut add = |at: usize, own: &'a Outline, other: &Outline| {
            for (address, code) in
                own.blocks.iter().filter(|(address, _)| !other.blocks.contains_key(address))
            {
                let ty = code
                    .call
                    .as_ref()
                    .map_or(address.resource_type(), |call| call.unpinned_source());
                by_type.entry(ty).or_default()[at].push(address);
            }
        };
        add(0, old.outline, new.outline);
        add(1, new.outline, old.outline);
        Self { old, new, by_type }
    }

    /// Each of the two must be the other's only best likeness.
    pub fn of(&self, block: &Address) -> Option<&'a Address> {
        let call = self.old.outline.blocks.get(block)?.call.as_ref();
        let [gone, added] =
            self.by_type.get(call.map_or(block.resource_type(), |call| call.unpinned_source()))?;
        if gone.len().max(added.len()) > MOST_CANDIDATES {
            return None;
        }
        let successor = best(added, |candidate| self.likeness(block, candidate))?;
        (best(gone, |candidate| self.likeness(candidate, successor))? == block).then_some(successor)
    }

    /// Nothing if they share under half of their arguments, or are plainly named apart.
    fn likeness(&self, old: &Address, new: &Address) -> Option<(bool, usize)> {
        let [Code { arguments: before, .. }, Code { arguments: after, .. }] =
            [self.old.outline.blocks.get(old)?, self.new.outline.blocks.get(new)?];
        let shared = before.intersection(after).count();
        let theirs = fixed_names(self.new, new);
        let are_named_apart = (fixed_names(self.old, old).iter())
            .any(|(path, name)| theirs.get(path).is_some_and(|other| other != name));
        (shared > 0 && 2 * shared >= before.len().min(after.len()) && !are_named_apart).then(|| {
            (old.last_block() == new.last_block(), 100 * shared / before.union(after).count())
        })
    }
}

fn best<'a, Score: Ord>(
    candidates: &[&'a Address],
    score: impl Fn(&Address) -> Option<Score>,
) -> Option<&'a Address> {
    let mut scored: Vec<(Score, &Address)> =
        candidates.iter().filter_map(|&candidate| Some((score(candidate)?, candidate))).collect();
    scored.sort();
    let (top, candidate) = scored.pop()?;
    scored.last().is_none_or(|(next, _)| *next < top).then_some(candidate)
}

/// The parts of a single object's name that the code spells out, by their paths.
fn fixed_names<'a>(side: Side<'a>, block: &Address) -> BTreeMap<&'a str, &'a str> {
    let ty = block.resource_type();
    let is_name = |leaf: &&Leaf| {
        let keys: Vec<&str> = leaf.path.split(SEPARATOR).collect();
        leaf.kind == LeafKind::Known
            && (naming::role(ty, &keys) == Role::Name || naming::qualifies_name(ty, &leaf.path))
    };
    let leaves = side.inventory.objects.get(block).into_iter().flatten();
    leaves.filter(is_name).map(|leaf| (leaf.path.as_str(), leaf.text.as_str())).collect()
}
