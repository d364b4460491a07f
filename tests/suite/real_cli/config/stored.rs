//! Snapshots that another release stored.

use serde_json::Value;

use super::stored_snapshot;
use crate::support::{Workspace, read};

fn frozen() -> Workspace {
    let workspace = Workspace::new();
    workspace.copy("tests/fixtures/state/config-v0-format-1.1");
    workspace.write("terraform.tfstate", read(workspace.path("state.json"))).init();
    workspace
}

/// Without the name of the CLI that wrote it.
fn comparable(mut snapshot: Value) -> Value {
    snapshot["format"] = snapshot["format"].as_str().unwrap().split(' ').next().unwrap().into();
    snapshot
}

#[test]
fn the_same_code_gives_the_stored_snapshot_which_still_protects() {
    let workspace = frozen();
    let stored = stored_snapshot(&workspace.state());
    workspace
        .plan_with(&[r#"-var=people=["alice", "carol"]"#], &[])
        .is_refused_by(&["index_shift"]);

    workspace.apply().is_silent().changes(&[]);
    assert_eq!(
        comparable(stored_snapshot(&workspace.state())),
        comparable(stored),
        "The same code now gives another snapshot, so an upgrade could refuse a plan. Undo that, or \
         raise FORMAT in src/change/snapshot/entries.rs and point this test at a new fixture beside this one."
    );
}

#[test]
fn a_newer_or_damaged_snapshot_is_refused_and_left_alone() {
    let workspace = frozen();
    let good = workspace.state();
    for (old, new, cause) in [
        ("\"1.1 terraform\"", "\"1.99 terraform\"", "newer release"),
        ("\"1.1 terraform\"", "\"99.0\"", "newer release"),
        ("\"block module.team\"", "\"block ?\"", "damaged"),
    ] {
        let state = good.replace(old, new);
        workspace.write("terraform.tfstate", &state).plan().fails().says(cause);
        assert_eq!(workspace.state(), state);
    }
    let state = good.replace("\"1.1 terraform\"", "\"99.0\"");
    workspace.write("terraform.tfstate", &state).run(&["apply", "-auto-approve"]).exits(1);
    assert_eq!(stored_snapshot(&workspace.state()), stored_snapshot(&state));
}

#[test]
fn the_plan_after_an_upgrade_only_warns() {
    let workspace = frozen();
    let older = workspace.state().replace("\"1.1 terraform\"", "\"1.0 terraform\"");
    workspace.write("terraform.tfstate", older).edit("main.tf", "\"bob\", ", "");
    workspace.plan().is_warned_by(&["index_shift"]).says("another release");
    workspace.apply_plan();
}

/// Format 1.0 took the fallback of this `try`, and so did not need the variable.
#[test]
fn a_value_that_only_the_new_release_needs_refuses_no_plan() {
    let workspace = Workspace::new().since(15);
    let pair = r#"
        data "guard_config" "all" {
          path = path.module
          root = path.root
        }
        resource "guard_config" "all" { snapshot = data.guard_config.all.snapshot }"#;
    let block = r#"
        variable "names" { default = [] }
        resource "terraform_data" "named" { for_each = toset([]) }"#;
    let workspace = workspace.start(format!("{pair}{block}"));
    workspace
        .edit("main.tf", "toset([])", "toset(var.names)")
        .plan()
        .is_refused_by(&["unverifiable"]);

    workspace.edit(
        "main.tf",
        "toset(var.names)",
        "try(convert(var.names, set(string)), toset([]))",
    );
    workspace.write(
        "terraform.tfstate",
        workspace.state().replace("\"1.1 terraform", "\"1.0 terraform"),
    );
    workspace.plan().is_warned_by(&["unverifiable"]).says("var.names");
    workspace.apply_plan();
    workspace.plan().is_warned_by(&["unverifiable"]).says("var.names");
}
