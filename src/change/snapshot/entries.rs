//! A snapshot as a map of strings with one entry for each instance, so that a plan shows only the
//! instances that changed. It holds no file names or lines, which change for no reason.
//!
//! | key | value |
//! |---|---|
//! | `format` | `MAJOR.MINOR`, and the CLI whose rules apply |
//! | `tables` | the versions of the providers that the pins go by |
//! | `missing VARIABLE` | a block that needs its value |
//! | an instance's address | its leaves, and then its pins if it has any |
//! | `locked PROVIDER` | its major version, if that is not the table's |
//! | `block ADDRESS` | its outline |
//! | `moved FROM`, `removed FROM` | what that block says |
//! | `open ADDRESS`, `unverified ADDRESS` | what is unknown |
//! | `packed` | in their place, all the entries from an instance's to `unverified`, where no plan shows them |
//! | `approvals` | the `[[approval]]` entries that hold, which are no part of what is remembered |

use std::collections::{BTreeMap, BTreeSet};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Snapshot;
use crate::base::address::{Address, Move};
use crate::change::code::leaves::{Leaf, LeafKind};
use crate::change::code::outline::{Call, Code, Statement, Watcher};
use crate::change::model::{SEPARATOR, argument};
use crate::knowledge::forcing;
use crate::lang::eval::Repeat;
use crate::lang::load::{Dialect, Lifecycle};

pub type Entries = BTreeMap<String, String>;

/// Raise the minor version whenever the same code and values may give other entries. The plan after
/// that upgrade then only warns. A new major version also needs a reader for the old one.
const FORMAT: (u32, u32) = (1, 1);
const TABLES: &str = "tables";
const PACKED: &str = "packed";
pub const APPROVALS: &str = "approvals";
/// Terraform would print a bare JSON value over many lines.
const MARK: &str = "=";

#[derive(Debug)]
pub enum Unreadable {
    Newer,
    Damaged,
}

#[derive(Serialize, Deserialize)]
struct Written {
    repeat: Repeat,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    parents: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    over: BTreeSet<String>,
    /// For a call. Its source is not kept, since that may hold credentials.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    local: Option<bool>,
    #[serde(default, skip_serializing_if = "Watcher::is_none")]
    watcher: Watcher,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    secret: BTreeSet<String>,
    #[serde(flatten)]
    lifecycle: Lifecycle,
}

impl Snapshot {
    /// Terraform spends time on each entry of each copy, so those that no plan shows are packed.
    pub fn entries(&self, is_shown: bool) -> Entries {
        let mut entries = self.entries_of_code();
        if !is_shown {
            entries = Entries::from([(PACKED.to_owned(), encode(&entries))]);
        }
        let cli = if self.outline.dialect == Dialect::OpenTofu { "tofu" } else { "terraform" };
        entries.insert("format".to_owned(), format!("{}.{} {cli}", FORMAT.0, FORMAT.1));
        entries.insert(TABLES.to_owned(), forcing::versions());
        entries.extend(
            self.missing.iter().map(|(name, block)| (format!("missing {name}"), block.to_string())),
        );
        entries
    }

    fn entries_of_code(&self) -> Entries {
        let mut entries = Entries::new();
        for (address, leaves) in &self.inventory.objects {
            let mut entry = encode(&leaves.iter().map(leaf_fields).collect::<Vec<_>>());
            entry.extend(
                self.inventory.pins.get(address).and_then(|pins| serde_json::to_string(pins).ok()),
            );
            entries.insert(address.to_string(), entry);
        }
        entries.extend(
            self.outline
                .other_majors
                .iter()
                .map(|(name, major)| (format!("locked {name}"), major.clone())),
        );
        for (address, code) in &self.outline.blocks {
            let (parents, over) = (code.parents.clone(), code.repeated_over.clone());
            let local = code.call.as_ref().map(|call| !call.is_downloaded());
            let lifecycle = code.lifecycle.clone();
            entries.insert(
                format!("block {address}"),
                encode(&Written {
                    repeat: code.repeat,
                    parents,
                    over,
                    local,
                    watcher: code.watcher,
                    secret: code.secret.clone(),
                    lifecycle,
                }),
            );
        }
        for Statement { module, written, .. } in &self.outline.moves {
            let whole = |end: &Address| {
                Address::new(module, end.steps()).map(|whole| whole.to_string()).unwrap_or_default()
            };
            entries.insert(
                format!("moved {}", whole(&written.from)),
                encode(&(module.len(), whole(&written.to))),
            );
        }
        entries.extend(
            self.outline
                .removed
                .iter()
                .map(|(address, destroys)| (format!("removed {address}"), encode(destroys))),
        );
        entries.extend(
            self.inventory.open.keys().map(|address| (format!("open {address}"), String::new())),
        );
        entries.extend(
            self.unverified.iter().map(|address| (format!("unverified {address}"), String::new())),
        );
        entries
    }

    pub fn read<'a>(
        entries: impl Iterator<Item = (&'a str, &'a str)> + Clone,
    ) -> Result<Self, Unreadable> {
        let format = entries.clone().find(|(key, _)| *key == "format").and_then(|(_, format)| {
            let (version, rest) = format.split_once(' ').unwrap_or((format, ""));
            let (major, minor) = version.split_once('.').unwrap_or((version, "0"));
            Some(((major.parse::<u32>().ok()?, minor.parse::<u32>().ok()?), rest))
        });
        let (version, cli) = format.ok_or(Unreadable::Damaged)?;
        if version > FORMAT {
            return Err(Unreadable::Newer);
        }
        let mut snapshot = Self { is_outdated: version < FORMAT, ..Self::default() };
        snapshot.outline.dialect =
            if cli == "tofu" { Dialect::OpenTofu } else { Dialect::Terraform };
        let tables = entries.clone().find(|(key, _)| *key == TABLES);
        snapshot.inventory.lacks_pins =
            tables.is_none_or(|(_, versions)| versions != forcing::versions());
        for (key, value) in entries.filter(|(key, _)| !["format", APPROVALS, TABLES].contains(key))
        {
            snapshot.add(key, value).ok_or(Unreadable::Damaged)?;
        }
        for (address, leaves) in &snapshot.inventory.objects {
            let code = snapshot
                .outline
                .blocks
                .get_mut(&address.without_keys())
                .ok_or(Unreadable::Damaged)?;
            code.arguments.extend(leaves.iter().map(|leaf| argument(&leaf.path).to_owned()));
        }
        Ok(snapshot)
    }

    fn add(&mut self, key: &str, value: &str) -> Option<()> {
        let address = |text: &str| text.parse::<Address>().ok();
        match key.split_once(' ').unwrap_or_default() {
            ("block", block) => {
                let Written { repeat, parents, over, local, watcher, secret, lifecycle } =
                    decode(value)?;
                let call = local.map(|is_local| Call {
                    source: if is_local { "./" } else { "downloaded" }.to_owned(),
                    version: String::new(),
                    is_loaded: true,
                });
                let code = Code {
                    repeat,
                    arguments: BTreeSet::new(),
                    parents,
                    repeated_over: over,
                    lifecycle,
                    watcher,
                    secret,
                    call,
                    location: None,
                };
                self.outline.blocks.insert(address(block)?, code);
            }
            ("moved", from) => {
                let (depth, to): (usize, String) = decode(value)?;
                let (from, to) = (address(from)?, address(&to)?);
                let inner = |whole: &Address| Address::new(&[], whole.steps().get(depth..)?);
                let written = Move { from: inner(&from)?, to: inner(&to)? };
                self.outline.moves.push(Statement {
                    module: from.steps().get(..depth)?.to_vec(),
                    written,
                    location: None,
                });
            }
            ("locked", name) => {
                _ = self.outline.other_majors.insert(name.to_owned(), value.to_owned())
            }
            ("removed", block) => {
                self.outline.removed.insert(address(block)?, decode(value)?);
            }
            ("open", block) => {
                drop(self.inventory.open.insert(address(block)?, Default::default()))
            }
            ("unverified", block) => drop(self.unverified.insert(address(block)?)),
            ("missing", name) => drop(self.missing.insert(name.to_owned(), address(value)?)),
            _ if key == PACKED => decode::<Entries>(value)?
                .iter()
                .try_for_each(|(key, value)| self.add(key, value))?,
            _ => {
                let mut json = serde_json::Deserializer::from_str(value.strip_prefix(MARK)?);
                let (object, leaves) =
                    (address(key)?, Vec::<Vec<String>>::deserialize(&mut json).ok()?);
                if json.end().is_err() {
                    self.inventory
                        .pins
                        .insert(object.clone(), Deserialize::deserialize(&mut json).ok()?);
                    json.end().ok()?;
                }
                self.inventory
                    .objects
                    .insert(object, leaves.into_iter().map(leaf_from).collect::<Option<_>>()?);
            }
        }
        Some(())
    }
}

/// The values that a stored snapshot lacked, from its keys alone.
pub fn lacked_values<'a>(keys: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
    keys.filter_map(|key| key.strip_prefix("missing ")).collect()
}

fn encode(value: &impl Serialize) -> String {
    format!("{MARK}{}", serde_json::to_string(value).unwrap_or_default())
}

fn decode<T: DeserializeOwned>(text: &str) -> Option<T> {
    serde_json::from_str(text.strip_prefix(MARK)?).ok()
}

/// The path, then the text behind a sign of its kind, then a symbol's label, then its objects.
fn leaf_fields(Leaf { path, text, kind, instances }: &Leaf) -> Vec<String> {
    let (sign, label) = match kind {
        LeafKind::Known => ('=', None),
        LeafKind::Symbol(label) => ('?', Some(label.clone())),
        LeafKind::Hidden { is_known: true } => ('#', None),
        LeafKind::Hidden { is_known: false } | LeafKind::Secret => ('~', None),
    };
    let path = path.replace('%', "%25").replace('/', "%2F").replace(SEPARATOR, "/");
    [path, format!("{sign}{text}")]
        .into_iter()
        .chain(label)
        .chain(instances.iter().map(Address::to_string))
        .collect()
}

fn leaf_from(fields: Vec<String>) -> Option<Leaf> {
    let mut fields = fields.into_iter();
    let path =
        fields.next()?.replace('/', &SEPARATOR.to_string()).replace("%2F", "/").replace("%25", "%");
    let mut text = fields.next().filter(|text| !text.is_empty())?;
    let kind = match text.remove(0) {
        '=' => LeafKind::Known,
        '?' => LeafKind::Symbol(fields.next()?),
        sign @ ('#' | '~') => LeafKind::Hidden { is_known: sign == '#' },
        _ => return None,
    };
    Some(Leaf {
        path,
        text,
        kind,
        instances: fields.map(|address| address.parse().ok()).collect::<Option<_>>()?,
    })
}
