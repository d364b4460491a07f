//! What guard knows of each resource type, from the files in `providers/`. Its README describes each key.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock, PoisonError, RwLock};

use foldhash::HashMap;
use serde::Deserialize;
use wildmatch::WildMatch;

use super::condition::{Condition, Path};
use super::forcing::provider_of;

/// Each file's stem and text.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/providers.rs"));
const LISTS: [&str; 4] = ["data", "critical", "routine", "minor"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stake {
    Minor,
    #[default]
    None,
    Routine,
    Critical,
    Data,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Facts {
    /// By the list that names the type.
    pub stake: Stake,
    pub stakes: Vec<OwnStake>,
    pub kept: Option<Condition>,
    pub renewed_by: Vec<Path>,
    pub protected: Option<Condition>,
    pub safeguards: Vec<Safeguard>,
    pub expiry: Vec<Expiry>,
    pub parts: Vec<Parts>,
    pub statements: Option<Path>,
    pub losses: Vec<Loss>,
    pub attaches: Option<Path>,
    pub members: Vec<Path>,
    pub value: Vec<Path>,
    pub bound_to: Option<Path>,
    pub contains: Option<toml::Value>,
    pub wraps: Option<Wraps>,
    /// Some key asks for its values.
    #[serde(skip)]
    pub reads_values: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OwnStake {
    pub is: Stake,
    pub when: Condition,
    pub why: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Safeguard {
    pub name: String,
    pub on: Option<Condition>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expiry {
    pub what: String,
    pub each: Option<Path>,
    pub when: Option<Condition>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub age: Vec<Path>,
    pub unit: Option<Unit>,
    #[serde(default)]
    pub forever: Vec<toml::Value>,
    pub unset: Option<toml::Value>,
    #[serde(default)]
    pub scope: Vec<Path>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Milliseconds,
    Seconds,
    Minutes,
    Hours,
    Days,
    Weeks,
    Months,
    Years,
    Count,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parts {
    pub name: String,
    pub each: Path,
    pub key: Path,
    #[serde(default)]
    pub changed: Vec<Path>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Loss {
    pub what: String,
    pub from: Condition,
    pub to: Condition,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wraps {
    #[serde(deserialize_with = "one_or_many")]
    pub path: Vec<Path>,
    pub types: BTreeMap<String, String>,
}

fn one_or_many<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<Path>, D::Error> {
    match toml::Value::deserialize(deserializer)? {
        many @ toml::Value::Array(_) => many.try_into(),
        one => one.try_into().map(|path| vec![path]),
    }
    .map_err(serde::de::Error::custom)
}

/// Only what a run asks for is read, to keep the start quick.
fn file(provider: &str) -> Option<&'static toml::Table> {
    static TABLES: [OnceLock<toml::Table>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
    let number = FILES.iter().position(|(name, _)| *name == provider)?;
    Some(TABLES[number].get_or_init(|| FILES[number].1.parse().unwrap_or_default()))
}

/// The types and wildcards in every file's `data`.
pub fn stores() -> impl Iterator<Item = &'static str> {
    let lists = FILES.iter().filter_map(|(provider, _)| file(provider)?.get("data")?.as_array());
    lists.flatten().filter_map(toml::Value::as_str)
}

pub fn knows_provider(resource_type: &str) -> bool {
    FILES.iter().any(|(name, _)| *name == provider_of(resource_type))
}

/// Empty for a type that no file names.
pub fn of(resource_type: &str) -> &'static Facts {
    static KNOWN: LazyLock<RwLock<HashMap<String, &Facts>>> = LazyLock::new(RwLock::default);
    static NONE: LazyLock<Facts> = LazyLock::new(Facts::default);
    if let Some(facts) = KNOWN.read().unwrap_or_else(PoisonError::into_inner).get(resource_type) {
        return facts;
    }
    let facts = file(provider_of(resource_type)).and_then(|file| gather(file, resource_type).ok());
    let facts = facts.map_or(&*NONE, |facts| Box::leak(Box::new(facts)));
    KNOWN
        .write()
        .unwrap_or_else(PoisonError::into_inner)
        .entry(resource_type.to_owned())
        .or_insert(facts)
}

/// A type's own name counts before a wildcard. Lists join.
fn gather(file: &toml::Table, resource_type: &str) -> Result<Facts, toml::de::Error> {
    let is_exact = |name: &str| name == resource_type;
    let is_wild = |name: &str| name.contains('*') && WildMatch::new(name).matches(resource_type);
    let mut keys = toml::Table::new();
    let mut stake = None;
    for fits in [&is_exact as &dyn Fn(&str) -> bool, &is_wild] {
        let names = |list: &&str| {
            file.get(*list)
                .and_then(toml::Value::as_array)
                .into_iter()
                .flatten()
                .filter_map(toml::Value::as_str)
        };
        stake = stake.or_else(|| LISTS.into_iter().find(|list| names(list).any(fits)));
        let tables =
            file.iter().filter(|(name, _)| fits(name)).filter_map(|(_, table)| table.as_table());
        for (key, value) in tables.flatten() {
            match (keys.get_mut(key), value) {
                (Some(toml::Value::Array(earlier)), toml::Value::Array(more)) => {
                    earlier.extend_from_slice(more)
                }
                (Some(toml::Value::String(earlier)), toml::Value::String(more))
                    if key == "kept" || key == "protected" =>
                {
                    *earlier += &format!(", {more}")
                }
                (Some(_), _) => {}
                (None, _) => drop(keys.insert(key.clone(), value.clone())),
            }
        }
    }
    let reads_values = !keys.is_empty();
    keys.extend(stake.map(|stake| ("stake".to_owned(), stake.into())));
    Ok(Facts { reads_values, ..keys.try_into()? })
}

#[test]
fn every_file_reads_and_lists_each_type_once() {
    for (provider, text) in FILES {
        let file: toml::Table = text.parse().unwrap_or_else(|error| panic!("{provider}: {error}"));
        let mut listed = std::collections::HashSet::new();
        for (key, value) in &file {
            let names = match value {
                toml::Value::Array(names) if LISTS.contains(&key.as_str()) => {
                    Vec::from_iter(names.iter().map(|name| name.as_str().unwrap()))
                }
                _ if key == "source" => continue,
                _ => vec![key.as_str()],
            };
            for name in names {
                assert!(
                    provider_of(name) == *provider && (value.is_table() || listed.insert(name)),
                    "{name}"
                );
                gather(&file, name).unwrap_or_else(|error| panic!("{name}: {error}"));
            }
        }
    }
}
