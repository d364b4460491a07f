//! A state that no code manages any more.

use std::collections::BTreeMap;

use crate::base::address::Address;
use crate::base::words::{count, listed};
use crate::change::code::inventory::Inventory;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Subject};
use crate::judge::options::Options;
use crate::knowledge::stateful;
use crate::lang::eval::{self, Value};
use crate::lang::load::{Kind, Module};

pub const RULE: Rule = Rule {
    name: "state_left_behind",
    summary: "A root is deleted, or its backend names another state",
    advice: "Destroy or move the objects first, or migrate the state.",
};

/// The arguments by which the built-in backends tell one state from another.
const PLACES: [&str; 14] = [
    "address",
    "bucket",
    "container_name",
    "hostname",
    "key",
    "name",
    "namespace",
    "organization",
    "path",
    "prefix",
    "schema_name",
    "secret_suffix",
    "storage_account_name",
    "workspace_key_prefix",
];

pub struct Backend {
    ty: String,
    /// Only those that the code tells.
    place: BTreeMap<String, String>,
}

impl Backend {
    pub fn of(module: &Module) -> Option<Self> {
        let blocks = module.all(Kind::Terraform).flat_map(|settings| &settings.body.blocks);
        let block = blocks
            .filter(|block| ["backend", "cloud"].contains(&block.keyword.text.as_str()))
            .last()?;
        let arguments =
            block.body.attributes.iter().chain(
                block.body.blocks_named("workspaces").flat_map(|inner| &inner.body.attributes),
            );
        let known = arguments.filter_map(|argument| {
            Some((
                argument.name.text.to_string(),
                eval::constant(&argument.value).ok()?.as_str()?.to_owned(),
            ))
        });
        // `cloud` is a newer way to write this one.
        Some(Self {
            ty: block.labels.first().map_or("remote", |label| &label.text).to_owned(),
            place: known.collect(),
        })
    }

    /// From Terragrunt's `remote_state`.
    pub fn of_unit(state: &Value) -> Option<Self> {
        let known = state
            .fields()?
            .get("config")?
            .fields()?
            .iter()
            .filter_map(|(name, value)| Some((name.to_string(), value.as_str()?.to_owned())));
        Some(Self {
            ty: state.fields()?.get("backend")?.as_str()?.to_owned(),
            place: known.collect(),
        })
    }
}

/// What only one side sets may come from `-backend-config` on the other. No value is shown, as an
/// address may hold a password.
pub fn moved(old: &Backend, new: &Backend) -> Option<Finding> {
    let differs = |name: &&str| {
        old.place.get(*name).zip(new.place.get(*name)).is_some_and(|(old, new)| old != new)
    };
    let what = if old.ty == new.ty {
        listed(PLACES.into_iter().filter(differs).map(str::to_owned))
    } else {
        "type".to_owned()
    };
    let finding = Finding::warning(RULE, "The backend now names another state")
        .about(Subject::Everything)
        .text(format!("It has another {what}. Unless the state moves too, the next plan creates every object again, or destroys what that other state holds."))
        .remedy("Move the state before the next plan:")
        .command("terraform init -migrate-state");
    (!what.is_empty()).then(|| finding.identified_by([&what]))
}

/// `what` is "root" or "environment".
pub fn deleted(what: &str, old: &Inventory, options: &Options) -> Option<Finding> {
    let mut objects = Vec::from_iter(
        old.objects.keys().filter(|address| !options.ignore.cover(&address.to_string())),
    );
    let holds_data = |address: &Address| stateful::holds_data(address, &options.protect);
    objects.sort_by_key(|address| !holds_data(address));
    objects.first()?;
    let finding = Finding::warning(RULE, format!("This {what} is deleted, and its state may still hold {}", count(objects.len(), "object")))
        .about(Subject::Everything)
        .identified_by(objects.iter().map(ToString::to_string))
        .table(&objects, |address| vec![address.to_string(), if holds_data(address) { "holds data" } else { "" }.to_owned()])
        .remedy("Deleting the code destroys nothing, and leaves these unmanaged. Destroy them first, or import them elsewhere.");
    Some(finding)
}
