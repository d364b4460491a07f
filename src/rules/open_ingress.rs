//! A firewall rule is newly open to the world on a port other than 80 and 443.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::shared::scope::{Flagged, Scope};
use crate::base::value::Value;
use crate::base::words::listed;
use crate::change::attributes::Sides;
use crate::change::model::{Action, SEPARATOR};
use crate::finding::Finding;
use crate::finding::rule::Rule;
use crate::knowledge::firewall::{self, Opening, Sender};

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

/// The group that a resource's rules belong to, before and after, and what they open.
struct Firewall {
    group: [Option<Value>; 2],
    before: Vec<Opening>,
    after: Vec<Opening>,
}

impl Firewall {
    fn of(scope: &Scope<'_>, number: usize) -> Option<Box<Self>> {
        let change = scope.change(number);
        let layout = firewall::layout_of(change.address.resource_type())?;
        let Sides { before, mut after } = change.sides()?;
        let group = [&before, &after].map(|side| layout.group(side));
        if !scope.plan.is_predicted {
            layout.unset_omitted(&mut after, |path| code_sets(scope, number, path));
        }
        let mut after = layout.openings(&after);
        // In the code most sources are unknown, and a warning for each would be noise.
        after.retain(|opening| !scope.plan.is_predicted || opening.is_certain());
        Some(Box::new(Self { group, before: layout.openings(&before), after }))
    }
}

pub fn find(scope: &Scope<'_>) -> Vec<Flagged> {
    let numbers = (0..scope.plan.changes.len()).into_par_iter();
    let firewalls: Vec<_> = numbers.map(|number| Firewall::of(scope, number)).collect();
    let mut groups: HashMap<&Value, Vec<&Opening>> = HashMap::new();
    for firewall in firewalls.iter().flatten() {
        if let Some(group) = &firewall.group[0] {
            groups.entry(group).or_default().extend(&firewall.before);
        }
    }
    let groups: HashMap<&Value, Open> =
        groups.into_iter().map(|(group, openings)| (group, Open::of(openings))).collect();

    let altered = scope.changes().filter(|&number| scope.change(number).alters());
    let hits = altered.filter_map(|number| {
        let own = firewalls[number].as_deref()?;
        let former = scope.matching.claims[number].and_then(|object| firewalls[object].as_deref());
        let new = newly_open(own, former, &groups);
        (!new.is_empty()).then(|| Flagged::about(finding(scope, number, &new), vec![number]))
    });
    hits.collect()
}

/// A rule that only changes its address, or its resource within one group, is not new. `former` is
/// the same rule at its old address.
fn newly_open<'a>(
    own: &'a Firewall,
    former: Option<&Firewall>,
    groups: &HashMap<&Value, Open>,
) -> Vec<&'a Opening> {
    // What a rule opened in another group is new to this one.
    let earlier = [own].into_iter().chain(former).filter(|earlier| {
        let groups = earlier.group[0].as_ref().zip(own.group[1].as_ref());
        groups.is_none_or(|(old, new)| old.equals(new) != Some(false))
    });
    let before = Open::of(earlier.flat_map(|earlier| &earlier.before));
    let group = own.group[1].as_ref().and_then(|group| groups.get(group));
    let was_open =
        |opening| before.covers(opening) || group.is_some_and(|open| open.covers(opening));
    own.after.iter().filter(|&opening| !is_web(opening) && !was_open(opening)).collect()
}

/// An update keeps the stored value of an omitted top-level argument, so an unknown one is set.
fn code_sets(scope: &Scope<'_>, number: usize, path: &str) -> bool {
    let change = scope.change(number);
    let keys = path.replace('.', &SEPARATOR.to_string());
    (change.action == Action::Update && !path.contains('.'))
        || scope.plan.configuration(change).is_some_and(|block| block.sets(&keys))
}

fn is_web(opening: &Opening) -> bool {
    WEB.iter().any(|&port| opening.ports == Some(port..=port))
}

fn finding(scope: &Scope<'_>, number: usize, new: &[&Opening]) -> Finding {
    let address = scope.change(number).address.to_string();
    let is_secret = |port: &u16| scope.plan.secrets.are_in(&port.to_string());
    let ports = |opening: &Opening| match opening
        .ports
        .as_ref()
        .map(|range| (range.start(), range.end()))
    {
        None => "ports that are unknown until apply".to_owned(),
        Some((..=1, 65535)) => "all ports".to_owned(),
        Some((from, to)) if opening.is_sensitive || is_secret(from) || is_secret(to) => {
            "a sensitive port".to_owned()
        }
        Some((from, to)) if from == to => format!("port {from}"),
        Some((from, to)) => format!("ports {from}-{to}"),
    };
    let mut rows: BTreeMap<(Sender, String), BTreeSet<&str>> = BTreeMap::new();
    for opening in new {
        rows.entry((opening.source, ports(opening))).or_default().insert(opening.protocol);
    }
    let certain: BTreeSet<String> =
        new.iter().filter(|opening| opening.is_certain()).map(|opening| ports(opening)).collect();
    let finding = if certain.is_empty() {
        Finding::warning(
            RULE,
            format!("{address} cannot be verified before apply, and may open a port to the world"),
        )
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
        .about(&scope.change(number).address)
}
