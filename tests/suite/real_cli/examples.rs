//! Every example passes as it is, and fails in the way that it is there to show.

use crate::support::{Outcome, Workspace};

/// Applies the example, then plans it with a bad value.
fn with_bad(workspace: Workspace, example: &str, variable: &str) -> Outcome {
    workspace.copy(&format!("examples/{example}")).init();
    let refusal = workspace.plan_with(&["-var", variable], &[]);
    workspace.plan().is_silent();
    workspace.apply_plan().is_silent();
    workspace.run(&["plan", "-detailed-exitcode"]).exits(0);
    refusal
}

#[test]
fn the_provider_block() {
    let workspace = Workspace::new();
    workspace
        .copy("examples/provider")
        .write("main.tf", r#"resource "guard_keys" "k" { sets = { a = [""] } }"#);
    workspace.init().plan().is_warned_by(&["invalid_key"]);
}

#[test]
fn guard_plan_sees_a_shift_that_comes_from_the_command_line() {
    let workspace = Workspace::new();
    workspace.copy("examples/resources/guard_plan").init().apply().is_silent();
    workspace.run(&["plan", "-detailed-exitcode"]).exits(0);
    let shifted = workspace.plan_with(&["-var", r#"owners=["alice","carol"]"#], &[]);
    shifted.is_refused_by(&["index_shift"]);
}

#[test]
fn the_keys_resource_blocks_before_anything_exists() {
    with_bad(Workspace::new(), "resources/guard_keys", r#"policies={alice="r",Bob="w"}"#)
        .is_refused_by(&["missing_key"])
        .says(r#"lacks "bob", which buckets has; its "Bob" differs only in case"#);
}

#[test]
fn a_check_block_only_warns() {
    let workspace = Workspace::new();
    workspace.copy("examples/data-sources/guard_keys").init().apply().is_silent();
    workspace.plan_with(&["-var", r#"flow_logs=["app"]"#], &[]).passes().says(r#"lacks "db""#);
}

#[test]
fn a_variable_validation() {
    with_bad(Workspace::new().since(8), "functions/keys_match", "replicas={dev=1}")
        .fails()
        .says("Give replicas");
}

#[test]
fn a_precondition() {
    with_bad(Workspace::new().since(8), "functions/keys_diff", "quotas={alice=1}")
        .fails()
        .says("No quota for bob.");
}

#[test]
fn strict_set_in_for_each() {
    with_bad(Workspace::new().since(8), "functions/strict_set", r#"users=["a","b","a"]"#)
        .fails()
        .says(r#""a" is a duplicate, at positions 0 and 2"#);
}

#[test]
fn key_by_in_for_each() {
    with_bad(Workspace::new().since(8), "functions/key_by", r#"disks=[{name=" ",size=1}]"#)
        .fails()
        .says("is empty");
}

#[test]
fn a_module_guards_its_own_inputs() {
    with_bad(Workspace::new(), "guarded-module", "retention_days={biling=1}")
        .is_refused_by(&["missing_key"])
        .says(r#"its "billing" is one typo away"#);
}

#[test]
fn the_module_passes_its_test_file() {
    let workspace = Workspace::new().since(6);
    workspace.copy("examples/guarded-module/team_buckets").init();
    assert_eq!(workspace.run(&["test", "-no-color"]).exits(0).says("4 passed").stderr, "");
}
