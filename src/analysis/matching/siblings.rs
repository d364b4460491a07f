//! Within one block: take the strongest attributes that tell the instances apart, and follow them.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::clues::{self, Clue, Siblings, Strength};
use super::{Doubt, LookAlikes, Match, Matching, Reason, buckets, group, names};
use crate::change::model::{Action, Change, prefixes};
use crate::change::texts::Text;

/// No message shows more parts of a name.
const NAME_PARTS: usize = 6;

/// Objects and slots with the same number agree on every clue that was taken.
struct Classes {
    of_objects: Vec<usize>,
    of_slots: Vec<usize>,
    /// For each class, how many objects and how many slots it has.
    sizes: Vec<[usize; 2]>,
}

impl Classes {
    fn new(siblings: &Siblings<'_>) -> Self {
        let none = vec![0; siblings.members.len()];
        Self {
            of_objects: none.clone(),
            of_slots: none,
            sizes: vec![[siblings.objects, siblings.slots]],
        }
    }

    /// Takes the clue only if it tells apart some that were alike, and returns whether it did.
    fn refine(&mut self, clue: &Clue) -> bool {
        let sides = [(&clue.column.before, &self.of_objects), (&clue.column.after, &self.of_slots)];
        let mut parts: HashMap<(usize, Text), (usize, [usize; 2])> = HashMap::default();
        for (side, (values, classes)) in sides.into_iter().enumerate() {
            for &(member, value) in values {
                let next = self.sizes.len() + parts.len();
                parts.entry((classes[member], value)).or_insert((next, [0; 2])).1[side] += 1;
            }
        }
        let splits = parts.iter().any(|(&(class, _), (_, size))| {
            [0, 1].into_iter().any(|side| (1..self.sizes[class][side]).contains(&size[side]))
        });
        if !splits {
            return false;
        }
        self.sizes.resize(self.sizes.len() + parts.len(), [0; 2]);
        let sides =
            [(&clue.column.before, &mut self.of_objects), (&clue.column.after, &mut self.of_slots)];
        for (side, (values, classes)) in sides.into_iter().enumerate() {
            for &(member, value) in values {
                let class = parts[&(classes[member], value)].0;
                self.sizes[classes[member]][side] -= 1;
                self.sizes[class][side] += 1;
                classes[member] = class;
            }
        }
        true
    }

    /// A slot whose value is unknown looks like any other such, so the objects decide.
    fn are_unique(&self, siblings: &Siblings<'_>) -> bool {
        let side = usize::from(siblings.objects <= 1);
        self.sizes.iter().all(|size| size[side] <= 1)
    }
}

impl Matching<'_> {
    /// `block` holds the block's instances in all instances of its module.
    pub(super) fn match_siblings(&mut self, block: &[usize]) {
        if block.len() < 2 || !block.iter().any(|&number| self.change(number).alters()) {
            return;
        }
        let by_module = group(block.iter().copied(), |number| self.change(number).address.module());
        if by_module.len() > 1 {
            by_module.values().for_each(|numbers| self.follow_identity(numbers, false));
        }
        self.follow_identity(block, true);
    }

    /// `is_whole` is false for one module instance, whose names may well repeat in the next.
    fn follow_identity(&mut self, numbers: &[usize], is_whole: bool) {
        if numbers.len() < 2 || !numbers.iter().any(|&number| self.change(number).alters()) {
            return;
        }
        let siblings = Siblings::new(numbers.iter().map(|&number| self.change(number)).collect());
        if siblings.objects.max(siblings.slots) < 2 {
            return;
        }
        let clues = self.ranked_clues(&siblings);
        // No more clues are taken than are needed, so that an edit to any other changes nothing.
        let mut classes = Classes::new(&siblings);
        let taken: Vec<&Clue> = clues.iter().filter(|clue| classes.refine(clue)).collect();
        let Some(&lead) = taken.first() else { return };
        let is_named = lead.strength >= Strength::Label;
        if !is_named && !classes.are_unique(&siblings) {
            return;
        }

        let shown: Arc<[Text]> = taken.iter().take(NAME_PARTS).map(|clue| clue.path).collect();
        let needed: HashSet<&str> =
            taken.iter().flat_map(|clue| prefixes(self.plan.text(clue.path))).collect();
        let keys_are_names = !is_named && keys_are_names(&siblings, &clues);
        let (mut leaving, mut arriving, mut staying) = (Vec::new(), Vec::new(), Vec::new());
        for (member, (&number, change)) in numbers.iter().zip(&siblings.members).enumerate() {
            self.identity[number] = Some(shown.clone());
            let (before, after) = (classes.of_objects[member], classes.of_slots[member]);
            let is_known =
                !change.unknown.iter().any(|&path| needed.contains(self.plan.text(path)));
            let is_kept = change.is_stored() && change.is_declared();
            if is_kept
                && ((is_known && before == after) || (keys_are_names && change.previous.is_none()))
            {
                staying.push(number);
                continue;
            }
            if self.is_free_object(number) && before != 0 {
                leaving.push((before, number));
            }
            if self.is_free_slot(number) && is_known {
                arriving.push((after, number));
            }
        }
        let mut found = buckets(&leaving, &arriving);
        found.retain(|(objects, slots)| {
            is_named || !self.is_another_object(lead, objects[0], slots[0])
        });

        let alternatives =
            clues.iter().filter(|clue| !is_named && !found.is_empty() && is_as_strong(clue, lead));
        match first_to_contradict(alternatives, &found, &staying, numbers) {
            Some(alternative) if alternative.stays_put && has_shifted(&found) => {}
            Some(alternative) => return self.record_two_readings(&found, [lead, alternative]),
            None => {}
        }
        if is_whole && (lead.strength >= Strength::Key || keys_are_names) {
            for number in staying {
                self.keeps_name[number] =
                    self.matches[number].is_none() && self.claims[number].is_none();
            }
        }
        for (objects, slots) in found {
            self.pair(objects, slots, LookAlikes::Record);
        }
    }

    fn ranked_clues(&self, siblings: &Siblings<'_>) -> Vec<Clue> {
        let mut clues = clues::find(self.plan, &self.roles, siblings);
        // If some values only swap instances while another stays, those are settings and no names.
        let tier = |clue: &Clue| match (clue.stays_put, clue.strength >= Strength::Label) {
            (true, true) => 3,
            (false, _) if clue.explains_resize => 2,
            (true, false) => 1,
            (false, _) => 0,
        };
        clues.sort_by_key(|clue| {
            let is_content = self.roles.is_content(siblings.members[0], clue.path);
            let rank =
                (clue.strength, !clue.follows_index, tier(clue), clue.pairs.len(), !is_content);
            (Reverse(rank), self.plan.text(clue.path))
        });
        clues
    }

    /// Under a new string key, one that agrees only on weak clues is a different object.
    fn is_another_object(&self, lead: &Clue, object: usize, slot: usize) -> bool {
        let (object, slot) = (self.change(object), self.change(slot));
        names::exchanged_keys(object.stored_address(), &slot.address).is_some()
            && !object.is_declared()
            && !slot.is_stored()
            && (lead.strength <= Strength::Quantity || self.roles.names_differ(object, slot))
    }

    fn record_two_readings(
        &mut self,
        found: &[(Vec<usize>, Vec<usize>)],
        [lead, alternative]: [&Clue; 2],
    ) {
        for (objects, slots) in found {
            for (&object, &slot) in objects.iter().zip(slots.iter().cycle()) {
                if alternative.stays_put {
                    let reason = Reason::TwoReadings { moves: lead.path, stays: alternative.path };
                    self.record_doubt(Doubt { object, slot, reason });
                } else {
                    self.record(object, Match { slot, ambiguous: true, leader: None });
                }
            }
        }
    }
}

/// An object with no name is known by its `for_each` key, unless all that tells it from its
/// siblings goes to another key and replaces it.
fn keys_are_names(siblings: &Siblings<'_>, clues: &[Clue]) -> bool {
    let is_replaced = |change: &&Change| change.action == Action::Replace;
    siblings.has_word_keys
        && (clues.iter().any(|clue| clue.stays_put) || !siblings.members.iter().any(is_replaced))
}

/// Whether the clue is as strong as the first one taken.
fn is_as_strong(clue: &Clue, lead: &Clue) -> bool {
    clue.path != lead.path
        && clue.is_unique
        && (clue.strength, clue.follows_index) == (lead.strength, lead.follows_index)
        && (clue.explains_resize || !lead.stays_put)
}

/// The first clue that would give an object or a slot another partner.
fn first_to_contradict<'a>(
    alternatives: impl Iterator<Item = &'a Clue>,
    found: &[(Vec<usize>, Vec<usize>)],
    staying: &[usize],
    numbers: &[usize],
) -> Option<&'a Clue> {
    let mut alternatives = alternatives.peekable();
    alternatives.peek()?;
    let single = found.iter().filter(|(objects, slots)| objects.len() + slots.len() == 2);
    let pairs = single
        .map(|(objects, slots)| (objects[0], slots[0]))
        .chain(staying.iter().map(|&number| (number, number)));
    let (slot_of, object_of): (HashMap<_, _>, HashMap<_, _>) =
        pairs.map(|(object, slot)| ((object, slot), (slot, object))).unzip();
    alternatives.find(|clue| {
        clue.pairs.iter().map(|&(object, slot)| (numbers[object], numbers[slot])).any(
            |(object, slot)| {
                slot_of.get(&object).is_some_and(|&other| other != slot)
                    || object_of.get(&slot).is_some_and(|&other| other != object)
            },
        )
    })
}

/// One value may pass to a neighbour by chance. Several that keep their order do not.
fn has_shifted(found: &[(Vec<usize>, Vec<usize>)]) -> bool {
    found.len() > 1
        && found.is_sorted_by_key(|(_, slots)| slots[0])
        && found.windows(2).any(|next| next[0].0 == next[1].1 || next[0].1 == next[1].0)
}
