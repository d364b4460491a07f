//! The roles of a plan's attributes.

use foldhash::HashMap;

use super::keys;
use crate::change::model::{Change, Plan, SEPARATOR, Values};
use crate::change::texts::Text;
use crate::knowledge::naming::{self, Role};

pub struct Attributes<'a> {
    plan: &'a Plan,
    roles: HashMap<(Text, Text), Role>,
    pub id: Option<Text>,
    /// The paths by which other objects refer to one.
    pub handles: Vec<Text>,
}

impl<'a> Attributes<'a> {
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
        Self { plan, roles, id: plan.id_path(), handles }
    }

    /// By the attribute's name alone.
    pub fn role(&self, change: &Change, path: Text) -> Role {
        self.roles.get(&(change.ty, path)).copied().unwrap_or_else(|| role(self.plan, change, path))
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
        value.len() > 1 && keys::is_word_of(value, id)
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
