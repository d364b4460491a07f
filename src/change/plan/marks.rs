//! What each `guard_instances` of a plan remembers, and has not let go.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use crate::base::address::Address;
use crate::change::model::{Action, Mark};

pub const INSTANCES_GUARD: &str = "guard_instances";

/// `after` is null unless the plan holds the guard's new arguments.
pub fn read(guard: &Address, action: Action, before: &Value, after: &Value) -> Vec<Mark> {
    let current = if after.is_null() { before } else { after };
    // The guard's own pass covers `max_destroy` and the provider block. A replaced one has no memory.
    let has_passed = after["ok"] == true && action != Action::Replace;
    if has_passed || matches!(current["mode"].as_str(), Some("warn" | "silent")) {
        return Vec::new();
    }
    let Some(block) = before["address"].as_str().and_then(|text| text.parse::<Address>().ok())
    else {
        return Vec::new();
    };
    let allowed = current["allow_destroy"].as_array().filter(|_| action != Action::Delete);
    let allowed: HashSet<&str> = allowed.into_iter().flatten().filter_map(Value::as_str).collect();
    let [ids, names, new_ids, new_names] =
        [&before["ids"], &before["names"], &after["ids"], &after["names"]].map(column);
    let is_counted =
        before["keyed"] != true && (0..ids.len()).all(|at| ids.contains_key(&at.to_string()));
    let new_name: BTreeMap<_, _> =
        new_ids.iter().filter_map(|(key, id)| Some((id, new_names.get(key)?))).collect();
    let wanted: HashSet<&String> = new_names.values().collect();
    let mark = |(key, id): (&String, &String)| {
        let name = names.get(key);
        let handles = [Some(id), name, Some(key).filter(|_| !is_counted)];
        let is_allowed = handles.into_iter().flatten().any(|handle| allowed.contains(&**handle));
        (!is_allowed).then(|| Mark {
            guard: guard.clone(),
            block: block.clone(),
            key: key.clone(),
            id: id.clone(),
            is_relabelled: name
                .zip(new_name.get(id))
                .is_some_and(|(old, &new)| old != new && wanted.contains(old)),
        })
    };
    ids.iter().filter_map(mark).collect()
}

/// By key or index. A single value has the empty key.
fn column(value: &Value) -> BTreeMap<String, String> {
    let cells: Vec<(String, &Value)> = match value {
        Value::Array(cells) => {
            cells.iter().enumerate().map(|(at, cell)| (at.to_string(), cell)).collect()
        }
        Value::Object(cells) => cells.iter().map(|(key, cell)| (key.clone(), cell)).collect(),
        single => vec![(String::new(), single)],
    };
    let text = |(key, cell): (String, &Value)| match cell {
        Value::String(text) => Some((key, text.clone())),
        Value::Number(number) => Some((key, number.to_string())),
        _ => None,
    };
    cells.into_iter().filter_map(text).collect()
}
