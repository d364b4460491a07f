//! One `protect --write` makes the guards right again.

use super::{guards, protect, protected};
use crate::support::Workspace;

#[test]
fn after_a_new_block_a_new_count_and_a_removal() {
    let workspace = protected("module \"ours\" { source = \"./ours\" }");
    workspace
        .write("new.tf", "resource \"terraform_data\" \"db\" {}")
        .plan()
        .is_warned_by(&["unwatched"]);
    workspace.guard(&["protect", "--check"]).exits(1);
    protect(&workspace);
    workspace.apply().is_silent();

    workspace.edit("new.tf", "{}", "{ count = 2 }").edit(
        "ours/main.tf",
        "{ triggers_replace = var.engine }",
        "{\ncount = 3\ntriggers_replace = var.engine\n}",
    );
    protect(&workspace);
    for object in ["terraform_data.db[0]", "module.ours.terraform_data.db[0]"] {
        workspace
            .plan_with(&[&format!("-replace={object}")], &[])
            .is_refused_by(&["stateful_destroy"]);
    }
    workspace.apply().is_silent();

    protect(workspace.write("main.tf", ""));
    assert!(!guards(&workspace).contains("module.ours"));
    workspace.plan().fails().says("module.ours");
    workspace
        .write(".guard.toml", "[[approval]]\naddress = 'module.ours'\nuntil = 2999-01-01")
        .apply()
        .is_silent();
}

#[test]
fn an_entry_that_no_longer_fits_the_keys_is_warned_of() {
    let moved = "moved {\nfrom = terraform_data.db[0]\nto = terraform_data.db[\"a\"]\n}";
    for (repeat, moves) in [("count = 2", ""), ("for_each = toset([\"a\"])", moved)] {
        let workspace = protected("resource \"terraform_data\" \"db\" { count = 1 }");
        workspace.edit("main.tf", "count = 1", repeat).write("moved.tf", moves);
        workspace.plan().is_warned_by(&["unwatched"]);
        protect(&workspace);
        workspace.plan().is_silent();
    }
}

#[test]
fn a_replacement_in_the_code_is_refused_while_the_entry_is_blind() {
    let workspace =
        protected("module \"m\" {\nsource = \"git::file://THEIRS\"\nname = \"orders\"\n}");
    let upgrade = |old: &str, new: &str| {
        workspace.edit("../theirs/main.tf", old, new).commit("../theirs");
        workspace.run(&["get", "-update"]).exits(0);
    };
    let is_refused = || {
        let plan = workspace.plan().fails().says("triggers_replace changes");
        assert_eq!(plan.errors.len(), 1);
    };
    upgrade("output \"id\"", "output \"db_id\"");
    upgrade("\"one\"", "\"two\"");
    is_refused();

    upgrade("\"two\"", "\"one\"");
    workspace.plan().is_warned_by(&["unwatched"]);
    workspace.apply();
    upgrade("\"one\"", "\"two\"");
    is_refused();
    protect(&workspace);
    is_refused();
}

#[test]
fn a_variable_that_turns_sensitive_leaves_values_unprinted() {
    let workspace = protected(
        r#"variable "label" {
             default = "hunter2"
           }
           resource "terraform_data" "db" { input = { name = var.label } }"#,
    );
    assert!(guards(&workspace).contains("var.label"));
    protect(workspace.edit("main.tf", "default =", "sensitive = true\ndefault ="));
    assert!(!guards(&workspace).contains("var.label"));
    let refusal = workspace
        .plan_with(&["-replace=terraform_data.db"], &[])
        .is_refused_by(&["stateful_destroy"]);
    assert!(!refusal.text().contains("hunter2"), "{}", refusal.text());
    let plan = workspace.run(&["plan", "-no-color"]).exits(0).stdout;
    assert!(
        plan.split("  # ")
            .all(|change| change.starts_with("terraform_data") || !change.contains("hunter2")),
        "{plan}"
    );
}

#[test]
fn a_guard_instances_follows_its_block_and_keeps_its_memory() {
    let workspace = Workspace::new();
    let write = || {
        workspace
            .guard(&["protect", "--write", "--no-config", "--protect", "terraform_data"])
            .exits(0);
        workspace.run(&["fmt", "-check", "-diff", "guards.tf"]).exits(0);
        assert_eq!(guards(&workspace).matches("guard_instances").count(), 1);
    };
    let block = "resource \"terraform_data\" \"db\" {\ninput = { name = \"orders\" }\n}\n";
    workspace.write("main.tf", block);
    write();
    workspace.init().apply();

    workspace.edit("main.tf", "\"db\" {", "\"db_new\" {\nfor_each = toset([\"a\"])");
    workspace.write(
        "moved.tf",
        "moved {\nfrom = terraform_data.db\nto = terraform_data.db_new[\"a\"]\n}",
    );
    write();
    workspace.plan_with(&[r#"-replace=terraform_data.db_new["a"]"#], &[]).fails().says("orders");
    workspace.apply().is_silent().changes(&[]);

    // Beside the guards that protect now writes, a replacement is still one error.
    assert!(protect(&workspace).contains("To retire one"));
    workspace.apply().is_silent();
    assert_eq!(
        workspace.plan_with(&[r#"-replace=terraform_data.db_new["a"]"#], &[]).errors.len(),
        1
    );

    protect(workspace.write("main.tf", "").write("moved.tf", ""));
    workspace.validate().passes();
    workspace.plan().fails().says("orders");
}

#[test]
fn migrate_keeps_the_guard_right() {
    let workspace = protected(
        r#"variable "names" { default = ["a", "b"] }
           resource "terraform_data" "db" {
             count = length(var.names)
             input = { name = var.names[count.index] }
           }"#,
    );
    workspace.guard(&["migrate", "--write"]).exits(0);
    workspace.guard(&["protect", "--check"]).exits(0);
    workspace
        .plan_with(&[r#"-replace=terraform_data.db["b"]"#], &[])
        .is_refused_by(&["stateful_destroy"]);
    workspace.apply().is_silent().changes(&[]);
}
