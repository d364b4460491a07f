//! The `cidr` functions.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use super::call::{TextCall, TextOutcome, TextStop, invalid, string, string_list};
use crate::lang::eval::Value;

/// Terraform allows leading zeros, and reads them as decimal.
fn parse_address(text: &str) -> TextOutcome<IpAddr> {
    let mut plain = String::new();
    for part in text.split_inclusive(['.', ':']) {
        let digits = part.trim_start_matches('0');
        if digits.len() < part.len() && !digits.starts_with(|next: char| next.is_ascii_hexdigit()) {
            plain.push('0');
        }
        plain += digits;
    }
    unmapped(plain.parse().map_err(|_| invalid("not a valid IP address"))?)
}

/// Go treats an IPv4 address inside an IPv6 one now as the one and now as the other.
fn unmapped(address: IpAddr) -> TextOutcome<IpAddr> {
    if address.to_canonical() == address { Ok(address) } else { Err(TextStop::Inexact) }
}

fn parse(text: &str) -> TextOutcome<IpNet> {
    let malformed = || invalid("not a valid CIDR prefix");
    let (address, length) = text.split_once('/').ok_or_else(malformed)?;
    let length = length.parse().ok().filter(|_| !length.starts_with('+')).ok_or_else(malformed)?;
    Ok(IpNet::new(parse_address(address)?, length).map_err(|_| malformed())?.trunc())
}

/// The highest number that fits in so many bits.
fn highest(bits: u8) -> u128 {
    u128::MAX.checked_shr(128_u32.saturating_sub(bits.into())).unwrap_or(0)
}

fn last_offset(network: IpNet) -> u128 {
    highest(network.max_prefix_len() - network.prefix_len())
}

fn address_at(network: IpNet, offset: Option<u128>) -> TextOutcome<IpAddr> {
    let offset = offset.filter(|offset| *offset <= last_offset(network));
    let offset = offset.ok_or_else(|| invalid("the prefix has too few addresses"))?;
    unmapped(match network.addr() {
        IpAddr::V4(first) => Ipv4Addr::from_bits(first.to_bits() | offset as u32).into(),
        IpAddr::V6(first) => Ipv6Addr::from_bits(first.to_bits() | offset).into(),
    })
}

/// The length of a subnet's prefix, and the number of bits that it leaves for hosts.
fn extend(network: IpNet, more_bits: i64) -> TextOutcome<(u8, u8)> {
    let lengths = u8::try_from(more_bits).ok().and_then(|more_bits| {
        let length = network.prefix_len().checked_add(more_bits)?;
        Some((length, network.max_prefix_len().checked_sub(length)?))
    });
    lengths.ok_or_else(|| invalid("the prefix cannot be extended by so many bits"))
}

pub fn host(call: &mut TextCall) -> TextOutcome {
    let (network, number) = (parse(call.text(0)?)?, call.whole(1)?);
    let distance = u128::from(number.unsigned_abs());
    let offset =
        if number < 0 { last_offset(network).checked_sub(distance - 1) } else { Some(distance) };
    string(address_at(network, offset)?.to_string())
}

pub fn netmask(call: &mut TextCall) -> TextOutcome {
    match parse(call.text(0)?)? {
        IpNet::V4(network) => string(network.netmask().to_string()),
        IpNet::V6(_) => Err(invalid("an IPv6 prefix has no netmask")),
    }
}

pub fn subnet(call: &mut TextCall) -> TextOutcome {
    let (network, more_bits, number) = (parse(call.text(0)?)?, call.whole(1)?, call.whole(2)?);
    // Terraform lets negative numbers through, with results that follow no rule.
    if more_bits < 0 || number < 0 {
        return Err(TextStop::Inexact);
    }
    let (length, host_bits) = extend(network, more_bits)?;
    let number = u128::from(number.unsigned_abs());
    let fits = number <= highest(length - network.prefix_len());
    let offset = fits.then(|| number.unbounded_shl(host_bits.into()));
    string(format!("{}/{length}", address_at(network, offset)?))
}

pub fn subnets(call: &mut TextCall) -> TextOutcome {
    let network = parse(call.text(0)?)?;
    let mut free = Some(0_u128);
    let mut subnets = Vec::new();
    for position in 1..call.arguments.len() {
        let more_bits = call.whole(position)?;
        if !(1..=32).contains(&more_bits) {
            return Err(invalid("a prefix must be extended by 1 to 32 bits"));
        }
        // Terraform takes a subnet at address zero for a sign that it ran out of addresses.
        if network.addr().is_unspecified() {
            return Err(invalid("the prefix must not start at address zero"));
        }
        let (length, host_bits) = extend(network, more_bits)?;
        let size = highest(host_bits) + 1;
        let start = free.and_then(|free| free.checked_next_multiple_of(size));
        subnets.push(Value::string(&format!("{}/{length}", address_at(network, start)?)));
        free = start.and_then(|start| start.checked_add(size));
    }
    Ok(string_list(subnets))
}

pub fn contains(call: &mut TextCall) -> TextOutcome {
    let (outer, inner) = (parse(call.text(0)?)?, call.text(1)?);
    let inner = if inner.contains('/') { parse(inner)? } else { parse_address(inner)?.into() };
    if outer.max_prefix_len() != inner.max_prefix_len() {
        return Err(invalid("one address is IPv4 and the other IPv6"));
    }
    Ok(outer.contains(&inner).into())
}
