//! `instances`: lists what the code declares, as `state list` would after an apply.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use eval::{Expanded, Expansion, Symbol};
use serde::Serialize;

use super::code::Reading;
use super::root::Root;
use crate::base::address::{Address, Key, Step};
use crate::base::failure::{Failure, Location};
use crate::base::words::{listed, shown, visible};
use crate::host::disk::Disk;
use crate::lang::eval::{self, Origin};
use crate::lang::load::{Callee, Kind};
use std::sync::Arc;

/// Fields may be added, but never changed or taken away.
#[derive(Default, Serialize)]
pub struct Listing {
    pub format_version: &'static str,
    pub instances: Vec<Entry>,
    pub opaque_modules: Vec<Reason>,
    pub errors: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<String>,
}

#[derive(Serialize)]
pub struct Entry {
    pub address: Address,
    #[serde(flatten)]
    pub location: Option<Location>,
    /// One for each `[?]` in the address.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unknown: Vec<Reason>,
}

#[derive(Clone, Serialize)]
pub struct Reason {
    pub address: Address,
    pub reason: String,
}

pub fn list(folder: &Path, reading: &Reading) -> Listing {
    let listing = eval::with_deep_stack(|| evaluate(folder, reading));
    let listing = listing.unwrap_or_else(|failure| Listing {
        failures: vec![failure.to_string()],
        ..Listing::default()
    });
    Listing { format_version: "1.0", ..listing }
}

fn evaluate(folder: &Path, reading: &Reading) -> Result<Listing, Failure> {
    let root = Root::load(reading, Arc::new(Disk::around(folder)), folder)?;
    root.missing.map_or(Ok(()), |why| Err(Failure::of(shown(folder), why)))?;
    reading.check_declared(&[&root.configuration])?;
    let expansion = eval::expand(&root.configuration, &root.inputs(reading)?)?;
    let mut errors = expansion.errors.clone();
    errors.sort();
    errors.dedup();
    Ok(Listing {
        instances: instances(&expansion),
        opaque_modules: opaque_modules(&expansion),
        errors: errors.iter().map(Failure::to_string).collect(),
        ..Listing::default()
    })
}

fn instances(expansion: &Expansion) -> Vec<Entry> {
    let unknown_blocks = expansion.blocks.iter().filter_map(|block| {
        let reason = why_unknown(block.unknown_keys.as_ref()?);
        Some((
            block.address.with_key(Key::Unknown),
            Reason { address: block.address.clone(), reason },
        ))
    });
    let reasons: BTreeMap<Address, Reason> = unknown_blocks.collect();
    let entry = |block: &Expanded, key: &Key| {
        let (address, header) = (block.address.with_key(key.clone()), block.definition.header);
        let steps = address.steps();
        let ends = (0..steps.len()).filter(|&end| steps[end].key == Key::Unknown);
        let unknown = ends.filter_map(|end| reasons.get(&Address::new(&steps[..=end], &[])?));
        let location = block.node.module.file(header).map(|file| file.location(header));
        Entry { unknown: unknown.cloned().collect(), address, location }
    };
    let resources = expansion.blocks.iter().filter(|block| block.definition.kind == Kind::Resource);
    let mut entries: Vec<Entry> = resources
        .flat_map(|block| block.instances.iter().map(move |instance| entry(block, &instance.key)))
        .collect();
    entries.sort_by(|a, b| state_order(&a.address).cmp(&state_order(&b.address)));
    entries
}

/// `state list` goes by depth first, and compares a type before a name.
fn state_order(address: &Address) -> (usize, &[Step], Option<(&str, &str)>, &Key) {
    let module = address.module();
    (module.len(), module, address.last_block().split_once('.'), address.key())
}

/// Each call once, however many instances its module has.
fn opaque_modules(expansion: &Expansion) -> Vec<Reason> {
    let calls = (expansion.blocks.iter())
        .filter(|block| block.definition.kind == Kind::Module && !block.instances.is_empty());
    let opaque = calls.filter_map(|call| match call.node.calls.get(call.definition.name())? {
        Callee::Opaque(reason) => Some((call.address.without_keys(), visible(reason))),
        Callee::Loaded(_) => None,
    });
    let reasons = opaque.collect::<BTreeMap<_, _>>().into_iter();
    reasons.map(|(address, reason)| Reason { address, reason }).collect()
}

/// From the origins alone, since a symbol's label may hold a sensitive value.
fn why_unknown(symbol: &Symbol) -> String {
    let origins = symbol.origins.iter().map(|origin| match origin {
        Origin::Variable(name) => format!("var.{name} has no value"),
        Origin::Workspace => "terraform.workspace is not set".to_owned(),
        Origin::Environment(name) => format!("the environment variable {name} is not set"),
        Origin::Data(reference) => format!("a provider reads {reference}"),
        Origin::Computed if symbol.term.objects().is_empty() => {
            "a provider computes a value".to_owned()
        }
        Origin::Computed => {
            let blocks =
                symbol.term.objects().into_iter().map(|object| object.without_keys().to_string());
            let blocks: BTreeSet<_> = blocks.collect();
            format!("a provider computes a value of {}", listed(blocks))
        }
        Origin::Opaque(call) => format!("the code of {call} is not on disk"),
        Origin::Unstable(function) => format!("the result of {function} differs from run to run"),
        Origin::File(path) => format!("guard may not or cannot read {path}"),
        Origin::Other(words) => words.clone(),
    });
    visible(&origins.collect::<Vec<_>>().join("; "))
}
