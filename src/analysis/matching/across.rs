//! Matches objects across blocks, modules and types, where there are no siblings to compare with.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::{Doubt, Groups, LookAlikes, Match, Matching, Reason, buckets, group, names};
use crate::base::address::{Key, Step};
use crate::base::pattern::Patterns;
use crate::change::model::{Action, Change, Values, argument};
use crate::change::texts::Text;
use crate::knowledge::naming::{self, Kin, Role};
use crate::knowledge::stakes;

/// What an object and a slot must have in common.
#[derive(Clone, Copy, PartialEq)]
pub enum By {
    /// The same name in the same scope, whatever else was edited.
    Name,
    /// The same in everything that the new object sets.
    AllValues,
    /// The same but for settings, flags, tags and added arguments.
    Essentials,
}

/// The objects that have a value at a path.
type Holders = HashMap<(Text, Text), Vec<usize>>;

/// So many equal values outweigh the arguments that only the new type has.
const ENOUGH_EQUAL_VALUES: usize = 3;

impl<'a> Matching<'a> {
    /// Returns whether anything was paired.
    pub(super) fn match_across(&mut self, all: &[usize], by: By, look_alikes: LookAlikes) -> bool {
        let mut evidence = None;
        let may_move = |&number: &usize| {
            let change = self.change(number);
            (self.is_free_object(number) || self.is_free_slot(number))
                && match change.action {
                    Action::Create | Action::Delete => true,
                    Action::Update | Action::Replace => {
                        by == By::Name && self.roles.names_differ(change, change)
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
            let slots_by_paths = self.slots_by_paths(&objects, slots, by);
            let holders = self.holders(&objects, &slots_by_paths);
            for (paths, slots) in &slots_by_paths {
                for (objects, slots) in self.alike(paths, slots, &holders) {
                    let evidence = evidence.get_or_insert_with(|| CounterEvidence::of(self, all));
                    paired |=
                        self.pair_unless_contradicted(objects, slots, by, look_alikes, evidence);
                }
            }
        }
        paired
    }

    /// Slots by the paths to compare. Those with the most paths are matched first.
    fn slots_by_paths(
        &self,
        objects: &[usize],
        slots: Vec<usize>,
        by: By,
    ) -> Groups<Vec<Text>, usize> {
        // With `By::Name`, the paths that are parts of an id. Otherwise, all that some object has.
        let mut relevant = HashSet::default();
        for object in
            objects.iter().map(|&number| self.change(number)).filter(|_| by != By::AllValues)
        {
            for path in object.before.paths() {
                if !relevant.contains(&path)
                    && (by != By::Name || self.roles.is_in_id(object, path))
                {
                    relevant.insert(path);
                }
            }
        }
        let mut slots_by_paths = group(slots, |number| {
            let slot = self.change(number);
            match by {
                By::Name => self.name_and_scope(slot, &relevant),
                By::AllValues => slot.after.paths().collect(),
                By::Essentials => self.essentials(slot, &relevant),
            }
        });
        slots_by_paths.retain(|paths, _| !paths.is_empty());
        slots_by_paths.sort_by_cached_key(|paths, _| Reverse(paths.len()));
        slots_by_paths
    }

    fn name_and_scope(&self, slot: &Change, in_id: &HashSet<Text>) -> Vec<Text> {
        let Some(name) = self.roles.own_name(slot, &slot.after) else { return Vec::new() };
        let is_scope = |path: &Text| {
            in_id.contains(path)
                || self.roles.role(slot, *path) == Role::Scope
                || self.roles.qualifies_name(slot, *path)
        };
        // On an update, an id still holds the name of the object that was at this address.
        let is_current =
            |path: &Text| slot.action != Action::Update || self.roles.is_set(slot, *path);
        slot.after.paths().filter(is_scope).filter(is_current).chain([name]).collect()
    }

    /// Nothing, unless a text that the code sets is among them: a region alone shows no likeness.
    fn essentials(&self, slot: &Change, had: &HashSet<Text>) -> Vec<Text> {
        let role = |path: Text| self.roles.role(slot, path);
        let is_essential = |&&(path, value): &&(Text, Text)| match role(path) {
            _ if self.roles.qualifies_name(slot, path) => true,
            Role::Setting | Role::Remark => false,
            Role::Name | Role::Label | Role::Port => true,
            _ => had.contains(&path) && !naming::is_flag(self.plan.text(value)),
        };
        let essentials: Vec<_> = slot.after.0.iter().filter(is_essential).collect();
        let is_distinctive = |&&&(path, value): &&&(Text, Text)| {
            role(path) != Role::Scope
                && self.roles.is_set(slot, path)
                && !naming::is_quantity(self.plan.text(value))
                && !self.plan.text(value).chars().all(char::is_alphabetic)
        };
        let is_enough = essentials.iter().any(|leaf| is_distinctive(&leaf));
        essentials.into_iter().filter(|_| is_enough).map(|&(path, _)| path).collect()
    }

    fn holders(&self, objects: &[usize], slots_by_paths: &Groups<Vec<Text>, usize>) -> Holders {
        let compared: HashSet<Text> = slots_by_paths.keys().flatten().copied().collect();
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

    /// Of objects and slots that agree, pairs those that no other evidence shows to be different.
    fn pair_unless_contradicted(
        &mut self,
        mut objects: Vec<usize>,
        slots: Vec<usize>,
        by: By,
        look_alikes: LookAlikes,
        evidence: &CounterEvidence<'a>,
    ) -> bool {
        objects.retain(|&object| !evidence.rule_out(self, object, self.change(slots[0]), by));
        let proposed = self.propose(objects, slots, look_alikes);
        let mut paired = false;
        for (object, found) in proposed {
            match evidence.sameness(self, object, found.slot, by) {
                Sameness::Same => {
                    self.record(object, found);
                    paired = true;
                }
                Sameness::Doubtful(reason) if look_alikes == LookAlikes::Record => {
                    self.record_doubt(Doubt { object, slot: found.slot, reason });
                }
                Sameness::Doubtful(_) | Sameness::Different => {}
            }
        }
        paired
    }

    /// One object under an old and a new type, such as `kubernetes_secret` and
    /// `kubernetes_secret_v1`. Returns whether anything was paired.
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
        let mut holders: Holders = HashMap::default();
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
        let mut candidates: HashMap<usize, usize> = HashMap::default();
        for number in wanted.iter().flat_map(|&(object, slot)| [object, slot]) {
            *candidates.entry(number).or_default() += 1;
        }
        wanted.retain(|(object, slot)| candidates[object] == 1 && candidates[slot] == 1);
        for &(object, slot) in &wanted {
            self.record(object, Match { slot, ambiguous: false, leader: None });
        }
        !wanted.is_empty()
    }

    fn kin(&self, old: Text, new: Text) -> Option<Kin> {
        naming::kin(self.plan.text(old), self.plan.text(new)).filter(|_| old != new)
    }

    fn identifies(&self, object: &Change, path: Text) -> bool {
        self.roles.role(object, path) == Role::Name
            || (!self.roles.handles.contains(&path) && self.roles.is_in_id(object, path))
    }

    fn is_retyped(&self, object: &Change, slot: &Change) -> bool {
        let Some(kin) = self.kin(object.ty, slot.ty) else { return false };
        let keeps_identity =
            object.before.0.iter().all(|&(path, value)| match slot.after.get(path) {
                Some(new) => {
                    new == value
                        || !(self.identifies(object, path)
                            || self.roles.role(slot, path) == Role::Scope)
                }
                None => self.plan.is_unknown(slot, path) || !self.identifies(object, path),
            });
        let essential = slot.after.0.iter().filter(|&&(path, value)| {
            self.roles.is_set(slot, path)
                && !matches!(self.roles.role(slot, path), Role::Setting | Role::Remark)
                && !naming::is_flag(self.plan.text(value))
        });
        let (same, other): (Vec<&(Text, Text)>, Vec<_>) =
            essential.partition(|&&(path, value)| object.before.get(path) == Some(value));
        let agrees = other.is_empty() || same.len() >= ENOUGH_EQUAL_VALUES;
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

enum Sameness {
    Same,
    Doubtful(Reason),
    Different,
}

/// What speaks against a pair whose known values agree: what has really left, and what stays.
struct CounterEvidence<'a> {
    /// The ids of deleted objects that are wanted nowhere, with their owners.
    gone: HashMap<Text, Vec<usize>>,
    /// The ids of objects that are wanted at another address.
    kept: HashSet<Text>,
    /// The `for_each` keys under which an object with an identity has left. A nameless one under
    /// the same key left with it: the password under "bob" is not the new one under "dave".
    left_keys: HashSet<&'a Key>,
    /// From an old key to its new spelling, as an object with an identity shows it.
    renamed_keys: HashSet<(&'a Key, &'a Key)>,
    /// The blocks, each in its module instance, that keep some object.
    kept_blocks: HashSet<(&'a [Step], Text)>,
}

impl<'a> CounterEvidence<'a> {
    fn of(matching: &Matching<'a>, all: &[usize]) -> Self {
        let mut evidence = Self {
            gone: HashMap::default(),
            kept: HashSet::default(),
            left_keys: HashSet::default(),
            renamed_keys: HashSet::default(),
            kept_blocks: HashSet::default(),
        };
        for &number in all {
            let change = matching.change(number);
            let handles = matching.handles(number);
            if let Some(found) = matching.matches[number] {
                evidence.kept.extend(handles);
                let to = &matching.change(found.slot).address;
                evidence.renamed_keys.extend(
                    names::exchanged_keys(&change.address, to).filter(|_| !found.ambiguous),
                );
            } else if change.action == Action::Delete {
                handles.for_each(|handle| evidence.gone.entry(handle).or_default().push(number));
                if matching.identity[number].is_some() || matching.own_name(number).is_some() {
                    evidence.left_keys.extend(change.address.steps().iter().map(|step| &step.key));
                }
            } else if change.is_stored() {
                evidence.kept_blocks.insert((change.address.module(), change.block));
            }
        }
        evidence
    }

    /// Whether the object cannot be what any slot like this one asks for.
    fn rule_out(&self, matching: &Matching<'_>, number: usize, slot: &Change, by: By) -> bool {
        let (plan, roles, object) = (matching.plan, &matching.roles, matching.change(number));
        let is_unknown = |path| plan.is_unknown(slot, path);
        // The slot will point at something new, so it is the same only if that thing is.
        let mut pending = object.before.0.iter().filter(|&&(path, value)| {
            !self.kept.contains(&value) && is_unknown(path) && roles.is_set(slot, path)
        });
        if by == By::Name {
            let is_gone = |value| self.gone.get(value).is_some_and(|owners| *owners != [number]);
            return pending.any(|(_, value)| is_gone(value));
        }
        let is_dropped = |&path: &Text| slot.after.get(path).is_none() && !is_unknown(path);
        let is_text = |&&(path, value): &&(Text, Text)| {
            roles.role(slot, path) == Role::Other && !naming::is_quantity(plan.text(value))
        };
        // One argument in place of another, such as a security group for a CIDR range, makes another object.
        let is_exchanged = || {
            object.before.0.iter().filter(is_text).any(|(path, _)| is_dropped(path))
                && slot
                    .after
                    .0
                    .iter()
                    .filter(is_text)
                    .any(|&(path, _)| object.before.get(path).is_none())
        };
        roles.names(object, &object.before).iter().any(is_dropped)
            || (plan.configuration(slot).is_some() && pending.next().is_some())
            || (by == By::Essentials && is_exchanged())
    }

    fn sameness(&self, matching: &Matching<'_>, object: usize, slot: usize, by: By) -> Sameness {
        let (roles, object, slot) =
            (&matching.roles, matching.change(object), matching.change(slot));
        // An id that is made of arguments names the object as well as a name does.
        let is_in_id = |path| {
            roles.role(slot, path) != Role::Scope
                && roles.is_set(slot, path)
                && roles.is_in_id(object, path)
        };
        if by != By::Name && may_be_rotated(object, slot) {
            return Sameness::Doubtful(Reason::Rotation);
        }
        if by == By::Name || (by == By::AllValues && slot.after.paths().any(is_in_id)) {
            return Sameness::Same;
        }
        let reason = match names::exchanged_keys(object.stored_address(), &slot.address) {
            Some(keys) if self.renamed_keys.contains(&keys) => return Sameness::Same,
            Some((old, _)) if self.left_keys.contains(old) => return Sameness::Different,
            Some(_) => Reason::OtherKey,
            None if matching
                .plan
                .configuration(slot)
                .is_some_and(|block| block.arguments.is_empty()) =>
            {
                Reason::NoArguments
            }
            // One pool shrinks and another grows.
            None if object.block != slot.block
                && self.kept_blocks.contains(&(object.address.module(), object.block)) =>
            {
                Reason::OtherPool
            }
            None => return Sameness::Same,
        };
        if by == By::Essentials { Sameness::Different } else { Sameness::Doubtful(reason) }
    }
}

/// A credential that holds no data and only gets a new block name may be rotated on purpose.
fn may_be_rotated(object: &Change, slot: &Change) -> bool {
    let (from, to) = (object.stored_address(), &slot.address);
    naming::is_credential(from.resource_type())
        && (from.module(), from.key()) == (to.module(), to.key())
        && !stakes::holds_data(from, &Patterns::default())
}
