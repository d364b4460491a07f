//! `protect --all` and `migrate --all`, applied and planned again.

use crate::support::{Workspace, read};

const MODULE: &str = r#"
variable "names" { type = list(string) }
resource "terraform_data" "b" {
  count = length(var.names)
  input = { name = var.names[count.index] }
}
"#;

fn two_roots() -> Workspace {
    let workspace = Workspace::new();
    std::fs::remove_file(workspace.path("versions.tf")).unwrap();
    for (root, names) in [("one", r#"["ann", "bob"]"#), ("two", r#"["cy", "ann"]"#)] {
        let code = format!(
            "terraform {{\nbackend \"local\" {{}}\n}}\nvariable \"names\" {{ default = {names} }}\nmodule \"m\" {{\nsource = \"../shared\"\nnames = var.names\n}}\n"
        );
        workspace.write(&format!("{root}/main.tf"), code);
    }
    workspace.write("shared/main.tf", MODULE).commit("");
    workspace
}

#[test]
fn a_module_stays_as_it_is_if_any_caller_could_not_follow() {
    for (file, content, why) in [
        ("one/test.tfvars", r#"names = ["bob"]"#, "other objects at the same index"),
        ("unit/terragrunt.hcl", r#"terraform { source = "../shared" }"#, "unit calls it too"),
        ("two/terraform.tfvars", r#"names = ["ann", "ann"]"#, "no one rewrite fits"),
    ] {
        let workspace = two_roots();
        workspace.write("one/prod.tfvars", "").write(file, content).commit("");
        let said = workspace.guard(&["migrate", "--all", "--write"]).exits(1).stderr;
        assert!(said.split_whitespace().collect::<Vec<_>>().join(" ").contains(why), "{said}");
        assert_eq!(workspace.shell("git status --short").stdout, "");
    }
}

mod tools {
    use super::*;

    #[test]
    fn a_shared_module_is_rewritten_once_and_each_caller_plans_only_moves() {
        let workspace = two_roots();
        workspace.guard(&["protect", "--all", "--check"]).exits(1);
        workspace.guard(&["protect", "--all", "--write", "--protect", "terraform_data"]).exits(0);
        workspace.shell("for root in one two; do terraform -chdir=$root init && terraform -chdir=$root apply -auto-approve; done").exits(0);
        workspace.guard(&["migrate", "--all", "--write"]).exits(0);
        assert!(read(workspace.path("shared/main.tf")).contains("for_each"));
        workspace.guard(&["protect", "--all", "--check"]).exits(0);
        for root in ["one", "two"] {
            workspace
                .run(&[&format!("-chdir={root}"), "plan", "-no-color"])
                .exits(0)
                .says("has moved to")
                .says("0 to add")
                .says("0 to destroy");
        }
    }
}

#[test]
fn a_root_that_another_calls_stays_as_it_is() {
    let workspace = two_roots();
    workspace.write("shared/backend.tf", "terraform {\nbackend \"local\" {}\n}");
    workspace.write("shared/terraform.tfvars", "names = [\"dan\"]").commit("");
    workspace.guard(&["migrate", "--all", "--write"]).exits(1);
    assert_eq!(workspace.shell("git status --short").stdout, "");
}

#[test]
fn protect_adds_a_missing_provider_and_stays_in_the_repository() {
    let workspace = Workspace::empty();
    let stale = "resource \"guard_instances\" \"g\" {\naddress = \"terraform_data.gone\"\nids = terraform_data.gone.id\n}\n";
    let code = r#"
        provider "aws" {}
        module "m" { source = "../outside" }
        data "aws_subnets" "all" {}
        resource "guard_plan" "this" {}
        resource "terraform_data" "a" { for_each = true ? [] : toset(data.aws_subnets.all.ids) }
    "#;
    workspace.write("outside/main.tf", stale).write("own/main.tf", code).commit("own");
    let said = workspace.guard(&["protect", "own", "--write"]).exits(0).stdout;
    assert!(said.contains("outside") && !said.contains("error"), "{said}");
    assert_eq!(read(workspace.path("outside/main.tf")), stale);
    assert!(read(workspace.path("own/guards.tf")).contains("required_providers"));
}
