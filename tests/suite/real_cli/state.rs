//! State that an earlier release stored.

use super::fleet::FLEET;
use crate::support::{Workspace, read, repository};

/// Each folder holds a configuration and the state that one release wrote for it. Never
/// regenerate one: add another for a new schema version.
pub fn frozen(fixture: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.copy(&format!("tests/fixtures/state/{fixture}"));
    workspace.write("terraform.tfstate", read(workspace.path("state.json"))).init();
    workspace
}

#[test]
fn frozen_state_opens_whole() {
    let folders: Vec<_> = std::fs::read_dir(repository("tests/fixtures/state")).unwrap().collect();
    assert!(!folders.is_empty());
    for folder in folders {
        let workspace = frozen(folder.unwrap().file_name().to_str().unwrap());
        // Code with a retired guard cannot be planned, but its state can still be shown.
        if workspace.state().contains("guard_config") {
            workspace.run(&["show", "-json"]).exits(0).says("\"snapshot\":{");
        } else {
            workspace.run(&["plan", "-detailed-exitcode"]).exits(0);
        }
    }
}

#[test]
fn frozen_memory_still_protects() {
    frozen("instances-v0").edit("main.tf", "\"bob\", ", "").plan().is_refused_by(&["index_shift"]);
}

#[test]
fn newer_or_damaged_state_is_refused_and_left_alone() {
    let workspace = FLEET.applied();
    let good = workspace.state();
    for (old, new, cause) in [
        (r#""schema_version": 0"#, r#""schema_version": 99"#, "newer"),
        (r#""address": "terraform_data.b""#, r#""address": "?""#, "damaged"),
    ] {
        let mut state: serde_json::Value = serde_json::from_str(&good).unwrap();
        let guard = serde_json::to_string_pretty(&state["resources"][0]).unwrap();
        assert!(guard.contains("guard_instances") && guard.contains(old));
        state["resources"][0] = serde_json::from_str(&guard.replace(old, new)).unwrap();
        workspace.write("terraform.tfstate", state.to_string()).plan().fails().says(cause);
        assert_eq!(workspace.state(), state.to_string());
    }
}

#[test]
fn import_is_unsupported() {
    let workspace = Workspace::new();
    FLEET.of("[]").written_to(&workspace).init();
    workspace
        .run(&["import", "-no-color", "guard_instances.g", "x"])
        .exits(1)
        .says("cannot be imported");
}
