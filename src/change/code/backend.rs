//! Where a root module keeps its state, as far as the code tells.

use std::collections::BTreeMap;

use crate::lang::eval::{self, Value};
use crate::lang::load::{Kind, Module};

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

    /// The arguments in which it names another state, or `type`. What only one side sets may come from
    /// `-backend-config` on the other.
    pub fn differences(&self, other: &Self) -> Vec<&'static str> {
        let differs = |name: &&str| {
            self.place
                .get(*name)
                .zip(other.place.get(*name))
                .is_some_and(|(ours, theirs)| ours != theirs)
        };
        if self.ty == other.ty {
            PLACES.into_iter().filter(differs).collect()
        } else {
            vec!["type"]
        }
    }
}
