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

    /// Equal for two roots that share a state. Nothing if the code leaves a part to `-backend-config`.
    pub fn full_name(&self, folder: &std::path::Path) -> Option<String> {
        let has = |name: &str| self.place.contains_key(name);
        let is_full = match self.ty.as_str() {
            "local" => {
                let path = crate::base::paths::normalized(&folder.join(self.place.get("path")?));
                return Some(path.to_string_lossy().into_owned());
            }
            "azurerm" => has("storage_account_name") && has("container_name") && has("key"),
            "remote" => has("organization") && (has("name") || has("prefix")),
            "consul" => has("path"),
            "http" => has("address"),
            "kubernetes" => has("secret_suffix"),
            "pg" => has("schema_name"),
            "s3" => has("bucket") && has("key"),
            _ => has("bucket") && (has("key") || has("prefix")),
        };
        is_full.then(|| format!("{} {:?}", self.ty, PLACES.map(|name| self.place.get(name))))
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
