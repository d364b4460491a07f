//! A firewall rule is newly open to the world on a port other than 80 and 443.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;

use crate::base::words::listed;
use crate::change::model::{Action, SEPARATOR};
use crate::finding::rule::Rule;
use crate::finding::{Finding, Severity};
use crate::judge::changes::context::{Context, Flagged};
use crate::knowledge::firewall::exposure::{Opening, Sender};

pub const RULE: Rule = Rule {
    name: "open_ingress",
    summary: "A port is newly open to the world",
    advice: "Narrow the source addresses, or approve the finding if it is meant.",
};

const WEB: [u16; 2] = [80, 443];

/// For each source and protocol, ranges that are sorted and apart.
#[derive(Default)]
struct Open(HashMap<(Sender, &'static str), Vec<RangeInclusive<u16>>>);

impl Open {
    fn of<'a>(openings: impl IntoIterator<Item = &'a Opening>) -> Self {
        let mut open = Self::default();
        for opening in openings {
            let web = || WEB.map(|port| port..=port).to_vec();
            open.0
                .entry((opening.source, opening.protocol))
                .or_insert_with(web)
                .extend(opening.ports.clone());
        }
        for ranges in open.0.values_mut() {
            ranges.sort_by_key(|range| *range.start());
            ranges.dedup_by(|next, last| {
                let touches = *next.start() <= last.end().saturating_add(1);
                if touches {
                    *last = *last.start()..=*last.end().max(next.end());
                }
                touches
            });
        }
        open
    }

    fn covers(&self, opening: &Opening) -> bool {
        // An unknown source is no worse than the world.
        let source =
            if opening.source == Sender::Unknown { Sender::AnyIpv4 } else { opening.source };
        let (Some(ranges), Some(ports)) = (self.0.get(&(source, opening.protocol)), &opening.ports)
        else {
            return false;
        };
        ranges
            .get(ranges.partition_point(|range| range.end() < ports.start()))
            .is_some_and(|range| range.start() <= ports.start() && ports.end() <= range.end())
    }
}

pub fn find(context: &Context<'_>) -> Vec<Flagged> {
    let mut groups: HashMap<&str, Vec<&Opening>> = HashMap::new();
    for firewall in context.plan.changes.iter().filter_map(|change| change.firewall.as_ref()) {
        if let Some(group) = &firewall.group[0] {
            groups.entry(group).or_default().extend(&firewall.before);
        }
    }
    let groups: HashMap<&str, Open> =
        groups.into_iter().map(|(group, openings)| (group, Open::of(openings))).collect();

    let altered = context.without_free_rein().filter(|&number| context.change(number).alters());
    let hits = altered.filter_map(|number| {
        let new = newly_open(context, &groups, number);
        (!new.is_empty()).then(|| Flagged::about(finding(context, number, &new), vec![number]))
    });
    hits.collect()
}

/// A rule that only changes its address, or its resource within one group, is not new.
fn newly_open<'a>(
    context: &Context<'a>,
    groups: &HashMap<&str, Open>,
    number: usize,
) -> Vec<&'a Opening> {
    let firewall = |number: usize| context.change(number).firewall.as_deref();
    let Some(own) = firewall(number) else { return Vec::new() };
    let inherited = context.matching.claims[number].and_then(firewall);
    // What a rule opened in another group is new to this one.
    let earlier = [own].into_iter().chain(inherited).filter(|earlier| {
        earlier.group[0].as_ref().zip(own.group[1].as_ref()).is_none_or(|(old, new)| old == new)
    });
    let before = Open::of(earlier.flat_map(|earlier| &earlier.before));
    let group = own.group[1].as_deref().and_then(|group| groups.get(group));
    let was_open =
        |opening| before.covers(opening) || group.is_some_and(|open| open.covers(opening));
    let after = own.after(|path| code_sets(context, number, path));
    after.iter().filter(|&opening| !is_web(opening) && !was_open(opening)).collect()
}

/// An update keeps the stored value of an omitted top-level argument, so an unknown one is set.
fn code_sets(context: &Context<'_>, number: usize, path: &str) -> bool {
    let change = context.change(number);
    let keys = path.replace('.', &SEPARATOR.to_string());
    (change.action == Action::Update && !path.contains('.'))
        || context.plan.configuration(change).is_some_and(|block| block.sets(&keys))
}

fn is_web(opening: &Opening) -> bool {
    WEB.iter().any(|&port| opening.ports == Some(port..=port))
}

fn finding(context: &Context<'_>, number: usize, new: &[&Opening]) -> Finding {
    let address = context.change(number).address.to_string();
    let is_secret = |port: &u16| context.plan.secrets.are_in(&port.to_string());
    let ports = |opening: &Opening| match opening
        .ports
        .as_ref()
        .map(|range| (range.start(), range.end()))
    {
        None => "ports that are unknown until apply".to_owned(),
        Some((..=1, 65535)) => "all ports".to_owned(),
        Some((from, to)) if is_secret(from) || is_secret(to) => "a sensitive port".to_owned(),
        Some((from, to)) if from == to => format!("port {from}"),
        Some((from, to)) => format!("ports {from}-{to}"),
    };
    let mut rows: BTreeMap<(Sender, String), BTreeSet<&str>> = BTreeMap::new();
    for opening in new {
        rows.entry((opening.source, ports(opening))).or_default().insert(opening.protocol);
    }
    let certain: BTreeSet<String> = new
        .iter()
        .filter(|opening| opening.source != Sender::Unknown && opening.ports.is_some())
        .map(|opening| ports(opening))
        .collect();
    let finding = if certain.is_empty() {
        Finding::error(
            RULE,
            format!("{address} cannot be verified before apply, and may open a port to the world"),
        )
        .with_severity(Severity::Warning)
    } else {
        Finding::error(RULE, format!("{address} would open {} to the world", listed(certain)))
    };
    let finding = finding.table(rows, |((source, ports), protocols)| {
        let source = match source {
            Sender::AnyIpv4 => "from any IPv4 address",
            Sender::AnyIpv6 => "from any IPv6 address",
            Sender::Unknown => "from a source that is unknown until apply",
        };
        vec![Vec::from_iter(protocols).join(", "), ports, source.to_owned()]
    });
    finding
        .remedy("Narrow the source to the networks that need it.")
        .about(&context.change(number).address)
}
