//! Across blocks and modules, where there are no siblings to learn from.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::pairing::{Doubt, buckets};
use super::{Matching, group};
use crate::address::{Key, Step};
use crate::identity::naming::Role;
use crate::plan::model::{Action, Change, Values};
use crate::plan::symbols::Symbol;

/// Slots that set the same paths are looked up together. This many such sets are tried per type.
const MAX_SHAPES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum By {
    /// The same name in the same scope, whatever else was edited.
    Name,
    /// The same in everything that the new object sets.
    Looks,
}

impl<'a> Matching<'a> {
    /// Returns whether anything was paired.
    pub(super) fn match_across(&mut self, all: &[usize], by: By, doubt: Doubt) -> bool {
        let mut departed = None;
        let moves = |it: usize| {
            let change = self.change(it);
            match change.action {
                Action::Create | Action::Delete => true,
                Action::Update | Action::Replace => {
                    by == By::Name && self.attributes.names_differ(change, change)
                }
                _ => false,
            }
        };
        let by_type = group(all.iter().copied().filter(|&it| moves(it)), |it| self.change(it).ty);
        let mut paired = false;
        for changes in by_type.values() {
            let objects: Vec<usize> =
                changes.iter().copied().filter(|&it| self.is_free_object(it)).collect();
            let slots: Vec<usize> =
                changes.iter().copied().filter(|&it| self.is_free_slot(it)).collect();
            if objects.is_empty() || slots.is_empty() {
                continue;
            }
            let mut in_id = HashSet::default();
            for object in objects.iter().take(MAX_SHAPES).map(|&it| self.change(it)) {
                in_id.extend(
                    object.before.paths().filter(|&path| self.attributes.is_in_id(object, path)),
                );
            }

            let mut shapes = group(slots, |it| self.paths_to_compare(self.change(it), by, &in_id));
            shapes.sort_by_cached_key(|paths, slots| Reverse((slots.len(), paths.len())));
            for (paths, slots) in
                shapes.iter().filter(|(paths, _)| !paths.is_empty()).take(MAX_SHAPES)
            {
                let key = |values: &Values| {
                    paths.iter().map(|&path| values.get(path)).collect::<Vec<_>>()
                };
                let of_objects: Vec<_> = objects
                    .iter()
                    .filter(|&&it| self.is_free_object(it))
                    .map(|&it| (key(&self.change(it).before), it))
                    .collect();
                let of_slots: Vec<_> =
                    slots.iter().map(|&it| (key(&self.change(it).after), it)).collect();
                for (mut objects, slots) in buckets(&of_objects, &of_slots) {
                    let departed = departed.get_or_insert_with(|| self.departed(all));
                    objects.retain(|&it| {
                        !self.is_another_object(it, self.change(slots[0]), by, departed)
                    });
                    paired |= self.pair(objects, slots, doubt);
                }
            }
        }
        paired
    }

    fn paths_to_compare(&self, slot: &Change, by: By, in_id: &HashSet<Symbol>) -> Vec<Symbol> {
        if by == By::Looks {
            return slot.after.paths().collect();
        }
        let is_set = |path: &Symbol| self.attributes.is_set(slot, *path);
        let Some(name) = self.attributes.names(slot, &slot.after).into_iter().find(is_set) else {
            return Vec::new();
        };
        let is_scope = |path: &Symbol| {
            in_id.contains(path) || self.attributes.role(slot, *path) == Role::Scope
        };
        // On an update, an id still holds the old occupant's name.
        let scope = slot
            .after
            .paths()
            .filter(is_scope)
            .filter(|path| slot.action != Action::Update || is_set(path));
        scope.chain([name]).collect()
    }

    /// The evidence against a pair whose known values agree.
    fn is_another_object(
        &self,
        number: usize,
        slot: &Change,
        by: By,
        departed: &Departed<'_>,
    ) -> bool {
        let object = self.change(number);
        let is_unknown = |path| self.plan.is_unknown(slot, path);
        // The slot will point at something new, so it is the same only if that thing is.
        let mut pending = object
            .before
            .0
            .iter()
            .filter(|&&(path, _)| is_unknown(path) && self.attributes.is_set(slot, path));
        if by == By::Name {
            return pending.any(|(_, value)| {
                departed
                    .handles
                    .get(value)
                    .is_some_and(|owners| owners.iter().any(|&it| it != number))
                    && !departed.kept.contains(value)
            });
        }
        let loses_a_name = self
            .attributes
            .names(object, &object.before)
            .into_iter()
            .any(|it| slot.after.get(it).is_none() && !is_unknown(it));
        loses_a_name
            || (self.plan.configuration(slot).is_some()
                && pending.any(|(_, value)| !departed.kept.contains(value)))
            || object.address.steps().iter().enumerate().any(|(at, step)| {
                departed.keys.contains(&(&object.address.steps()[..at], &step.key))
            })
    }

    fn departed(&self, all: &[usize]) -> Departed<'a> {
        let handles = |it: usize| {
            self.attributes.handles.iter().filter_map(move |&path| self.change(it).before.get(path))
        };
        let deleted = all
            .iter()
            .copied()
            .filter(|&it| self.change(it).action == Action::Delete && self.matches[it].is_none());
        let matched = all.iter().copied().filter(|&it| self.matches[it].is_some());
        let named_keys = |it: usize| {
            let steps = self.change(it).address.steps();
            let keyed =
                steps.iter().enumerate().filter(|(_, step)| matches!(step.key, Key::Name(_)));
            keyed.map(move |(at, step)| (&steps[..at], &step.key))
        };
        let renamed: HashSet<_> = matched.clone().flat_map(named_keys).collect();
        let named = deleted.clone().filter(|&it| self.identity[it].is_some());
        let mut departed = Departed {
            handles: Default::default(),
            kept: matched.flat_map(handles).collect(),
            keys: named.flat_map(named_keys).filter(|it| !renamed.contains(it)).collect(),
        };
        deleted.for_each(|it| {
            handles(it).for_each(|handle| departed.handles.entry(handle).or_default().push(it))
        });
        departed
    }
}

struct Departed<'a> {
    /// The ids of deleted objects that are wanted nowhere, with their owners.
    handles: foldhash::HashMap<Symbol, Vec<usize>>,
    /// The ids of objects that are wanted at another address.
    kept: HashSet<Symbol>,
    /// The `for_each` keys, each in its module, under which a named object really left. A
    /// nameless one under that key left with it: bob's password is not for dave.
    keys: HashSet<(&'a [Step], &'a Key)>,
}
