//! The evidence against a pair whose known values agree: what has really left, and what stays.

use foldhash::{HashMap, HashSet};

use super::pairing::By;
use super::{Matching, Reason, keys};
use crate::base::address::{Key, Step};
use crate::base::pattern::Patterns;
use crate::change::model::{Action, Change};
use crate::change::texts::Text;
use crate::knowledge::naming::{self, Role};
use crate::knowledge::stateful;

pub enum Kinship {
    Same,
    Doubtful(Reason),
    Strangers,
}

pub struct Departures<'a> {
    /// The ids of deleted objects that are wanted nowhere, with their owners.
    gone: HashMap<Text, Vec<usize>>,
    /// The ids of objects that are wanted at another address.
    kept: HashSet<Text>,
    /// The `for_each` keys under which an object with an identity has left. A nameless one under
    /// the same key left with it: bob's password is not for dave.
    left_keys: HashSet<&'a Key>,
    /// From an old key to its new spelling, as an object with an identity shows it.
    renamed_keys: HashSet<(&'a Key, &'a Key)>,
    /// The blocks, each in its module instance, that keep some object.
    lasting: HashSet<(&'a [Step], Text)>,
}

impl<'a> Departures<'a> {
    pub fn of(matching: &Matching<'a>, all: &[usize]) -> Self {
        let mut departures = Self {
            gone: HashMap::default(),
            kept: HashSet::default(),
            left_keys: HashSet::default(),
            renamed_keys: HashSet::default(),
            lasting: HashSet::default(),
        };
        for &number in all {
            let change = matching.change(number);
            let handles = matching.handles(number);
            if let Some(found) = matching.matches[number] {
                departures.kept.extend(handles);
                let to = &matching.change(found.slot).address;
                departures
                    .renamed_keys
                    .extend(keys::exchanged(&change.address, to).filter(|_| !found.ambiguous));
            } else if change.action == Action::Delete {
                handles.for_each(|handle| departures.gone.entry(handle).or_default().push(number));
                if matching.identity[number].is_some() || matching.own_name(number).is_some() {
                    departures
                        .left_keys
                        .extend(change.address.steps().iter().map(|step| &step.key));
                }
            } else if change.is_stored() {
                departures.lasting.insert((change.address.module(), change.block));
            }
        }
        departures
    }

    /// Whether the object cannot be what any slot like this one asks for.
    pub fn rule_out(&self, matching: &Matching<'_>, number: usize, slot: &Change, by: By) -> bool {
        let (plan, attributes, object) =
            (matching.plan, &matching.attributes, matching.change(number));
        let is_unknown = |path| plan.is_unknown(slot, path);
        // The slot will point at something new, so it is the same only if that thing is.
        let mut pending = object.before.0.iter().filter(|&&(path, value)| {
            !self.kept.contains(&value) && is_unknown(path) && attributes.is_set(slot, path)
        });
        if by == By::Name {
            let is_gone = |value| self.gone.get(value).is_some_and(|owners| *owners != [number]);
            return pending.any(|(_, value)| is_gone(value));
        }
        let is_dropped = |&path: &Text| slot.after.get(path).is_none() && !is_unknown(path);
        let is_text = |&&(path, value): &&(Text, Text)| {
            attributes.role(slot, path) == Role::Other && !naming::is_quantity(plan.text(value))
        };
        // One argument in place of another, such as a group for a range, is no small edit.
        let is_exchanged = || {
            object.before.0.iter().filter(is_text).any(|(path, _)| is_dropped(path))
                && slot
                    .after
                    .0
                    .iter()
                    .filter(is_text)
                    .any(|&(path, _)| object.before.get(path).is_none())
        };
        attributes.names(object, &object.before).iter().any(is_dropped)
            || (plan.configuration(slot).is_some() && pending.next().is_some())
            || (by == By::Likeness && is_exchanged())
    }

    pub fn kinship(&self, matching: &Matching<'_>, object: usize, slot: usize, by: By) -> Kinship {
        let (attributes, object, slot) =
            (&matching.attributes, matching.change(object), matching.change(slot));
        // An id that is made of arguments names the object as well as a name does.
        let is_in_id = |path| {
            attributes.role(slot, path) != Role::Scope
                && attributes.is_set(slot, path)
                && attributes.is_in_id(object, path)
        };
        if by != By::Name && may_be_rotated(object, slot) {
            return Kinship::Doubtful(Reason::Rotation);
        }
        if by == By::Name || (by == By::Looks && slot.after.paths().any(is_in_id)) {
            return Kinship::Same;
        }
        let reason = match keys::exchanged(object.stored_address(), &slot.address) {
            Some(keys) if self.renamed_keys.contains(&keys) => return Kinship::Same,
            Some((old, _)) if self.left_keys.contains(old) => return Kinship::Strangers,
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
                && self.lasting.contains(&(object.address.module(), object.block)) =>
            {
                Reason::OtherPool
            }
            None => return Kinship::Same,
        };
        if by == By::Likeness { Kinship::Strangers } else { Kinship::Doubtful(reason) }
    }
}

/// Only the label is new, and no data hangs on the old object.
fn may_be_rotated(object: &Change, slot: &Change) -> bool {
    let (from, to) = (object.stored_address(), &slot.address);
    naming::is_credential(from.resource_type())
        && (from.module(), from.key()) == (to.module(), to.key())
        && !stateful::holds_data(from, &Patterns::default())
}
