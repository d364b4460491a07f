//! An instance made from `""`, `0` or `false` has no value to be known by, since plans leave those
//! out. It goes where the rest of its block goes.

use foldhash::HashMap;

use super::{Match, Matching, group};
use crate::base::address::{Address, Key};
use crate::change::model::Action;

impl Matching<'_> {
    /// Returns whether anything was paired.
    pub(super) fn match_blanks(&mut self, all: &[usize]) -> bool {
        let has_blank_key = |number: &usize| match self.change(*number).address.key() {
            Key::Name(key) => ["", "0", "false"].contains(&key.as_str()),
            key => *key == Key::Index(0),
        };
        let is_open = |number: &usize| {
            self.change(*number).action == Action::Create && self.is_free_slot(*number)
        };
        let slots: Vec<usize> = all.iter().copied().filter(is_open).filter(has_blank_key).collect();
        if slots.is_empty() {
            return false;
        }
        let block = |number: usize| self.change(number).address.with_key(Key::None);
        // From each new block to the one that all its matched objects come from.
        let mut sources: HashMap<Address, Option<Address>> = HashMap::default();
        for (slot, object) in all.iter().filter_map(|&slot| Some((slot, self.claims[slot]?))) {
            let source = sources.entry(block(slot)).or_insert_with(|| Some(block(object)));
            source.take_if(|source| *source != block(object));
        }
        let is_left = |number: &usize| {
            self.change(*number).action == Action::Delete && self.is_free_object(*number)
        };
        let left = group(all.iter().copied().filter(is_left), block);
        let pair = |slot: usize| {
            let candidates = left.get(sources.get(&block(slot))?.as_ref()?)?;
            let mut blanks = candidates.iter().filter(|&&object| self.is_blank_for(object, slot));
            let object = *blanks.next()?;
            blanks.next().is_none().then_some((object, slot))
        };
        let pairs: Vec<(usize, usize)> = slots.into_iter().filter_map(pair).collect();
        for &(object, slot) in &pairs {
            if self.is_free_object(object) {
                self.record(object, Match { slot, ambiguous: false, leader: None });
            }
        }
        !pairs.is_empty()
    }

    /// It lacks all that tells its siblings apart, and has all that the slot asks for.
    fn is_blank_for(&self, number: usize, slot: usize) -> bool {
        let (object, slot) = (self.change(number), self.change(slot));
        let lacks = |paths: &[_]| paths.iter().all(|&path| object.before.get(path).is_none());
        self.identity[number].as_deref().is_some_and(lacks)
            && slot.after.0.iter().all(|&(path, value)| object.before.get(path) == Some(value))
    }
}
