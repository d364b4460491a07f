//! `resource_drift`, `relevant_attributes`, and the dependencies in `prior_state`. They change no
//! object, so what cannot be understood there is passed over.

use std::io::Read;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;

use super::addresses::Mention;
use super::change::action;
use super::cursor::JsonCursor;
use super::fault::Fault;
use super::leaves::Leaves;
use crate::base::address::Address;
use crate::change::attributes::Attributes;
use crate::change::history::Drift;
use crate::change::model::{Action, Plan, block_path};

#[derive(Default)]
pub struct Unread {
    drift: Vec<Box<str>>,
    used: Vec<Used>,
}

#[derive(Deserialize)]
struct Drifted<T> {
    address: String,
    deposed: Option<String>,
    change: T,
}

#[derive(Deserialize)]
struct Actions {
    #[serde(default)]
    actions: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Flattened {
    before: Leaves,
    after: Leaves,
}

#[derive(Deserialize)]
struct Used {
    resource: String,
    attribute: Option<Vec<Value>>,
}

impl Unread {
    pub fn drift(&mut self, cursor: &mut JsonCursor<impl Read>) -> Result<(), Fault> {
        cursor.array(|cursor| {
            self.drift.push(cursor.value()?.1.into());
            Ok(())
        })
    }

    pub fn used(&mut self, cursor: &mut JsonCursor<impl Read>) -> Result<(), Fault> {
        cursor.array(|cursor| {
            self.used.extend(serde_json::from_str(cursor.value()?.1).ok());
            Ok(())
        })
    }

    pub fn add_to(self, plan: &mut Plan, stored: &[Mention]) {
        let replaced = plan.changes.iter().filter(|change| change.action == Action::Replace);
        let replaced: HashMap<String, &Address> =
            replaced.map(|change| (change.address.to_string(), &change.address)).collect();
        let drift = |json: Box<str>| {
            let Drifted::<Actions> { address, deposed, change } =
                serde_json::from_str(&json).ok()?;
            let action = action(&address, &change.actions).unwrap_or(Action::Update);
            let mut paths = Vec::new();
            if replaced.contains_key(&address) {
                paths = differences(&serde_json::from_str::<Drifted<_>>(&json).ok()?.change);
            }
            let drift = Drift { action, attributes: Attributes::Planned(json), paths };
            deposed.is_none_or(|key| key.is_empty()).then_some((address.parse().ok()?, drift))
        };
        plan.history.drift = self.drift.into_iter().filter_map(drift).collect();
        let dependencies = |object: &Mention| {
            let list = object.depends_on.as_ref()?;
            Some((
                (*replaced.get(&*object.address)?).clone(),
                serde_json::from_str(list.get()).ok()?,
            ))
        };
        plan.history.dependencies =
            stored.iter().filter(|_| !replaced.is_empty()).filter_map(dependencies).collect();
        for Used { resource, attribute } in self.used.iter().filter(|_| !replaced.is_empty()) {
            let Ok(address) = resource.parse::<Address>() else { continue };
            let name = attribute.iter().flatten().find_map(Value::as_str).unwrap_or_default();
            plan.history
                .used
                .entry(block_path(address.steps()))
                .or_default()
                .insert(name.to_owned());
        }
    }
}

/// The old value is left out where a path had none, or several.
fn differences(Flattened { before, after }: &Flattened) -> Vec<(String, Option<String>)> {
    let mut paths: HashMap<&str, [Vec<&str>; 2]> = HashMap::default();
    for (side, leaves) in [before, after].into_iter().enumerate() {
        leaves.iter().for_each(|(path, value)| paths.entry(path).or_default()[side].push(value));
    }
    paths.values_mut().flatten().for_each(|values| values.sort_unstable());
    let changed = paths.into_iter().filter(|(_, [old, new])| old != new);
    changed
        .map(|(path, [old, _])| {
            (path.to_owned(), if let [only] = old[..] { Some(only.to_owned()) } else { None })
        })
        .collect()
}
