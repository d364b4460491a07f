//! A module's own guards, as its caller meets them.

use serde_json::json;

use super::{BLOCK, UNJUDGED};
use crate::support::{REQUIRED_PROVIDERS, Workspace};

const MODULE: &str = r#"
variable "teams" {}
resource "terraform_data" "b" {
  for_each         = { for team in var.teams : team.key => team.name }
  triggers_replace = each.value
}
resource "guard_instances" "b" {
  address = "terraform_data.b"
  ids     = { for k, b in terraform_data.b : k => b.id }
  names   = { for k, b in terraform_data.b : k => b.triggers_replace }
  # more
}
"#;
const BOB: &str = r#"{ key = "b", name = "acme-bob" }"#;

fn caller(more: &str, bob: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("m/main.tf", [REQUIRED_PROVIDERS, MODULE].concat()).write("more.tf", more);
    workspace.start(format!(
        "module \"m\" {{\nsource = \"./m\"\nteams = [{{ key = \"a\", name = \"acme-al\" }}, {bob}]\n}}\n"
    ))
}

#[test]
fn one_approval_passes_a_loss_and_its_saved_plan() {
    let workspace = caller(BLOCK, BOB);
    let refusal = workspace.edit("main.tf", BOB, "").plan().is_refused_by(&["stateful_destroy"]);
    workspace
        .plan_with(&["-target=module.m.terraform_data.b"], &[])
        .is_refused_by(&["stateful_destroy"]);
    workspace.approve_all("", &refusal).plan_with(&[], &[UNJUDGED]).is_refused_by(&["destroy"]);
    workspace.guard(&["run", "--", workspace.cli(), "plan"]).exits(0);
    workspace.plan().is_silent();
    workspace.apply_plan().passes();

    let refusal = workspace.write(".guard.toml", "").write("main.tf", "").plan().fails();
    assert!(!refusal.text().contains("guard_removed"), "{}", refusal.text());
    workspace.approve_all("", &refusal).apply().passes();
}

#[test]
fn the_guard_keeps_its_own_settings_and_a_weak_look_ahead_gets_no_verdict() {
    let workspace = caller(BLOCK, BOB);
    workspace
        .edit("main.tf", BOB, "")
        .edit("m/main.tf", "# more", "max_destroy = 1")
        .plan()
        .is_silent();
    workspace
        .edit("m/main.tf", "max_destroy = 1", "mode = \"warn\"")
        .plan()
        .is_warned_by(&["destroy"]);
    workspace.edit("m/main.tf", "mode = \"warn\"", "").edit("more.tf", "{}", "{ mode = \"warn\" }");
    workspace.plan().is_refused_by(&["destroy"]);
}

#[test]
fn a_relabelling_that_only_the_guard_can_name_is_refused() {
    let workspace = Workspace::new().start(format!(
        r#"{BLOCK}
        locals {{ names = ["x", "y"] }}
        resource "terraform_data" "b" {{
          count = 2
          input = length(local.names[count.index]) + count.index + index(local.names, "x") * 5
        }}
        resource "guard_instances" "b" {{
          address = "terraform_data.b"
          ids     = terraform_data.b[*].id
          names   = local.names
        }}
        "#
    ));
    workspace
        .edit("main.tf", r#"["x", "y"]"#, r#"["y", "x"]"#)
        .plan()
        .is_refused_by(&["index_shift"])
        .says("A guard_instances shows");
}

#[test]
fn the_caller_gets_a_line_for_the_provider_block_and_hears_that_an_address_is_none() {
    let workspace =
        caller(r#"provider "guard" { allow_destroy = ["module.m.terraform_data.b"] }"#, BOB);
    let refusal = workspace.edit("main.tf", BOB, "").plan().is_refused_by(&["destroy"]);
    let line = refusal
        .says("an address approves nothing")
        .says("of the root module")
        .paste("allow_destroy");
    workspace.write("more.tf", format!("provider \"guard\" {{\n{line}\n}}\n")).plan().is_silent();
}

#[test]
fn sensitive_names_and_keys_are_withheld() {
    let secret = "variable \"secret\" {\ndefault = \"hunter2\"\nsensitive = true\n}\n";
    let bob = r#"{ key = "b", name = var.secret }"#;
    let workspace = caller(secret, bob);
    let keys = "resource \"guard_keys\" \"k\" {\nsets = { a = [var.secret], b = [] }\nmode = \"warn\"\n}\n";
    workspace.write("keys.tf", keys);
    let shown =
        workspace.run(&["plan", "-no-color"]).exits(0).says("missing_key").says("(sensitive)");
    assert!(!shown.stdout.contains("hunter2"), "{}", shown.stdout);

    workspace.write("keys.tf", "").edit("main.tf", bob, "");
    let lost = workspace.plan().is_refused_by(&["destroy"]);
    let removed = workspace.write("main.tf", "").plan().is_refused_by(&["guard_removed"]);
    assert!(![lost.text(), removed.text()].concat().contains("hunter2"));
    let approval = format!("provider \"guard\" {{\n{}\n}}\n", removed.paste("approve = "));
    workspace.write("keys.tf", approval).plan().passes();
}

#[test]
fn check_reports_a_marked_object_that_was_deleted_outside_terraform() {
    let (address, gone) = ("module.m.acme_thing.a", json!({ "id": "i-1" }));
    let guard = json!({ "address": "acme_thing.a", "ids": "i-1" });
    let plan = json!({
        "format_version": "1.2",
        "resource_drift": [{ "address": address, "change": { "actions": ["delete"], "before": gone } }],
        "resource_changes": [
            { "address": address, "change": { "actions": ["create"], "after": {} } },
            { "address": "module.m.guard_instances.a", "change": {
                "actions": ["update"], "before": guard, "after": { "address": "acme_thing.a" } } },
        ],
    });
    let workspace = Workspace::empty();
    workspace.write("plan.json", plan.to_string());
    workspace.guard(&["check", "plan.json"]).exits(1).says("vanished_object");
}
