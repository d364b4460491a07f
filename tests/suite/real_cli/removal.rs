//! The guard itself goes.

use super::fleet::{FLEET, moved};
use crate::support::{REQUIRED_PROVIDERS, Workspace};

const TEARDOWN: &[(&str, &str)] = &[("GUARD_ALLOW_TEARDOWN", "1")];

#[test]
fn removing_the_block_is_refused_until_the_provider_approves() {
    let workspace = FLEET.applied();
    workspace
        .write("main.tf", "")
        .write("versions.tf", "")
        .plan()
        .is_refused_by(&["guard_removed"]);
    let approval = workspace.write("versions.tf", REQUIRED_PROVIDERS).plan().paste("allow_destroy");
    workspace.write("main.tf", format!("provider \"guard\" {{\n{approval}}}")).plan().is_silent();
    workspace.apply_plan();
}

#[test]
fn removing_or_renaming_its_module_is_refused_until_it_is_moved() {
    let workspace = Workspace::new();
    workspace.write("m/main.tf", FLEET.hcl() + REQUIRED_PROVIDERS);
    let workspace = workspace.start(r#"module "m" { source = "./m" }"#);
    workspace.write("main.tf", "").plan().is_refused_by(&["guard_removed"]);
    workspace
        .write("main.tf", r#"module "n" { source = "./m" }"#)
        .init()
        .plan()
        .is_refused_by(&["guard_removed"]);
    workspace.write("moved.tf", moved("module.m", "module.n")).plan().is_silent().changes(&[]);
    workspace.apply_plan();
}

#[test]
fn a_removed_block_stops_guarding_and_destroys_nothing() {
    let workspace = Workspace::new().since(10).start(FLEET.hcl());
    let removed = "removed {\nfrom = guard_instances.g\nlifecycle { destroy = false }\n}";
    workspace.write("main.tf", FLEET.resource() + removed).plan().changes(&[]);
    workspace.apply_plan();
}

#[test]
fn destroy_needs_the_variable_at_plan_only() {
    let workspace = FLEET.applied();
    workspace.plan_with(&["-destroy"], &[]).is_refused_by(&["guard_removed"]);
    workspace
        .plan_with(&["-destroy", "-target=terraform_data.b[0]"], &[])
        .is_refused_by(&["guard_removed"]);
    workspace.plan_with(&["-destroy"], &[("GUARD_ALLOW_TEARDOWN", "0")]).fails();
    workspace.plan_with(&["-destroy"], TEARDOWN).is_silent();
    workspace.apply_plan();
    assert!(!workspace.state().contains("alice"));
}

#[test]
fn the_variable_approves_nothing_else_and_says_how_to_go_on() {
    let workspace = FLEET.applied();
    FLEET.of(r#"["carol"]"#).written_to(&workspace);
    workspace.plan_with(&[], TEARDOWN).is_refused_by(&["index_shift"]);
    workspace.plan_with(&["-destroy"], TEARDOWN).fails().says("-refresh=false");
    workspace.plan_with(&["-destroy", "-refresh=false"], TEARDOWN).passes();
    workspace.apply_plan();
}

#[test]
fn a_loose_mode_in_state_or_in_the_provider_lets_it_go() {
    let workspace = FLEET.with(r#"mode = "warn""#).applied();
    workspace.write("main.tf", "").plan().is_warned_by(&["guard_removed"]);
    FLEET.written_to(&workspace).apply();
    workspace.write("main.tf", r#"provider "guard" { mode = "silent" }"#).plan().is_silent();
    workspace.apply_plan();
}

#[test]
fn a_test_file_cleans_up_in_silent_mode() {
    let workspace = Workspace::new().since(6);
    workspace
        .write("main.tf", FLEET.hcl())
        .write("a.tftest.hcl", "provider \"guard\" { mode = \"silent\" }\nrun \"a\" {}");
    let ran = workspace.init().run(&["test", "-no-color"]).exits(0).says("1 passed");
    assert_eq!(ran.stderr, "");
}
