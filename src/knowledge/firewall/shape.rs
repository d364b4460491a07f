//! Reads the rules of a firewall, given where its type keeps each part.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::node::PlannedValue;
use super::notation::{self, ALL_PORTS};
use super::{Opening, Sender};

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
    pub fn openings(&self, resource: PlannedValue<'_>) -> Vec<Opening> {
        let mut openings = Vec::new();
        for rule in resource.at(self.rules) {
            let sources = self.public_sources(rule);
            for service in rule.at(self.services) {
                let (protocols, ranges) = (self.protocols(service), self.port_ranges(service));
                for &source in &sources {
                    for &protocol in &protocols {
                        let opening = |ports| Opening { source, protocol, ports };
                        openings.extend(ranges.iter().cloned().map(opening));
                    }
                }
            }
        }
        openings
    }

    fn public_sources(&self, rule: PlannedValue<'_>) -> BTreeSet<Sender> {
        let mut is_certain = true;
        for &(path, wanted) in self.needs {
            for value in rule.texts(&[path]) {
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

    fn protocols(&self, service: PlannedValue<'_>) -> BTreeSet<&'static str> {
        let mut written = service.texts(self.protocol);
        if written.is_empty() {
            let is_managed = matches!(self.ports, Ports::Fixed(_) | Ports::OfEngine(_));
            written.push(is_managed.then(|| "tcp".to_owned()));
        }
        written.iter().flat_map(|text| notation::protocols(text.as_deref())).copied().collect()
    }

    /// `None` stands for an unknown range.
    fn port_ranges(&self, service: PlannedValue<'_>) -> Vec<Option<RangeInclusive<u16>>> {
        let mut written = match self.ports {
            Ports::Fixed(port) => return vec![Some(port..=port)],
            Ports::OfEngine(path) => {
                let port = service.get(path).text().and_then(|engine| engine_port(&engine));
                return vec![port.map(|port| port..=port)];
            }
            Ports::Listed(paths) => service.texts(paths),
            Ports::Between(first, last) => {
                let protocols = service.texts(self.protocol);
                let is_any = protocols.iter().flatten().any(|text| notation::means_all(text));
                match [first, last].map(|paths| service.texts(paths).pop()) {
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

impl Sources {
    fn world(&self, rule: PlannedValue<'_>) -> Vec<Sender> {
        match *self {
            Self::NetworksOrAll { networks, others }
                if rule.texts(networks).is_empty() && rule.texts(others).is_empty() =>
            {
                let is_ipv6 = rule.get("ethertype").text().as_deref() == Some("ipv6");
                vec![if is_ipv6 { Sender::AnyIpv6 } else { Sender::AnyIpv4 }]
            }
            Self::Networks(networks) | Self::NetworksOrAll { networks, .. } => {
                let networks = rule.texts(networks).into_iter();
                networks
                    .flat_map(|text| notation::world_in_network(text.as_deref()))
                    .copied()
                    .collect()
            }
            Self::Between(first, last) => {
                let [first, last] = [first, last].map(|key| rule.get(key).text());
                notation::world_between(first.as_deref(), last.as_deref()).to_vec()
            }
        }
    }
}

fn engine_port(engine: &str) -> Option<u16> {
    let ports = [("mysql", 3306), ("postgres", 5432), ("sqlserver", 1433)];
    ports.into_iter().find(|(name, _)| engine.starts_with(name)).map(|(_, port)| port)
}
