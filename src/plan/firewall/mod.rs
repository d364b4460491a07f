//! What firewall resources open to the world.

mod node;
mod notation;
mod shape;
#[cfg(test)]
mod tests;
mod types;

use std::ops::RangeInclusive;

use serde_json::Value;

use node::Node;

pub struct Firewall {
    /// The group that the rules belong to, before and after, where several resources may share one.
    pub group: [Option<String>; 2],
    pub before: Vec<Opening>,
    /// What is open if the code leaves out every argument that the provider can fill in.
    after: Vec<Opening>,
    /// Those of these arguments that are unknown, each with what is open if the code does set it.
    after_if_set: Vec<(&'static str, Vec<Opening>)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Opening {
    pub source: Source,
    pub protocol: &'static str,
    /// `None` while they are unknown.
    pub ports: Option<RangeInclusive<u16>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Source {
    AnyIpv4,
    AnyIpv6,
    Unknown,
}

impl Firewall {
    /// `json` is an entry of `resource_changes`. Nothing for any other type.
    pub fn read(ty: &str, json: &[u8]) -> serde_json::Result<Option<Self>> {
        let Some(shape) = types::shape_of(ty) else { return Ok(None) };
        let entry: Value = serde_json::from_slice(json)?;
        let change = &entry["change"];
        let before = Node::new(&change["before"], &Value::Null);
        let after = Node::new(&change["after"], &change["after_unknown"]);

        let after_setting = |set: Option<&str>| {
            let mut unknown = change["after_unknown"].clone();
            for &omitted in shape.computed.iter().filter(|&&path| Some(path) != set) {
                node::clear_unknown(&mut unknown, omitted);
            }
            shape.openings(Node::new(&change["after"], &unknown))
        };
        let in_doubt =
            shape.computed.iter().filter(|path| after.at(path).into_iter().any(Node::is_unknown));
        Ok(Some(Self {
            group: [before, after].map(|side| side.get(shape.group).text()),
            before: shape.openings(before),
            after: after_setting(None),
            after_if_set: in_doubt.map(|&path| (path, after_setting(Some(path)))).collect(),
        }))
    }

    /// A plan shows an omitted argument just as it shows one whose value is not known yet, so only
    /// the code can tell them apart. `code_sets` is asked with keys joined by dots.
    pub fn after(&self, code_sets: impl Fn(&str) -> bool) -> &[Opening] {
        let set = self.after_if_set.iter().find(|(path, _)| code_sets(path));
        set.map_or(&self.after, |(_, openings)| openings)
    }
}
