//! One object under an old and a new type, such as `kubernetes_secret` and `kubernetes_secret_v1`.

use foldhash::{HashMap, HashSet};

use super::{Match, Matching};
use crate::change::model::{Action, Change, argument};
use crate::change::texts::Text;
use crate::knowledge::naming::{self, Kin, Role};

/// So many equal values outweigh the arguments that only the new type has.
const CONVINCING: usize = 3;

impl Matching<'_> {
    /// Returns whether anything was paired.
    pub(super) fn match_retyped(&mut self, all: &[usize]) -> bool {
        let left = |action: Action| -> Vec<usize> {
            let is_left = |&number: &usize| {
                self.change(number).action == action
                    && (self.is_free_object(number) || self.is_free_slot(number))
            };
            all.iter().copied().filter(is_left).collect()
        };
        let slots = left(Action::Create);
        let types: HashSet<Text> = slots.iter().map(|&number| self.change(number).ty).collect();
        let mut has_kin: HashMap<Text, bool> = HashMap::default();
        let mut holders: HashMap<(Text, Text), Vec<usize>> = HashMap::default();
        for number in left(Action::Delete) {
            let object = self.change(number);
            let any_kin = || types.iter().any(|&ty| self.kin(object.ty, ty).is_some());
            if *has_kin.entry(object.ty).or_insert_with(any_kin) {
                for &leaf in
                    object.before.0.iter().filter(|&&(path, _)| self.identifies(object, path))
                {
                    holders.entry(leaf).or_default().push(number);
                }
            }
        }
        let mut wanted: Vec<(usize, usize)> = Vec::new();
        for slot in slots.into_iter().filter(|_| !holders.is_empty()) {
            let lists = self.change(slot).after.0.iter().filter_map(|leaf| holders.get(leaf));
            let Some(objects) = lists.min_by_key(|list| list.len()) else { continue };
            if self.spend(objects.len()) {
                let fits =
                    |&&object: &&usize| self.is_retyped(self.change(object), self.change(slot));
                wanted.extend(objects.iter().filter(fits).map(|&object| (object, slot)));
            }
        }
        let mut suitors: HashMap<usize, usize> = HashMap::default();
        for number in wanted.iter().flat_map(|&(object, slot)| [object, slot]) {
            *suitors.entry(number).or_default() += 1;
        }
        wanted.retain(|(object, slot)| suitors[object] == 1 && suitors[slot] == 1);
        for &(object, slot) in &wanted {
            self.record(object, Match { slot, ambiguous: false, leader: None });
        }
        !wanted.is_empty()
    }

    fn kin(&self, old: Text, new: Text) -> Option<Kin> {
        naming::kin(self.plan.text(old), self.plan.text(new)).filter(|_| old != new)
    }

    fn identifies(&self, object: &Change, path: Text) -> bool {
        self.attributes.role(object, path) == Role::Name
            || (!self.attributes.handles.contains(&path) && self.attributes.is_in_id(object, path))
    }

    fn is_retyped(&self, object: &Change, slot: &Change) -> bool {
        let Some(kin) = self.kin(object.ty, slot.ty) else { return false };
        let keeps_identity =
            object.before.0.iter().all(|&(path, value)| match slot.after.get(path) {
                Some(new) => {
                    new == value
                        || !(self.identifies(object, path)
                            || self.attributes.role(slot, path) == Role::Scope)
                }
                None => self.plan.is_unknown(slot, path) || !self.identifies(object, path),
            });
        let essential = slot.after.0.iter().filter(|&&(path, value)| {
            self.attributes.is_set(slot, path)
                && !matches!(self.attributes.role(slot, path), Role::Setting | Role::Remark)
                && !naming::is_flag(self.plan.text(value))
        });
        let (same, other): (Vec<&(Text, Text)>, Vec<_>) =
            essential.partition(|&&(path, value)| object.before.get(path) == Some(value));
        let agrees = other.is_empty() || same.len() >= CONVINCING;
        keeps_identity
            && same.iter().any(|&&(path, _)| self.identifies(object, path))
            && match kin {
                Kin::Version => true,
                Kin::Refinement => agrees,
                Kin::SameNoun => agrees && self.shares_most_attributes(object, slot),
            }
    }

    fn shares_most_attributes(&self, object: &Change, slot: &Change) -> bool {
        let top = |path: Text| argument(self.plan.text(path));
        let old: HashSet<&str> = object.before.paths().map(top).collect();
        let new: HashSet<&str> =
            slot.after.paths().chain(slot.unknown.iter().copied()).map(top).collect();
        2 * old.intersection(&new).count() > old.len()
    }
}
