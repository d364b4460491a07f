//! `guard_config` and `guard_watch`. State opens only if the provider offers each type in it, so
//! their schemas stay whole.

use super::settings::Settings;
use crate::plugin::{Attribute, DataSource, Diagnostic, Resource, Schema, Type};

const ABOUT: &str =
    "Retired. `terraform-provider-guard protect --write` replaces it with `guard_plan`.";

pub fn guard_config() -> Resource<Settings> {
    let attributes = vec![
        snapshot(),
        Attribute::optional("allow_destroy", strings(), ""),
        Attribute::optional("protect", strings(), ""),
        Attribute::optional("ignore", strings(), ""),
        Attribute::optional("mode", Type::String, ""),
        Attribute::output("unverified", strings(), ""),
        Attribute::output("settings", Type::String, ""),
        Attribute::output("ok", Type::Bool, ""),
        Attribute::output("message", Type::String, ""),
    ];
    resource("guard_config", attributes)
}

pub fn guard_watch() -> Resource<Settings> {
    let attributes = vec![
        snapshot(),
        Attribute::required("settings", Type::String, ""),
        Attribute::required("objects", Type::Dynamic, "").hidden(),
    ];
    resource("guard_watch", attributes)
}

fn resource(name: &'static str, attributes: Vec<Attribute>) -> Resource<Settings> {
    Resource {
        name,
        schema: Schema { description: ABOUT, attributes },
        migrations: &[],
        validate: |_| Err(refusal()),
        // The next plan then drops the entry, and shows no destroy.
        refresh: || None,
        plan: |_, _, _| Err(refusal()),
        plan_removal: |_, _| Ok(Vec::new()),
    }
}

pub fn data_source() -> DataSource<Settings> {
    let attributes = vec![
        Attribute::required("path", Type::String, ""),
        Attribute::required("root", Type::String, ""),
        Attribute::optional("values", Type::Dynamic, ""),
        Attribute::optional("read_approvals", Type::Bool, ""),
        Attribute::output("snapshot", Type::map(Type::String), ""),
        Attribute::output("unverified", strings(), ""),
    ];
    DataSource {
        name: "guard_config",
        schema: Schema { description: ABOUT, attributes },
        validate: |_| Err(refusal()),
        read: |_, _| Err(refusal()),
    }
}

/// Hidden, as a plan with `-refresh=false` shows the entry as destroyed.
fn snapshot() -> Attribute {
    Attribute::required("snapshot", Type::map(Type::String), "").hidden()
}

fn strings() -> Type {
    Type::list(Type::String)
}

fn refusal() -> Diagnostic {
    Diagnostic::error(
        "guard_plan has replaced guard_config and guard_watch",
        "Run this in the root module, and then apply:\n\n  terraform-provider-guard protect --write\n\n\
         It takes out the old guards, writes guard_plan, and carries their settings over. Nothing is destroyed.",
    )
}
