//! Pairs the objects and slots that agree on some key.

use std::hash::Hash;

use foldhash::HashSet;

use super::{Match, Matching, group};
use crate::base::address::{Address, Key};
use crate::change::model::Change;

/// What look-alikes may have in common in their addresses, from most telling to least.
const TIE_BREAKS: [fn(&Address) -> String; 4] = [
    |address| format!("{:?} {}", address.module(), keys(address)),
    |address| format!("{:?}", address.module()),
    |address| format!("{} {}", address.last_block(), keys(address)),
    keys,
];

/// `[0]` and `["0"]` are the same.
fn keys(address: &Address) -> String {
    let keys = address.steps().iter().filter(|step| step.key != Key::None);
    keys.map(|step| step.key.to_string().replace('"', "")).collect()
}

/// What to do with look-alikes that nothing tells apart.
#[derive(Clone, Copy, PartialEq)]
pub enum LookAlikes {
    /// Leave them for other evidence.
    Wait,
    Record,
}

impl Matching<'_> {
    pub(super) fn pair(&mut self, objects: Vec<usize>, slots: Vec<usize>, look_alikes: LookAlikes) {
        for (object, found) in self.propose(objects, slots, look_alikes) {
            self.record(object, found);
        }
    }

    /// A match for each object that can have one. Their addresses break ties.
    pub(super) fn propose(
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
pub fn buckets<K: Hash + Eq>(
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

#[derive(Clone, Copy, PartialEq)]
pub enum By {
    /// The same name in the same scope, whatever else was edited.
    Name,
    /// The same in everything that the new object sets.
    Looks,
    /// The same but for settings, flags, tags and added arguments.
    Likeness,
}
