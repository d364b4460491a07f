//! Keys that are a typo apart. They prove nothing, so no other rule takes them for a match or a doubt.

use super::names::key_text;
use super::{Doubt, Matching, Reason, group};
use crate::analysis::keys::near_miss::is_mistyped_word;
use crate::base::address::Address;
use crate::change::model::Action;

/// Where more of a block's instances both go and come, it is no slip, and pairs are too many to try.
const MOST_EXCHANGED: usize = 50;

pub struct Typo<'a> {
    pub doubt: Doubt,
    /// The old key and the new.
    pub keys: [&'a str; 2],
}

impl<'a> Matching<'a> {
    pub fn typos(&self) -> Vec<Typo<'a>> {
        let is_left = |&number: &usize| match self.change(number).action {
            Action::Delete => self.is_free_object(number) && !self.change(number).deposed,
            Action::Create => self.is_free_slot(number),
            _ => false,
        };
        let left = (0..self.plan.changes.len()).filter(is_left);
        let mut typos = Vec::new();
        for block in group(left, |number| self.change(number).block).into_values() {
            let (objects, slots): (Vec<_>, Vec<_>) =
                block.into_iter().partition(|&number| self.change(number).action == Action::Delete);
            if objects.len().min(slots.len()) > MOST_EXCHANGED {
                continue;
            }
            typos.extend(objects.into_iter().filter_map(|object| {
                slots.iter().find_map(|&slot| {
                    let keys =
                        only_difference(&self.change(object).address, &self.change(slot).address)?;
                    let doubt = Doubt { object, slot, reason: Reason::OtherKey };
                    is_mistyped_word(keys[0], keys[1]).then_some(Typo { doubt, keys })
                })
            }));
        }
        typos
    }
}

fn only_difference<'a>(from: &'a Address, to: &'a Address) -> Option<[&'a str; 2]> {
    let mut differing = from.steps().iter().zip(to.steps()).filter(|(old, new)| old.key != new.key);
    let (old, new) = differing.next().filter(|_| differing.next().is_none())?;
    Some([key_text(&old.key)?, key_text(&new.key)?])
}
