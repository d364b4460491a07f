//! Across blocks and modules, where there are no siblings to learn from.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::departures::{Departures, Kinship};
use super::pairing::{By, LookAlikes, buckets};
use super::{Doubt, Groups, Matching, group};
use crate::change::model::{Action, Change, Values};
use crate::change::texts::Text;
use crate::knowledge::naming::{self, Role};

/// The objects that have a value at a path.
type Holders = HashMap<(Text, Text), Vec<usize>>;

impl<'a> Matching<'a> {
    /// Returns whether anything was paired.
    pub(super) fn match_across(&mut self, all: &[usize], by: By, look_alikes: LookAlikes) -> bool {
        let mut departures = None;
        let may_move = |&number: &usize| {
            let change = self.change(number);
            (self.is_free_object(number) || self.is_free_slot(number))
                && match change.action {
                    Action::Create | Action::Delete => true,
                    Action::Update | Action::Replace => {
                        by == By::Name && self.attributes.names_differ(change, change)
                    }
                    _ => false,
                }
        };
        let by_type = group(all.iter().copied().filter(may_move), |number| self.change(number).ty);
        let mut paired = false;
        for changes in by_type.values() {
            let those = |wanted: fn(&Self, usize) -> bool| -> Vec<usize> {
                changes.iter().copied().filter(|&number| wanted(self, number)).collect()
            };
            let (objects, slots) = (those(Self::is_free_object), those(Self::is_free_slot));
            if objects.is_empty() || slots.is_empty() {
                continue;
            }
            let shapes = self.shapes(&objects, slots, by);
            let holders = self.holders(&objects, &shapes);
            for (paths, slots) in &shapes {
                for (objects, slots) in self.alike(paths, slots, &holders) {
                    let departures = departures.get_or_insert_with(|| Departures::of(self, all));
                    paired |= self.pair_kin(objects, slots, by, look_alikes, departures);
                }
            }
        }
        paired
    }

    /// Slots by the paths to compare. Those with the most to compare get the first pick.
    fn shapes(&self, objects: &[usize], slots: Vec<usize>, by: By) -> Groups<Vec<Text>, usize> {
        // With `By::Name`, the paths that are parts of an id. Otherwise, all that some object has.
        let mut telling = HashSet::default();
        for object in objects.iter().map(|&number| self.change(number)).filter(|_| by != By::Looks)
        {
            for path in object.before.paths() {
                if !telling.contains(&path)
                    && (by != By::Name || self.attributes.is_in_id(object, path))
                {
                    telling.insert(path);
                }
            }
        }
        let mut shapes = group(slots, |number| {
            let slot = self.change(number);
            match by {
                By::Name => self.name_and_scope(slot, &telling),
                By::Looks => slot.after.paths().collect(),
                By::Likeness => self.essentials(slot, &telling),
            }
        });
        shapes.retain(|paths, _| !paths.is_empty());
        shapes.sort_by_cached_key(|paths, _| Reverse(paths.len()));
        shapes
    }

    fn name_and_scope(&self, slot: &Change, in_id: &HashSet<Text>) -> Vec<Text> {
        let Some(name) = self.attributes.own_name(slot, &slot.after) else { return Vec::new() };
        let is_scope = |path: &Text| {
            in_id.contains(path)
                || self.attributes.role(slot, *path) == Role::Scope
                || self.attributes.qualifies_name(slot, *path)
        };
        // On an update, an id still holds the old occupant's name.
        let is_current =
            |path: &Text| slot.action != Action::Update || self.attributes.is_set(slot, *path);
        slot.after.paths().filter(is_scope).filter(is_current).chain([name]).collect()
    }

    /// Nothing, unless a text that the code sets is among them: a region alone shows no likeness.
    fn essentials(&self, slot: &Change, had: &HashSet<Text>) -> Vec<Text> {
        let role = |path: Text| self.attributes.role(slot, path);
        let is_essential = |&&(path, value): &&(Text, Text)| match role(path) {
            _ if self.attributes.qualifies_name(slot, path) => true,
            Role::Setting | Role::Remark => false,
            Role::Name | Role::Label | Role::Port => true,
            _ => had.contains(&path) && !naming::is_flag(self.plan.text(value)),
        };
        let essentials: Vec<_> = slot.after.0.iter().filter(is_essential).collect();
        let is_telling = |&&&(path, value): &&&(Text, Text)| {
            role(path) != Role::Scope
                && self.attributes.is_set(slot, path)
                && !naming::is_quantity(self.plan.text(value))
                && !self.plan.text(value).chars().all(char::is_alphabetic)
        };
        let is_enough = essentials.iter().any(|leaf| is_telling(&leaf));
        essentials.into_iter().filter(|_| is_enough).map(|&(path, _)| path).collect()
    }

    fn holders(&self, objects: &[usize], shapes: &Groups<Vec<Text>, usize>) -> Holders {
        let compared: HashSet<Text> = shapes.keys().flatten().copied().collect();
        let mut holders = Holders::default();
        for &number in objects {
            let leaves = self.change(number).before.0.iter();
            for &leaf in leaves.filter(|(path, _)| compared.contains(path)) {
                holders.entry(leaf).or_default().push(number);
            }
        }
        holders
    }

    /// Only the objects that have a slot's rarest value are looked at.
    fn alike(
        &self,
        paths: &[Text],
        slots: &[usize],
        holders: &Holders,
    ) -> Vec<(Vec<usize>, Vec<usize>)> {
        let rarest = |&slot: &usize| {
            let after = &self.change(slot).after;
            let leaves = paths.iter().filter_map(|&path| Some((path, after.get(path)?)));
            leaves.min_by_key(|leaf| holders.get(leaf).map_or(0, Vec::len))
        };
        let leaves: HashSet<_> = slots.iter().filter_map(rarest).collect();
        let lists = || leaves.iter().filter_map(|leaf| holders.get(leaf));
        if !self.spend(lists().map(Vec::len).sum()) {
            return Vec::new();
        }
        let mut objects: Vec<usize> =
            lists().flatten().copied().filter(|&number| self.is_free_object(number)).collect();
        objects.sort_unstable();
        objects.dedup();
        let keyed = |numbers: &[usize], side: fn(&Change) -> &Values| -> Vec<(Vec<_>, usize)> {
            let key =
                |number| paths.iter().map(|&path| side(self.change(number)).get(path)).collect();
            numbers.iter().map(|&number| (key(number), number)).collect()
        };
        buckets(&keyed(&objects, |change| &change.before), &keyed(slots, |change| &change.after))
    }

    /// Of objects and slots that agree, pairs those that nothing else shows to be strangers.
    fn pair_kin(
        &mut self,
        mut objects: Vec<usize>,
        slots: Vec<usize>,
        by: By,
        look_alikes: LookAlikes,
        departures: &Departures<'a>,
    ) -> bool {
        objects.retain(|&object| !departures.rule_out(self, object, self.change(slots[0]), by));
        let proposed = self.propose(objects, slots, look_alikes);
        let mut paired = false;
        for (object, found) in proposed {
            match departures.kinship(self, object, found.slot, by) {
                Kinship::Same => {
                    self.record(object, found);
                    paired = true;
                }
                Kinship::Doubtful(reason) if look_alikes == LookAlikes::Record => {
                    self.record_doubt(Doubt { object, slot: found.slot, reason });
                }
                Kinship::Doubtful(_) | Kinship::Strangers => {}
            }
        }
        paired
    }
}
