//! `guard_config`: the whole configuration, judged inside a plain plan.

mod forcing;
mod inputs;
mod mistakes;
mod places;
mod promises;
mod quiet;
mod secrets;
#[cfg(unix)]
mod shifts;
mod stored;

use serde_json::Value;

use crate::support::{Outcome, Workspace};

const HOLDS_DATA: &str = r#"protect = ["terraform_data"]"#;

/// Writes the data source, which gets the values of `references`, and the resource.
fn write_pair<'a>(workspace: &'a Workspace, references: &[&str], settings: &str) -> &'a Workspace {
    let values: String =
        references.iter().map(|reference| format!("{reference:?} = {reference}\n")).collect();
    let pair = format!(
        r#"data "guard_config" "this" {{
             path   = path.module
             root   = path.root
             values = {{
               {values}
             }}
           }}
           resource "guard_config" "this" {{
             snapshot = data.guard_config.this.snapshot
             {settings}
           }}
        "#
    );
    workspace.write("guard.tf", pair)
}

/// Not yet initialised.
fn guarded(references: &[&str], settings: &str) -> Workspace {
    let workspace = Workspace::new();
    write_pair(&workspace, references, settings);
    workspace
}

/// Pastes all the `approve` lines of a refusal, as one.
fn approve<'a>(workspace: &'a Workspace, refusal: &Outcome) -> &'a Workspace {
    let line = refusal.paste("approve").replace("]\n  approve = [", ", ");
    workspace.write("provider.tf", format!("provider \"guard\" {{\n{line}}}\n"))
}

/// Not even the guard has anything to update.
#[track_caller]
fn has_nothing_to_plan(workspace: &Workspace) {
    workspace.run(&["plan", "-no-color", "-detailed-exitcode"]).exits(0);
}

/// The state of the data source and of the resource.
fn stored_pair(state: &str) -> Vec<Value> {
    let state: Value = serde_json::from_str(state).unwrap();
    let resources = state["resources"].as_array().unwrap().iter();
    resources.filter(|resource| resource["type"] == "guard_config").cloned().collect()
}

fn stored_snapshot(state: &str) -> Value {
    let pair = stored_pair(state);
    let resource = pair.iter().find(|resource| resource["mode"] == "managed").unwrap();
    resource["instances"][0]["attributes"]["snapshot"].clone()
}

/// The one error that names the address.
#[track_caller]
fn error_about<'a>(refusal: &'a Outcome, address: &str) -> &'a str {
    let found: Vec<&String> =
        refusal.errors.iter().filter(|error| error.contains(address)).collect();
    assert_eq!(found.len(), 1, "errors about {address} in:\n{}", refusal.text());
    found[0]
}

#[track_caller]
fn rule_about<'a>(refusal: &'a Outcome, address: &str) -> &'a str {
    error_about(refusal, address)
        .rsplit("\nRule: ")
        .next()
        .unwrap()
        .split(". Fingerprint")
        .next()
        .unwrap()
}

/// For `terraform_remote_state`, a data source that needs no provider. It has the output `names`.
fn other_state(names: &str) -> String {
    format!(
        r#"{{"version": 4, "terraform_version": "1.5.7", "serial": 1, "lineage": "x", "resources": [],
            "outputs": {{"names": {{"value": {names}, "type": ["list", "string"]}}}}}}"#
    )
}
