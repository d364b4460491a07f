//! What is lost with an object, going by its type and its own values.

use wildmatch::WildMatch;

use super::facts::{self, Facts, Stake};
use super::forcing::{self, provider_of};
use crate::base::address::Address;
use crate::base::pattern::Patterns;
use crate::base::value::Value;

/// The last words of the types that are named like a store.
const STORES: &str = "archive backup bucket cassandra clickhouse collection database dataset datastore db disk \
    elasticsearch filesystem influxdb kafka keyspace mariadb mongodb mysql opensearch postgres postgresql queue \
    redis registry repo repository schema secret snapshot storage store topic vault volume warehouse zone";
/// They say nothing, so the word before them counts.
const FILLERS: [&str; 8] =
    ["cluster", "instance", "resource", "server", "service", "v1", "v2", "v3"];

#[derive(Clone, Copy, Default)]
pub struct Assessment {
    pub stake: Stake,
    /// The stake rests on an unknown value, or on the type's name alone.
    pub is_in_doubt: bool,
    /// A destroy leaves the object in place.
    pub is_kept: bool,
    /// It holds nothing but the objects that name it.
    pub only_contains: bool,
    pub why: Option<&'static str>,
}

impl Assessment {
    pub fn holds_data(self) -> bool {
        self.stake == Stake::Data && !self.is_in_doubt
    }
}

pub fn is_listed(resource_type: &str) -> bool {
    facts::of(resource_type).stake == Stake::Data
}

/// By its type alone. `protect` adds types, or addresses.
pub fn holds_data(address: &Address, protect: &Patterns) -> bool {
    is_listed(address.resource_type()) || is_named(address, protect)
}

fn is_named(address: &Address, protect: &Patterns) -> bool {
    !protect.is_empty()
        && (protect.cover(address.resource_type()) || protect.cover(&address.to_string()))
}

/// `protect` makes anything data, whatever else is known of it.
pub fn protecting(address: &Address, protect: &Patterns, found: Assessment) -> Assessment {
    match is_named(address, protect) {
        true => Assessment { stake: Stake::Data, is_kept: found.is_kept, ..Assessment::default() },
        false => found,
    }
}

/// `stored` must be from before the change: a destroy never sees a setting that comes with it.
pub fn is_kept(resource_type: &str, stored: &Value) -> bool {
    facts::of(resource_type).kept.as_ref().is_some_and(|kept| kept.holds(stored) == Some(true))
}

pub fn assess(resource_type: &str, stored: &Value) -> Assessment {
    let facts = facts::of(resource_type);
    let inner = wrapped(resource_type, facts, stored);
    let mut found = Assessment {
        stake: inner.unwrap_or(facts).stake,
        is_kept: is_kept(resource_type, stored),
        only_contains: inner.unwrap_or(facts).contains.as_ref().is_some_and(toml::Value::is_str),
        ..Assessment::default()
    };
    let is_foreign =
        || !facts::knows_provider(resource_type) || provider_of(resource_type) == "awscc";
    if found.stake == Stake::None
        && inner.is_none()
        && is_named_like_a_store(resource_type)
        && is_foreign()
    {
        let why = Some("guard has no facts on this type, but it is named like a store");
        return Assessment { stake: Stake::Data, is_in_doubt: true, why, ..found };
    }
    let mut possible = None;
    for own in &facts.stakes {
        let fitting = Assessment { stake: own.is, why: own.why.as_deref(), ..found };
        match own.when.holds(stored) {
            Some(true) => {
                found = fitting;
                break;
            }
            None => possible = possible.or(Some(Assessment { is_in_doubt: true, ..fitting })),
            Some(false) => {}
        }
    }
    // What is undecided lowers no stake, and must not turn a sure error into a warning.
    let is_higher = |other: &Assessment| other.stake > found.stake && found.stake < Stake::Critical;
    possible.filter(is_higher).unwrap_or(found)
}

fn wrapped(resource_type: &str, facts: &'static Facts, stored: &Value) -> Option<&'static Facts> {
    if let Some(name) = resource_type.strip_prefix("awscc_").filter(|_| facts.stake == Stake::None)
    {
        let short = name.strip_prefix("ec2_").or(name.strip_prefix("rds_")).unwrap_or(name);
        let names = [name, &name.replace("_db_", "_"), short].map(|name| format!("aws_{name}"));
        return names.iter().find(|name| forcing::of(name).is_some()).map(|name| facts::of(name));
    }
    let wraps = facts.wraps.as_ref()?;
    let kinds = Vec::from_iter(
        wraps.path.iter().flat_map(|path| path.values(stored)).filter_map(|kind| kind.text()),
    );
    // A manifest in YAML says it on a line of its own.
    let lines =
        kinds.iter().flat_map(|text| text.lines().filter_map(|line| line.strip_prefix("kind:")));
    let in_yaml =
        lines.filter_map(|rest| rest.split(['"', '\'', ' ']).find(|word| !word.is_empty()));
    let kinds = Vec::from_iter(kinds.iter().map(String::as_str).chain(in_yaml));
    let fitting = wraps.types.iter().filter(|(pattern, _)| {
        let pattern = WildMatch::new_case_insensitive(pattern);
        kinds.iter().any(|kind| pattern.matches(kind))
    });
    fitting.max_by_key(|(pattern, _)| pattern.len()).map(|(_, inner)| facts::of(inner))
}

fn is_named_like_a_store(resource_type: &str) -> bool {
    let noun = resource_type.rsplit('_').find(|word| !FILLERS.contains(word));
    noun.is_some_and(|noun| STORES.split(' ').any(|store| store == noun))
}
