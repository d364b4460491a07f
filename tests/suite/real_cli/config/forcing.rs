//! The replacements that the code shows, held against what the real providers plan.

use crate::support::{Workspace, read};

#[test]
fn an_object_that_no_output_reveals_is_refused_exactly_when_it_is_replaced() {
    let workspace = Workspace::with_providers(&["random=3.9.0", "local=2.9.0"]);
    workspace.write(
        "main.tf",
        r#"variable "size" { default = 4 }
           resource "random_id" "suffix" { byte_length = var.size }
           resource "random_pet" "db" { prefix = "orders-${random_id.suffix.hex}" }
           resource "local_sensitive_file" "key" {
             filename = "key"
             content  = "hunter2"
           }"#,
    );
    workspace.guard(&["protect", "--write", "--root", "--protect", "random_pet"]).exits(0);
    let guards = read(workspace.path("guards.tf"));
    workspace
        .write("guards.tf", guards.split("resource \"guard_watch\"").next().unwrap())
        .init()
        .apply()
        .is_silent();
    let stored = super::stored_snapshot(&workspace.state());

    let refusal = workspace.plan_with(&["-var=size=8"], &[]).is_refused_by(&["stateful_destroy"]);
    insta::assert_snapshot!(crate::support::undated(&refusal.text()));
    workspace
        .edit("main.tf", "{ prefix", "{\nlength = 2\nprefix")
        .edit("main.tf", "}\" }", "}\"\n}")
        .plan()
        .is_silent()
        .changes(&[]);
    workspace
        .edit("main.tf", "length = 2", "length = 3")
        .plan()
        .is_refused_by(&["stateful_destroy"])
        .says("length changes from 2 to 3");

    // Not even a digest of a sensitive argument is stored.
    workspace.edit("main.tf", "\nlength = 3", "").edit("main.tf", "hunter2", "swordfish").apply();
    assert_eq!(super::stored_snapshot(&workspace.state()), stored);
}

#[test]
fn a_snapshot_of_the_last_release_gains_its_pins_in_one_quiet_apply() {
    let workspace = Workspace::new();
    workspace.copy("tests/fixtures/state/config-v0");
    workspace.write("terraform.tfstate", read(workspace.path("state.json"))).init();
    assert!(!workspace.state().contains("\"tables\""));
    workspace.apply().is_silent().changes(&[]);
    assert!(workspace.state().contains("\"tables\""));
    workspace.edit(
        "main.tf",
        "\"terraform_data\" \"network\" {",
        "\"terraform_data\" \"network\" {\ntriggers_replace = 1",
    );
    workspace.plan().is_refused_by(&["stateful_destroy"]).says("triggers_replace changes");
}
