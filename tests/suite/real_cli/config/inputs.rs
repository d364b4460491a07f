//! The pair is wired wrongly, or the code cannot be read.

use super::super::fleet::{FLEET, THREE};
use super::{guarded, write_pair};
use crate::support::{REQUIRED_PROVIDERS, Workspace, read};

#[test]
fn a_deciding_variable_must_be_in_values() {
    let variables = format!(
        "variable \"names\" {{ default = {THREE} }}\nvariable \"size\" {{ default = 1 }}\n\
         resource \"terraform_data\" \"sized\" {{ input = {{ size = var.size }} }}\n"
    );
    let workspace = guarded(&[], "");
    workspace.write("main.tf", variables + &FLEET.of("var.names").resource());
    let refusal = workspace.init().plan().is_refused_by(&["unverifiable"]);
    insta::assert_snapshot!("missing_variable", refusal.text());

    let line = refusal.paste("\"var.names\"");
    workspace.edit("guard.tf", "values = {\n", &format!("values = {{\n{line}")).apply().is_silent();
    workspace.plan_with(&[], &[("TF_VAR_size", "2")]).is_silent();
    workspace.write("terraform.tfvars", r#"names = ["alice", "carol"]"#);
    workspace.plan().is_refused_by(&["index_shift"]);
}

#[test]
fn values_that_rest_on_a_resource_are_refused_from_the_first_plan_on() {
    let code = r#"
        resource "terraform_data" "seed" { input = "other.json" }
        locals { indirect = terraform_data.seed.input }
        data "terraform_remote_state" "other" {
          backend = "local"
          config  = { path = local.indirect }
        }
        module "m" { source = "./m" }
    "#;
    let workspace = Workspace::new();
    workspace.write("other.json", super::other_state(THREE)).write(
        "m/main.tf",
        FLEET.resource() + "output \"first\" { value = terraform_data.b[0].input }",
    );
    // Once applied, these values are known, and only a later edit would defer the read.
    let workspace = workspace.start(code);
    for reference in [
        "terraform_data.seed.input",
        "local.indirect",
        "data.terraform_remote_state.other.outputs.names",
        "module.m.first",
    ] {
        let refusal = write_pair(&workspace, &[reference], "").plan().fails().says(reference);
        if reference.starts_with("data.") {
            insta::assert_snapshot!("value_from_a_resource", refusal.text());
        }
    }
}

#[test]
fn an_unknown_snapshot_cannot_be_approved() {
    let workspace = guarded(&[], "").start(FLEET.resource());
    workspace.edit(
        "guard.tf",
        "root   = path.root",
        "root = path.root\ndepends_on = [terraform_data.b]",
    );
    let refusal =
        workspace.edit("main.tf", "\"bob\", ", "").plan().is_refused_by(&["unverifiable"]);
    assert!(!refusal.text().contains("approve = "));
    insta::assert_snapshot!("unknown_snapshot", refusal.text());
}

#[test]
fn in_a_called_module_it_judges_nothing_and_warns() {
    let workspace = guarded(&[], "");
    let module = read(workspace.path("guard.tf")) + REQUIRED_PROVIDERS + &FLEET.resource();
    workspace.write("m/main.tf", module).write("guard.tf", "");
    let workspace = workspace.start(r#"module "m" { source = "./m" }"#);
    let plan = workspace.edit("m/main.tf", "\"bob\", ", "").plan().passes();
    assert_eq!(plan.warnings.len(), 1, "{}", plan.text());
    insta::assert_snapshot!("not_the_root", plan.text());
    workspace.write("main.tf", "").plan().is_silent();
}

#[test]
fn a_module_that_cannot_be_read_is_an_error_that_leaves_the_memory_alone() {
    let workspace = guarded(&[], "");
    workspace.write("m/main.tf", FLEET.resource());
    let workspace = workspace.start(r#"module "m" { source = "./m" }"#);
    let memory = super::stored_snapshot(&workspace.state());

    // The CLI reads this, but it is nested deeper than guard's limit.
    let deep = format!("locals {{ deep = {}1{} }}", "[".repeat(600), "]".repeat(600));
    workspace.write("m/deep.tf", deep).edit("m/main.tf", "\"bob\", ", "");
    let refusal = workspace.plan().fails().says("deep.tf");
    insta::assert_snapshot!("unreadable_module", refusal.text());
    workspace.run(&["apply", "-auto-approve"]).exits(1);
    assert_eq!(super::stored_snapshot(&workspace.state()), memory);
    workspace.write("m/deep.tf", "").plan().is_refused_by(&["index_shift"]);
}
