//! What the firewall resources of AWS, Google and Azure open to the world.

#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use ipnet::IpNet;
use serde_json::Value;

const ALL_PORTS: RangeInclusive<u16> = 0..=u16::MAX;

pub struct Firewall {
    /// The group that the rules belong to, where several resources may share one.
    pub group: [Option<String>; 2],
    pub before: Vec<Opening>,
    pub after: Vec<Opening>,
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

/// A value beside its part of `after_unknown`.
#[derive(Clone, Copy)]
struct Node<'a>(&'a Value, &'a Value);

impl Firewall {
    /// `json` is an entry of `resource_changes`. Nothing for any other type.
    pub fn read(ty: &str, json: &[u8]) -> serde_json::Result<Option<Self>> {
        let (group, openings): (&str, fn(Node<'_>) -> Vec<Opening>) = match ty {
            "aws_security_group" | "aws_default_security_group" => {
                ("id", |it| it.get("ingress").items().flat_map(aws).collect())
            }
            "aws_security_group_rule" | "aws_vpc_security_group_ingress_rule" => {
                ("security_group_id", aws)
            }
            "google_compute_firewall" => ("", google),
            "google_compute_firewall_policy_rule"
            | "google_compute_network_firewall_policy_rule"
            | "google_compute_region_network_firewall_policy_rule" => ("", google_policy),
            "azurerm_network_security_group" => {
                ("", |it| it.get("security_rule").items().flat_map(azure).collect())
            }
            "azurerm_network_security_rule" => ("", azure),
            _ => return Ok(None),
        };
        let entry: Value = serde_json::from_slice(json)?;
        let change = &entry["change"];
        let sides = [
            Node(&change["before"], &Value::Null),
            Node(&change["after"], &change["after_unknown"]),
        ];
        let [before, after] =
            sides.map(|side| if side.0.is_null() { Vec::new() } else { openings(side) });
        Ok(Some(Self { group: sides.map(|side| side.get(group).text()), before, after }))
    }
}

impl<'a> Node<'a> {
    fn get(self, key: &str) -> Self {
        Self(&self.0[key], if self.is_unknown() { self.1 } else { &self.1[key] })
    }

    fn is_unknown(self) -> bool {
        *self.1 == true
    }

    fn items(self) -> impl Iterator<Item = Self> {
        let length = [self.0, self.1].map(|it| it.as_array().map_or(0, Vec::len));
        (0..length[0].max(length[1])).map(move |at| Self(&self.0[at], &self.1[at]))
    }

    fn text(self) -> Option<String> {
        let text = self.0.as_str().map(|it| it.trim().to_lowercase());
        text.or_else(|| self.0.as_number().map(ToString::to_string)).filter(|it| !it.is_empty())
    }

    fn is(self, wanted: &str) -> bool {
        self.text().is_some_and(|it| it == wanted)
    }

    /// The strings under these keys, whether single or in lists. `None` stands for an unknown.
    fn strings(self, keys: &[&str]) -> Vec<Option<String>> {
        let nodes = keys.iter().map(|key| self.get(key)).flat_map(|it| it.items().chain([it]));
        nodes
            .filter_map(|it| if it.is_unknown() { Some(None) } else { it.text().map(Some) })
            .collect()
    }
}

fn aws(rule: Node<'_>) -> Vec<Opening> {
    if rule.get("type").is("egress") {
        return Vec::new();
    }
    let protocol = rule.strings(&["protocol", "ip_protocol"]).pop().flatten();
    let ports =
        match (protocol.as_deref(), rule.get("from_port").text(), rule.get("to_port").text()) {
            (Some("-1" | "all"), ..) => Some("*".to_owned()),
            (_, from, to) => from.zip(to).map(|(from, to)| format!("{from}-{to}")),
        };
    openings(
        &rule.strings(&["cidr_blocks", "ipv6_cidr_blocks", "cidr_ipv4", "cidr_ipv6"]),
        protocol,
        vec![ports],
    )
}

/// An omitted direction is unknown on create, and means ingress.
fn google(firewall: Node<'_>) -> Vec<Opening> {
    if firewall.get("direction").is("egress") || *firewall.get("disabled").0 == true {
        return Vec::new();
    }
    let mut sources = firewall.strings(&["source_ranges"]);
    if sources.is_empty()
        && firewall.strings(&["source_tags", "source_service_accounts"]).is_empty()
    {
        sources.push(Some("0.0.0.0/0".to_owned()));
    }
    firewall
        .get("allow")
        .items()
        .flat_map(|it| openings(&sources, it.get("protocol").text(), it.strings(&["ports"])))
        .collect()
}

fn google_policy(rule: Node<'_>) -> Vec<Opening> {
    if !rule.get("action").is("allow")
        || rule.get("direction").is("egress")
        || *rule.get("disabled").0 == true
    {
        return Vec::new();
    }
    let layers = rule
        .get("match")
        .items()
        .flat_map(|it| it.get("layer4_configs").items().map(move |layer| (it, layer)));
    layers
        .flat_map(|(it, layer)| {
            openings(
                &it.strings(&["src_ip_ranges"]),
                layer.get("ip_protocol").text(),
                layer.strings(&["ports"]),
            )
        })
        .collect()
}

fn azure(rule: Node<'_>) -> Vec<Opening> {
    if rule.get("access").is("deny") || rule.get("direction").is("outbound") {
        return Vec::new();
    }
    let sources = rule.strings(&["source_address_prefix", "source_address_prefixes"]);
    openings(
        &sources,
        rule.get("protocol").text(),
        rule.strings(&["destination_port_range", "destination_port_ranges"]),
    )
}

/// No ports means all of them. A protocol with no ports, such as ICMP, opens none.
fn openings(
    sources: &[Option<String>],
    protocol: Option<String>,
    ports: Vec<Option<String>>,
) -> Vec<Opening> {
    let protocols: &[&str] = match protocol.as_deref() {
        Some("tcp" | "6") => &["TCP"],
        Some("udp" | "17") => &["UDP"],
        Some("sctp" | "132") => &["SCTP"],
        Some("-1" | "all" | "*") | None => &["TCP", "UDP"],
        Some(_) => &[],
    };
    let mut ranges: Vec<_> = ports.iter().map(|it| port_range(it.as_deref()?)).collect();
    if ranges.is_empty() {
        ranges.push(Some(ALL_PORTS));
    }
    let mut sources: Vec<Source> =
        sources.iter().flat_map(|it| world(it.as_deref())).copied().collect();
    sources.sort_unstable();
    sources.dedup();
    let pairs = sources
        .iter()
        .flat_map(|&source| protocols.iter().map(move |&protocol| (source, protocol)));
    pairs
        .flat_map(|(source, protocol)| {
            ranges.iter().map(move |ports| Opening { source, protocol, ports: ports.clone() })
        })
        .collect()
}

fn port_range(text: &str) -> Option<RangeInclusive<u16>> {
    if ["*", "-1--1"].contains(&text) {
        return Some(ALL_PORTS);
    }
    let (from, to) = text.split_once('-').unwrap_or((text, text));
    Some(from.trim().parse().ok()?..=to.trim().parse().ok()?)
}

/// Half of IPv4 counts, since two halves are the usual way round a ban on `/0`. All public IPv6
/// lies in one `/3`.
fn world(source: Option<&str>) -> &'static [Source] {
    let Some(source) = source else { return &[Source::Unknown] };
    match source.parse() {
        Ok(IpNet::V4(network)) if network.prefix_len() <= 1 => &[Source::AnyIpv4],
        Ok(IpNet::V6(network)) if network.prefix_len() <= 3 => &[Source::AnyIpv6],
        _ if ["*", "internet", "any"].contains(&source) => &[Source::AnyIpv4, Source::AnyIpv6],
        _ => &[],
    }
}
