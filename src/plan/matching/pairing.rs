//! Pairs the objects and slots that agree on some key.

use std::hash::Hash;

use super::{Match, Matching, group};
use crate::address::{Address, Key};

/// What look-alikes may have in common in their addresses, from most telling to least.
const TIE_BREAKS: [fn(&Address) -> String; 4] = [
    |it| format!("{:?} {}", it.module(), keys(it)),
    |it| format!("{:?}", it.module()),
    |it| format!("{} {}", it.last_block(), keys(it)),
    keys,
];

/// `[0]` and `["0"]` are the same.
fn keys(address: &Address) -> String {
    let keys = address.steps().iter().filter(|step| step.key != Key::None);
    keys.map(|step| step.key.to_string().replace('"', "")).collect()
}

/// What to do with look-alikes that nothing tells apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    /// Leave them for other evidence.
    Wait,
    Record,
}

impl Matching<'_> {
    /// Returns whether anything was paired.
    pub(super) fn pair(
        &mut self,
        mut objects: Vec<usize>,
        mut slots: Vec<usize>,
        doubt: Doubt,
    ) -> bool {
        let waiting = objects.len();
        let certain = |slot| Match { slot, ambiguous: false, leader: None };
        for tie_break in TIE_BREAKS {
            if objects.len() + slots.len() <= 2 {
                break;
            }
            let of_objects: Vec<_> = objects
                .iter()
                .map(|&it| (tie_break(self.change(it).stored_address()), it))
                .collect();
            let of_slots: Vec<_> =
                slots.iter().map(|&it| (tie_break(&self.change(it).address), it)).collect();
            for (objects, slots) in buckets(&of_objects, &of_slots) {
                if let ([object], [slot]) = (&objects[..], &slots[..]) {
                    self.record(*object, certain(*slot));
                }
            }
            objects.retain(|&it| self.matches[it].is_none());
            slots.retain(|&it| self.claims[it].is_none());
        }
        let ambiguous = objects.len() + slots.len() > 2;
        if ambiguous && doubt == Doubt::Wait {
            return objects.len() < waiting;
        }
        for (&object, &slot) in objects.iter().zip(slots.iter().cycle()) {
            self.record(object, Match { ambiguous, ..certain(slot) });
        }
        waiting > 0
    }
}

/// The objects and the slots of each key that has both.
pub fn buckets<K: Hash + Eq>(
    objects: &[(K, usize)],
    slots: &[(K, usize)],
) -> Vec<(Vec<usize>, Vec<usize>)> {
    let numbers = |bucket: &[&(K, usize)]| bucket.iter().map(|it| it.1).collect();
    let slots = group(slots, |it| &it.0);
    group(objects, |it| &it.0)
        .iter()
        .filter_map(|(key, objects)| Some((numbers(objects), numbers(slots.get(key)?))))
        .collect()
}
