//! What must pass, and how little guard adds to a plan.

use super::{protect, protected};

const ESTATE: &str = r#"
variable "names" { default = ["a", "b"] }
variable "note" { default = "" }
variable "on" { default = false }
module "each" {
  source   = "git::file://THEIRS"
  for_each = toset(var.names)
  name     = each.key
  note     = var.note
}
module "later" {
  source = "git::file://THEIRS"
  name   = "later"
  create = var.on
}
module "ours" {
  source = "./ours"
  count  = var.on ? 1 : 0
}
resource "terraform_data" "db" { input = { name = "main" } }
"#;

#[test]
fn harmless_changes_pass_in_silence_and_apply() {
    let workspace = protected(ESTATE);
    let applies = || {
        workspace.plan().is_silent();
        workspace.apply_plan().is_silent();
    };
    workspace.write("terraform.tfvars", "note = \"new\"\nnames = [\"a\", \"b\", \"c\"]\non = true");
    applies();
    workspace.edit("main.tf", "\"terraform_data\" \"db\"", "\"terraform_data\" \"db_main\"").edit(
        "main.tf",
        "\"later\" {",
        "\"now\" {",
    );
    workspace.write(
        "more.tf",
        r#"moved {
             from = terraform_data.db
             to   = terraform_data.db_main
           }
           moved {
             from = module.later
             to   = module.now
           }
           import {
             to = terraform_data.db_found
             id = "found"
           }
           resource "terraform_data" "db_found" {}"#,
    );
    workspace.run(&["get"]).exits(0);
    workspace.guard(&["protect", "--check"]).exits(1).says("Would update guards.tf");
    assert!(protect(&workspace).contains("import blocks of these:\n  terraform_data.db_found"));
    let plan = workspace.run(&["plan", "-no-color"]).exits(0).stdout;
    assert!(plan.len() < 3000, "{plan}");
    let replaced = workspace.plan_with(&["-replace=module.now.terraform_data.db[0]"], &[]);
    replaced.is_refused_by(&["stateful_destroy"]);
    applies();
    workspace.run(&["plan", "-detailed-exitcode"]).exits(0);
}

#[test]
fn the_retry_of_a_failed_apply_passes() {
    let workspace = protected("resource \"terraform_data\" \"db\" { count = 1 }");
    workspace.edit(
        "main.tf",
        "count = 1",
        "\ncount = 2\nprovisioner \"local-exec\" { command = \"test -f ready\" }\n",
    );
    protect(&workspace);
    workspace.run(&["apply", "-auto-approve"]).exits(1);
    workspace.write("ready", "").apply().is_silent();
}

#[test]
fn an_edit_that_many_instances_share_adds_few_lines() {
    let workspace =
        protected("resource \"terraform_data\" \"db\" {\ncount = 40\ninput = { size = 1 }\n}");
    let plan = workspace
        .edit("main.tf", "size = 1", "size = 2")
        .run(&["plan", "-no-color"])
        .exits(0)
        .stdout;
    let own: String = plan.split("  # ").filter(|change| change.starts_with("guard_")).collect();
    assert!((5..25).contains(&own.lines().count()), "{own}");
}

#[test]
fn after_state_mv_the_moved_block_settles_it() {
    let workspace =
        protected("resource \"terraform_data\" \"db\" { input = { name = \"orders\" } }");
    workspace.run(&["state", "mv", "terraform_data.db", "terraform_data.db_new"]).exits(0);
    protect(workspace.edit("main.tf", "\"db\"", "\"db_new\""));
    let refusal = workspace.plan().is_refused_by(&["unmoved_rename"]).says("state mv");
    workspace.write("moved.tf", refusal.paste("moved")).apply().is_silent().changes(&[]);

    // With a new name too, the code shows no rename.
    workspace.run(&["state", "mv", "terraform_data.db_new", "terraform_data.db_last"]).exits(0);
    protect(
        workspace
            .write("moved.tf", "")
            .write("main.tf", "resource \"terraform_data\" \"db_last\" {}"),
    );
    workspace.plan().fails().says("state mv");
}
