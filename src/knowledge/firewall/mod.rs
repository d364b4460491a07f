//! What firewall resources open to the world.

pub mod exposure;
mod node;
mod notation;
mod shape;
mod types;

use exposure::{Firewall, Opening, Sender};
use serde::Deserialize;
use serde_json::Value;

use node::PlannedValue;

#[derive(Deserialize)]
struct Entry {
    change: Sides,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Sides {
    before: Value,
    after: Value,
    after_unknown: Value,
}

/// `json` is an entry of `resource_changes`. Nothing for any other type.
pub fn read(ty: &str, json: &str) -> serde_json::Result<Option<Firewall>> {
    let Some(shape) = types::shape_of(ty) else { return Ok(None) };
    let Entry { change } = serde_json::from_str(json)?;
    let before = PlannedValue::new(&change.before, &Value::Null);
    let after = PlannedValue::new(&change.after, &change.after_unknown);

    let after_setting = |set: Option<&str>| {
        let mut unknown = change.after_unknown.clone();
        for &omitted in shape.computed.iter().filter(|&&path| Some(path) != set) {
            node::clear_unknown(&mut unknown, omitted);
        }
        shape.openings(PlannedValue::new(&change.after, &unknown))
    };
    let in_doubt = shape
        .computed
        .iter()
        .filter(|path| after.at(path).into_iter().any(PlannedValue::is_unknown));
    Ok(Some(Firewall {
        group: [before, after].map(|side| side.get(shape.group).text()),
        before: shape.openings(before),
        after: after_setting(None),
        after_if_set: in_doubt.map(|&path| (path, after_setting(Some(path)))).collect(),
    }))
}
