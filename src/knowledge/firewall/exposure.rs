//! What a firewall resource opens to the world, before and after a change.

use std::ops::RangeInclusive;

pub struct Firewall {
    /// The group that the rules belong to, before and after, where several resources may share one.
    pub group: [Option<String>; 2],
    pub before: Vec<Opening>,
    /// What is open if the code leaves out every argument that the provider can fill in.
    pub after: Vec<Opening>,
    /// Those of these arguments that are unknown, each with what is open if the code does set it.
    pub after_if_set: Vec<(&'static str, Vec<Opening>)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Opening {
    pub source: Sender,
    pub protocol: &'static str,
    /// `None` while they are unknown.
    pub ports: Option<RangeInclusive<u16>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sender {
    AnyIpv4,
    AnyIpv6,
    Unknown,
}

impl Firewall {
    /// A plan shows an omitted argument just as it shows one whose value is not known yet, so only
    /// the code can tell them apart. `code_sets` is asked with keys joined by dots.
    pub fn after(&self, code_sets: impl Fn(&str) -> bool) -> &[Opening] {
        let set = self.after_if_set.iter().find(|(path, _)| code_sets(path));
        set.map_or(&self.after, |(_, openings)| openings)
    }
}
