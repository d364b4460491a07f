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

    /// From the arguments of a `terraform_remote_state`. Nothing if a part of its place is unknown.
    pub fn of_reader(arguments: &eval::Fields) -> Option<Self> {
        let mut place = BTreeMap::new();
        if let Some(config) = arguments.get("config").filter(|config| !config.is_null()) {
            let config = config.fields()?;
            let workspaces = config.get("workspaces").and_then(Value::fields);
            for (name, value) in config.iter().chain(workspaces.into_iter().flatten()) {
                if PLACES.contains(&&**name) && !value.is_null() {
                    place.insert(name.to_string(), value.as_str()?.to_owned());
                }
            }
        }
        Some(Self { ty: arguments.get("backend")?.as_str()?.to_owned(), place })
    }

    /// Of a root that names none.
    pub fn local() -> Self {
        Self { ty: "local".to_owned(), place: BTreeMap::new() }
    }

    /// The full name of one workspace's state, however that is spelled.
    pub fn state(&self, folder: &std::path::Path, workspace: &str) -> Option<String> {
        let (mut place, is_default) = (self.place.clone(), workspace == "default");
        let (name, value) = match self.ty.as_str() {
            "local" if is_default => {
                ("path", place.remove("path").unwrap_or("terraform.tfstate".into()))
            }
            "local" => {
                let all = place.remove("workspace_dir").unwrap_or("terraform.tfstate.d".into());
                ("path", format!("{all}/{workspace}/terraform.tfstate"))
            }
            "s3" => {
                let prefix = place.remove("workspace_key_prefix").unwrap_or("env:".into());
                let key = place.remove("key")?;
                ("key", if is_default { key } else { format!("{prefix}/{workspace}/{key}") })
            }
            "remote" => {
                place.entry("hostname".into()).or_insert("app.terraform.io".into());
                let prefixed = place.remove("prefix").map(|prefix| prefix + workspace);
                ("name", place.remove("name").or(prefixed)?)
            }
            "gcs" => {
                ("prefix", format!("{}/{workspace}", place.remove("prefix")?.trim_matches('/')))
            }
            _ => return Some(format!("{} {workspace}", self.full_name(folder)?)),
        };
        place.insert(name.to_owned(), value);
        Self { ty: self.ty.clone(), place }.full_name(folder)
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
