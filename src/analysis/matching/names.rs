//! What identifies an object, among its attributes and the keys of its address, and what to call it.

use foldhash::{HashMap, HashSet};

use super::Import;
use super::Matching;
use crate::base::address::{Address, Key};
use crate::change::model::{Change, Plan, SEPARATOR, Values};
use crate::change::texts::Text;
use crate::knowledge::naming::{self, Role};
use crate::knowledge::secrecy;

impl<'a> Matching<'a> {
    /// What to call one side of a change, if anything may be printed.
    pub fn name(&self, number: usize, values: &Values) -> Option<String> {
        let change = self.change(number);
        let printable = |path: Text| self.shown(change, path, values.get(path)?);
        let identity = self.identity[number].iter().flat_map(|paths| paths.iter().copied());
        let mut parts = identity.filter_map(printable);
        if let Some(first) = parts.next() {
            return Some(parts.fold(first.to_owned(), |name, part| name + "/" + part));
        }
        self.roles.names(change, values).into_iter().find_map(printable).map(str::to_owned)
    }

    /// What the stored object is called, the best first. If nothing is a name, any value that is
    /// known and may be shown stands for one.
    pub fn old_names(&self, number: usize) -> Vec<(Role, &'a str)> {
        let change = self.change(number);
        let with_role = |is_wanted: fn(Role) -> bool| {
            Vec::from_iter(change.before.0.iter().filter_map(|&(path, value)| {
                let role = Some(self.role(change, path)).filter(|role| is_wanted(*role))?;
                let is_a_symbol = self.plan.is_predicted && self.plan.text(value).contains("${");
                let text = self
                    .plan
                    .printable(value)
                    .filter(|text| !is_a_symbol && !naming::is_quantity(text))?;
                Some((role, self.is_set(change, path), self.plan.text(path), text))
            }))
        };
        let mut known = with_role(|role| role >= Role::Label);
        if known.is_empty() {
            known = with_role(|role| role < Role::Scope);
        }
        known.sort_by_key(|&(role, is_set, path, _)| (!is_set, std::cmp::Reverse(role), path));
        known.into_iter().map(|(role, _, _, text)| (role, text)).collect()
    }

    /// Nothing for a secret, or for what an object holds, such as a file's content.
    pub fn shown(&self, change: &Change, path: Text, value: Text) -> Option<&'a str> {
        let text = self.plan.printable(value)?;
        let (role, is_content) = (self.role(change, path), self.roles.is_content(change, path));
        secrecy::describes_object(role, is_content, text).then_some(text)
    }

    pub fn role(&self, change: &Change, path: Text) -> Role {
        self.roles.role(change, path)
    }

    pub fn is_set(&self, change: &Change, path: Text) -> bool {
        self.roles.is_set(change, path)
    }

    /// The object's name, if an attribute is one. Not for printing.
    pub fn own_name(&self, number: usize) -> Option<&'a str> {
        let change = self.change(number);
        let path = self.roles.own_name(change, &change.before)?;
        change.before.get(path).map(|name| self.plan.text(name))
    }

    /// Whether it has a name, or an id that is made of its arguments.
    pub fn is_identified(&self, number: usize) -> bool {
        let change = self.change(number);
        let is_in_id = |path: Text| {
            !self.roles.handles.contains(&path)
                && self.role(change, path) != Role::Scope
                && self.roles.is_in_id(change, path)
        };
        self.own_name(number).is_some()
            || self.matches[number]
                .is_some_and(|found| self.change(found.slot).after.paths().any(is_in_id))
    }

    /// Most types are imported by their id. That is all but certain where the id is the name.
    pub fn import(&self, number: usize) -> Import {
        let id = self.shown_id(number);
        let certain = id.is_some() && id == self.own_name(number);
        Import { to: self.change(number).address.clone(), id: id.map(str::to_owned), certain }
    }

    /// The values by which other objects refer to this one.
    pub fn handles(&self, number: usize) -> impl Iterator<Item = Text> {
        self.roles.handles.iter().filter_map(move |&path| self.change(number).before.get(path))
    }

    /// The object's id, if it may be printed.
    pub fn shown_id(&self, number: usize) -> Option<&'a str> {
        self.plan.printable(self.change(number).before.get(self.roles.id?)?)
    }

    pub fn name_or_id(&self, number: usize) -> Option<String> {
        self.name(number, &self.change(number).before)
            .or_else(|| self.shown_id(number).map(str::to_owned))
    }
}

/// The role of each attribute of each type in the plan.
pub struct Roles<'a> {
    plan: &'a Plan,
    known: HashMap<(Text, Text), Role>,
    pub id: Option<Text>,
    /// The paths by which other objects refer to one.
    pub handles: Vec<Text>,
}

impl<'a> Roles<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let handles =
            naming::HANDLES.into_iter().filter_map(|path| plan.texts.find(path)).collect();
        let mut roles = HashMap::default();
        for change in &plan.changes {
            let after = change.after.paths().filter(|_| change.alters());
            for path in change.before.paths().chain(after) {
                roles.entry((change.ty, path)).or_insert_with(|| role(plan, change, path));
            }
        }
        Self { plan, known: roles, id: plan.id_path(), handles }
    }

    /// By the attribute's name alone.
    pub fn role(&self, change: &Change, path: Text) -> Role {
        self.known.get(&(change.ty, path)).copied().unwrap_or_else(|| role(self.plan, change, path))
    }

    /// The paths of one side's names, the best first.
    pub fn names(&self, change: &Change, values: &Values) -> Vec<Text> {
        let mut names: Vec<Text> = self.naming_paths(change, values).collect();
        names.sort_by_key(|&path| self.rank(change, path));
        names
    }

    fn naming_paths(&self, change: &Change, values: &Values) -> impl Iterator<Item = Text> {
        values.paths().filter(|&path| self.role(change, path) >= Role::Label)
    }

    fn rank(&self, change: &Change, name: Text) -> (bool, &str) {
        (self.role(change, name) != Role::Name, self.plan.text(name))
    }

    /// The path of the best name that the code sets.
    pub fn own_name(&self, change: &Change, values: &Values) -> Option<Text> {
        let set = self.naming_paths(change, values).filter(|&path| self.is_set(change, path));
        set.min_by_key(|&path| self.rank(change, path))
    }

    pub fn qualifies_name(&self, change: &Change, path: Text) -> bool {
        naming::qualifies_name(self.plan.text(change.ty), self.plan.text(path))
    }

    pub fn is_content(&self, change: &Change, path: Text) -> bool {
        self.role(change, path) == Role::Content
    }

    /// Whether the value is a whole part of the object's id, as in `namespace/name`.
    pub fn is_in_id(&self, change: &Change, path: Text) -> bool {
        let text = |path| Some(self.plan.text(change.before.get(path)?));
        let (Some(id), Some(value)) = (self.id.and_then(text), text(path)) else { return false };
        value.len() > 1 && is_word_of(value, id)
    }

    /// Whether the code sets it. With no configuration to ask, anything but an id may be set.
    pub fn is_set(&self, change: &Change, path: Text) -> bool {
        self.plan
            .configuration(change)
            .map_or(!self.handles.contains(&path), |block| block.sets(self.plan.text(path)))
    }

    /// Whether both have a name, and it is not the same.
    pub fn names_differ(&self, object: &Change, slot: &Change) -> bool {
        self.own_name(slot, &slot.after).is_some_and(|path| {
            object.before.get(path).is_some_and(|name| Some(name) != slot.after.get(path))
        })
    }
}

fn role(plan: &Plan, change: &Change, path: Text) -> Role {
    naming::role(plan.text(change.ty), &plan.text(path).split(SEPARATOR).collect::<Vec<_>>())
}

/// The key that tells an instance from its siblings: its own, or else its module's.
pub fn nearest_key(address: &Address) -> &Key {
    let mut keys = address.steps().iter().rev().map(|step| &step.key);
    keys.find(|key| **key != Key::None).unwrap_or(&Key::None)
}

/// Whether the keys only number their instances, as `[2]`, `["2"]` and `["rule-2"]` do.
pub fn are_positions(keys: &[&Key]) -> bool {
    let names: Option<Vec<&str>> = keys.iter().map(|key| key_text(key)).collect();
    let Some(names) = names else { return true };
    let are_numbered = |number_of: fn(&str) -> Option<usize>| {
        let numbers: Option<HashSet<usize>> = names.iter().map(|name| number_of(name)).collect();
        numbers.is_some_and(|numbers| {
            numbers.len() > 1 && numbers.iter().all(|&number| number <= names.len() + 1)
        })
    };
    are_numbered(|name| name.rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok())
        || are_numbered(|name| name.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok())
}

pub fn key_text(key: &Key) -> Option<&str> {
    if let Key::Name(name) = key { Some(name) } else { None }
}

/// The string key that `from` gives up, and the one that `to` has instead.
pub fn exchanged_keys<'a>(from: &'a Address, to: &'a Address) -> Option<(&'a Key, &'a Key)> {
    let only_in = |one: &'a Address, other: &Address| {
        let mut keys = one.steps().iter().map(|step| &step.key);
        keys.find(|key| {
            key_text(key).is_some() && other.steps().iter().all(|step| step.key != **key)
        })
    };
    only_in(from, to).zip(only_in(to, from))
}

/// Whether `part` stands in `whole` with no letter or digit on either side.
pub fn is_word_of(part: &str, whole: &str) -> bool {
    let is_edge = |neighbour: Option<char>| !neighbour.is_some_and(char::is_alphanumeric);
    (1..=whole.len()).contains(&part.len())
        && whole.contains(part)
        && whole.match_indices(part).any(|(at, _)| {
            is_edge(whole[..at].chars().next_back())
                && is_edge(whole[at + part.len()..].chars().next())
        })
}
