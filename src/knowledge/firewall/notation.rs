//! The ways in which clouds write protocols, ports and sources. All text is in lower case.

use std::net::Ipv4Addr;
use std::ops::RangeInclusive;

use ipnet::IpNet;

use super::Sender;

pub const ALL_PORTS: RangeInclusive<u16> = 0..=u16::MAX;

pub fn means_all(text: &str) -> bool {
    ["*", "all", "any", "-1"].contains(&text)
}

/// Nothing for a protocol without ports, such as ICMP. One that is not known may be any.
pub fn protocols(text: Option<&str>) -> &'static [&'static str] {
    match text {
        Some("tcp" | "6") => &["TCP"],
        Some("udp" | "17") => &["UDP"],
        Some("sctp" | "132") => &["SCTP"],
        Some(other) if !means_all(other) => &[],
        _ => &["TCP", "UDP"],
    }
}

/// Such as `22`, `20-22`, `20/22` or `*`.
pub fn port_range(text: &str) -> Option<RangeInclusive<u16>> {
    if means_all(text) || text == "-1/-1" {
        return Some(ALL_PORTS);
    }
    let (from, to) = text.split_once(['-', '/']).unwrap_or((text, text));
    Some(from.trim().parse().ok()?..=to.trim().parse().ok()?)
}

/// Half of IPv4 counts, since two halves are the usual way round a ban on `/0`. All public IPv6
/// lies in one `/3`.
pub fn world_in_network(source: Option<&str>) -> &'static [Sender] {
    let Some(source) = source else { return &[Sender::Unknown] };
    match source.parse() {
        Ok(IpNet::V4(network)) if network.prefix_len() <= 1 => &[Sender::AnyIpv4],
        Ok(IpNet::V6(network)) if network.prefix_len() <= 3 => &[Sender::AnyIpv6],
        _ if ["*", "internet", "any"].contains(&source) => &[Sender::AnyIpv4, Sender::AnyIpv6],
        _ => &[],
    }
}

/// As with a network, half of IPv4 counts.
pub fn world_between(first: Option<&str>, last: Option<&str>) -> &'static [Sender] {
    let (Some(first), Some(last)) = (first, last) else { return &[Sender::Unknown] };
    match [first, last].map(|address| address.parse().map(Ipv4Addr::to_bits)) {
        [Ok(first), Ok(last)] if last.saturating_sub(first) >= u32::MAX / 2 => &[Sender::AnyIpv4],
        _ => &[],
    }
}
