//! Changes whose harm shows only if the code is read exactly as Terraform reads it.

use crate::support::Workspace;

/// The rules that `diff` breaks, and the real plan.
fn judged(workspace: &Workspace) -> (Vec<String>, String) {
    let flags = ["diff", "--base=HEAD", "--root", "--protect=terraform_data", "--format=json"];
    let plan = workspace.run(&["plan", "-no-color"]).exits(0).stdout;
    (workspace.guard(&flags).exits(1).each("rule"), plan)
}

#[test]
fn a_type_on_an_output_shifts_those_who_count_it() {
    let main = r#"
        module "team" { source = "./team" }
        resource "terraform_data" "user" {
          count            = length(module.team.names)
          triggers_replace = tolist(module.team.names)[count.index]
        }"#;
    let workspace = Workspace::empty().since(15);
    workspace
        .write("main.tf", main)
        .write("team/main.tf", "output \"names\" {\nvalue = [\"cy\", \"ann\", \"bob\"]\n}");
    workspace.commit("").init().apply();
    let (rules, plan) =
        judged(workspace.edit("team/main.tf", "value", "type = set(string)\nvalue"));
    assert!(rules == ["index_shift"] && plan.contains("3 to destroy"), "{rules:?} {plan}");
}

/// OpenTofu refuses such a file.
#[test]
fn a_removed_block_in_an_override_file_keeps_nothing() {
    let workspace = Workspace::empty().since(15);
    workspace.write("main.tf", r#"resource "terraform_data" "kept" {}"#).commit("").init().apply();
    let removed = "removed {\n from = terraform_data.kept\n lifecycle { destroy = false }\n}";
    let (rules, plan) = judged(workspace.write("main.tf", "").write("override.tf", removed));
    assert!(rules == ["stateful_destroy"] && plan.contains("1 to destroy"), "{rules:?} {plan}");

    workspace
        .write("override.tf", "moved {\n from = terraform_data.kept\n to = terraform_data.new\n}");
    workspace.run(&["plan", "-no-color"]).exits(1).says("Cannot override");
    workspace.guard(&["diff", "--base=HEAD"]).exits(2).says("cannot hold a moved block");
}
