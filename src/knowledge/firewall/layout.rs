//! Reads the rules of a firewall, given where its type keeps each part.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::notation::{self, ALL_PORTS};
use super::{Opening, Sender};
use crate::base::value::Value;

type Path = &'static str;
type Paths = &'static [Path];

/// Paths start at a rule, unless they say otherwise. The empty path stays where it starts.
pub struct RuleLayout {
    /// The resource's attribute that names the group of its rules.
    pub group: &'static str,
    /// From the resource: the arguments that are unknown on create when the code omits them.
    pub computed: Paths,
    /// From the resource.
    pub rules: Path,
    /// A rule lets nothing in if one of these is set to a value that is not listed with it.
    pub needs: &'static [(Path, &'static [&'static str])],
    pub sources: Sources,
    /// The blocks that each hold a protocol and its ports.
    pub services: Path,
    /// From a service.
    pub protocol: Paths,
    /// From a service.
    pub ports: Ports,
    /// Whether port 0 stands for every port.
    pub zero_is_all: bool,
}

pub enum Sources {
    Networks(Paths),
    /// The same, but a rule that sets none of these, and none of the other kinds of source, is
    /// open to all.
    NetworksOrAll {
        networks: Paths,
        others: Paths,
    },
    /// The first address and the last.
    Between(Path, Path),
}

/// A rule that names no ports opens all of them.
pub enum Ports {
    Listed(Paths),
    /// The first port and the last. They mean nothing when the rule is for every protocol.
    Between(Paths, Paths),
    /// The TCP port of a managed service.
    Fixed(u16),
    /// The TCP port of the database engine whose name starts this value.
    OfEngine(Path),
}

impl RuleLayout {
    /// What names the group of the resource's rules, if that is known or a symbol.
    pub fn group(&self, resource: &Value) -> Option<Value> {
        match resource.get(self.group).unmarked() {
            symbol @ Value::Symbol { .. } => Some(symbol.clone()),
            name => lowercase(name).map(Value::String),
        }
    }

    /// A plan shows an omitted computed argument just as it shows one whose value is not known yet,
    /// so only the code can tell them apart. This unsets them all, but for the first that it sets.
    pub fn unset_omitted(&self, planned: &mut Value, code_sets: impl Fn(&str) -> bool) {
        let is_unknown = |path: &str| planned.at(path).into_iter().any(Value::is_unknown);
        let set = self.computed.iter().find(|path| is_unknown(path) && code_sets(path));
        for omitted in self.computed.iter().filter(|&path| Some(path) != set) {
            unset_if_unknown(planned, omitted);
        }
    }

    pub fn openings(&self, resource: &Value) -> Vec<Opening> {
        let mut openings = Vec::new();
        for rule in resource.at(self.rules) {
            let sources = self.public_sources(rule);
            for service in rule.at(self.services) {
                let (protocols, ranges) = (self.protocols(service), self.port_ranges(service));
                let is_sensitive = self.ports.are_sensitive(service);
                for &source in &sources {
                    for &protocol in &protocols {
                        let opening = |ports| Opening { source, protocol, ports, is_sensitive };
                        openings.extend(ranges.iter().cloned().map(opening));
                    }
                }
            }
        }
        openings
    }

    fn public_sources(&self, rule: &Value) -> BTreeSet<Sender> {
        let mut is_certain = true;
        for &(path, wanted) in self.needs {
            for value in texts(rule, &[path]) {
                match value {
                    Some(value) if !wanted.contains(&value.as_str()) => return BTreeSet::new(),
                    Some(_) => {}
                    None => is_certain = false,
                }
            }
        }
        let sources = self.sources.world(rule).into_iter();
        sources.map(|source| if is_certain { source } else { Sender::Unknown }).collect()
    }

    fn protocols(&self, service: &Value) -> BTreeSet<&'static str> {
        let mut written = texts(service, self.protocol);
        if written.is_empty() {
            let is_managed = matches!(self.ports, Ports::Fixed(_) | Ports::OfEngine(_));
            written.push(is_managed.then(|| "tcp".to_owned()));
        }
        written.iter().flat_map(|text| notation::protocols(text.as_deref())).copied().collect()
    }

    /// `None` stands for an unknown range.
    fn port_ranges(&self, service: &Value) -> Vec<Option<RangeInclusive<u16>>> {
        let mut written = match self.ports {
            Ports::Fixed(port) => return vec![Some(port..=port)],
            Ports::OfEngine(path) => {
                let port = lowercase(service.get(path)).and_then(|engine| engine_port(&engine));
                return vec![port.map(|port| port..=port)];
            }
            Ports::Listed(paths) => texts(service, paths),
            Ports::Between(first, last) => {
                let protocols = texts(service, self.protocol);
                let is_any = protocols.iter().flatten().any(|text| notation::means_all(text));
                match [first, last].map(|paths| texts(service, paths).pop()) {
                    _ if is_any => Vec::new(),
                    [None, None] => Vec::new(),
                    [Some(Some(first)), Some(Some(last))] => vec![Some(format!("{first}/{last}"))],
                    _ => vec![None],
                }
            }
        };
        if written.is_empty() {
            written.push(Some("*".to_owned()));
        }
        let parts = written.iter().flat_map(|text| text.as_deref().unwrap_or_default().split(','));
        let widen = |range| if self.zero_is_all && range == (0..=0) { ALL_PORTS } else { range };
        parts.map(|part| notation::port_range(part).map(widen)).collect()
    }
}

impl Ports {
    fn are_sensitive(&self, service: &Value) -> bool {
        let paths = match *self {
            Self::Listed(paths) => paths.to_vec(),
            Self::Between(first, last) => [first, last].concat(),
            Self::Fixed(_) | Self::OfEngine(_) => Vec::new(),
        };
        paths.iter().flat_map(|path| service.at(path)).any(Value::is_sensitive)
    }
}

impl Sources {
    fn world(&self, rule: &Value) -> Vec<Sender> {
        match *self {
            Self::NetworksOrAll { networks, others }
                if texts(rule, networks).is_empty() && texts(rule, others).is_empty() =>
            {
                let is_ipv6 = lowercase(rule.get("ethertype")).as_deref() == Some("ipv6");
                vec![if is_ipv6 { Sender::AnyIpv6 } else { Sender::AnyIpv4 }]
            }
            Self::Networks(networks) | Self::NetworksOrAll { networks, .. } => {
                let networks = texts(rule, networks).into_iter();
                networks
                    .flat_map(|text| notation::world_in_network(text.as_deref()))
                    .copied()
                    .collect()
            }
            Self::Between(first, last) => {
                let [first, last] = [first, last].map(|key| lowercase(rule.get(key)));
                notation::world_between(first.as_deref(), last.as_deref()).to_vec()
            }
        }
    }
}

/// Nothing for an empty string.
fn lowercase(value: &Value) -> Option<String> {
    value.text().map(|text| text.trim().to_lowercase()).filter(|text| !text.is_empty())
}

/// The texts at these paths, in lower case. `None` stands for an unknown.
fn texts(object: &Value, paths: &[&str]) -> Vec<Option<String>> {
    let text =
        |value: &Value| if value.is_unknown() { Some(None) } else { lowercase(value).map(Some) };
    paths.iter().flat_map(|path| object.at(path)).filter_map(text).collect()
}

fn unset_if_unknown(value: &mut Value, path: &str) {
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    for (key, child) in value.children_mut() {
        match key {
            None => unset_if_unknown(child, path),
            Some(key) if key != first => {}
            Some(_) if !rest.is_empty() => unset_if_unknown(child, rest),
            Some(_) if child.is_unknown() => *child = Value::Null,
            Some(_) => {}
        }
    }
}

fn engine_port(engine: &str) -> Option<u16> {
    let ports = [("mysql", 3306), ("postgres", 5432), ("sqlserver", 1433)];
    ports.into_iter().find(|(name, _)| engine.starts_with(name)).map(|(_, port)| port)
}
