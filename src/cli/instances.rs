//! `instances`: lists what the code declares, as `state list` would after an apply.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use serde::Serialize;

use super::evaluation;
use crate::base::address::{Address, Key, Step};
use crate::base::failure::{Failure, Location};
use crate::base::words::{listed, visible};
use crate::host::disk::Disk;
use crate::host::terminal::{note, print};
use crate::lang::eval::{self, Expanded, Expansion, Origin, Symbol};
use crate::lang::load::{Callee, Kind};

/// List the address of every managed instance that the code declares, with no plan
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  terraform-provider-guard instances
  terraform-provider-guard instances envs/prod --var-file prod.tfvars
  terraform-provider-guard instances --var 'users=[\"ann\", \"bob\"]' --format json

A key that the code alone does not tell is [?].
Exit codes: 0 listed, 2 could not evaluate.")]
pub struct Arguments {
    /// The module's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    #[command(flatten)]
    evaluation: evaluation::Arguments,
    /// Read the code as this program would: terraform or tofu. It is not run
    #[arg(long, value_name = "PROGRAM")]
    cli: Option<PathBuf>,
    /// How to print the list
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

/// Fields may be added, but never changed or taken away.
#[derive(Default, Serialize)]
struct Listing {
    format_version: &'static str,
    instances: Vec<Entry>,
    opaque_modules: Vec<Reason>,
    errors: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failures: Vec<String>,
}

#[derive(Serialize)]
struct Entry {
    address: Address,
    #[serde(flatten)]
    location: Option<Location>,
    /// One for each `[?]` in the address.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unknown: Vec<Reason>,
}

#[derive(Clone, Serialize)]
struct Reason {
    address: Address,
    reason: String,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let listing = eval::with_deep_stack(|| evaluate(arguments)).unwrap_or_else(|failure| Listing {
        failures: vec![failure.to_string()],
        ..Listing::default()
    });
    let listing = Listing { format_version: "1.0", ..listing };
    let text = match arguments.format {
        Format::Text => {
            listing.instances.iter().map(|entry| format!("{}\n", entry.address)).collect()
        }
        Format::Json => serde_json::to_string_pretty(&listing)? + "\n",
    };
    print(&text).context("cannot write to standard output")?;
    for Reason { address, reason } in &listing.opaque_modules {
        note(format!("note: what {address} declares is not listed: {reason}"));
    }
    listing.errors.iter().for_each(|error| note(format!("note: {error}")));
    listing.failures.iter().for_each(|failure| note(format!("error: {failure}")));
    Ok(if listing.failures.is_empty() { ExitCode::SUCCESS } else { super::output::FAILED.into() })
}

fn evaluate(arguments: &Arguments) -> Result<Listing, Failure> {
    let Arguments { dir, evaluation, cli, .. } = arguments;
    let configuration = evaluation.load(Arc::new(Disk::around(dir)), dir, cli.as_deref())?;
    evaluation.check_declared(&[&configuration])?;
    let expansion = eval::expand(&configuration, &evaluation.inputs(&configuration)?)?;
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
        Origin::Variable(_) => {
            format!("var.{} has no value", origin.variable().unwrap_or_default())
        }
        Origin::Workspace => "terraform.workspace is not set".to_owned(),
        Origin::Data(reference) => format!("a provider reads {reference}"),
        Origin::Computed if symbol.instances.is_empty() => "a provider computes a value".to_owned(),
        Origin::Computed => {
            let blocks = symbol.instances.iter().map(|object| object.without_keys().to_string());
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
