//! Snapshots that another release stored.

use serde_json::Value;

use super::stored_snapshot;
use crate::support::{Workspace, read};

fn frozen() -> Workspace {
    let workspace = Workspace::new();
    workspace.copy("tests/fixtures/state/config-v0");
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
         raise FORMAT in src/snapshot/entries.rs and point this test at a new fixture beside this one."
    );
}

#[test]
fn a_newer_or_damaged_snapshot_is_refused_and_left_alone() {
    let workspace = frozen();
    let good = workspace.state();
    for (old, new, cause) in [
        ("\"1.0 terraform\"", "\"1.99 terraform\"", "newer release"),
        ("\"1.0 terraform\"", "\"99.0\"", "newer release"),
        ("\"block module.team\"", "\"block ?\"", "damaged"),
    ] {
        let state = good.replace(old, new);
        workspace.write("terraform.tfstate", &state).plan().fails().says(cause);
        assert_eq!(workspace.state(), state);
    }
    let state = good.replace("\"1.0 terraform\"", "\"99.0\"");
    workspace.write("terraform.tfstate", &state).run(&["apply", "-auto-approve"]).exits(1);
    assert_eq!(stored_snapshot(&workspace.state()), stored_snapshot(&state));
}

#[test]
fn the_plan_after_an_upgrade_only_warns() {
    let workspace = frozen();
    let older = workspace.state().replace("\"1.0 terraform\"", "\"0.9 terraform\"");
    workspace.write("terraform.tfstate", older).edit("main.tf", "\"bob\", ", "");
    workspace.plan().is_warned_by(&["index_shift"]).says("another release");
    workspace.apply_plan();
}
