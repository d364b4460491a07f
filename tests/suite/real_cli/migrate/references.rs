//! The places that name an instance, other than arguments and outputs.

use super::holds;
use crate::support::{Workspace, read};

const ROOT: &str = r#"
variable "names" { default = ["zoe", "al"] }
resource "terraform_data" "user" {
  count            = length(var.names)
  triggers_replace = var.names[count.index]
  lifecycle {
    precondition {
      condition     = var.names[count.index] != ""
      error_message = "Entry ${count.index} is empty."
    }
  }
}
resource "terraform_data" "key" {
  count      = length(var.names)
  depends_on = [terraform_data.user[0]]
  input      = terraform_data.user[count.index].id
  connection { host = terraform_data.user[count.index].id }
  provisioner "local-exec" {
    command = "echo ${count.index} ${terraform_data.user[count.index].triggers_replace} > ${var.names[count.index]}.txt"
  }
  lifecycle {
    replace_triggered_by = [terraform_data.user[count.index].id]
    postcondition {
      condition     = self.input == terraform_data.user[count.index].id
      error_message = "Crossed."
    }
  }
}
data "terraform_remote_state" "each" {
  count    = length(var.names)
  backend  = "local"
  config   = { path = "other.json" }
  defaults = { name = terraform_data.user[count.index].triggers_replace }
}
check "order" {
  data "terraform_remote_state" "scoped" {
    backend  = "local"
    config   = { path = "other.json" }
    defaults = { name = terraform_data.user[1].triggers_replace }
  }
  assert {
    condition     = data.terraform_remote_state.scoped.outputs.name == "al" && terraform_data.user[0].triggers_replace == "zoe"
    error_message = "Crossed."
  }
}
module "team" {
  source = "./team"
  count  = length(var.names)
  name   = var.names[count.index]
}
moved {
  from = terraform_data.person
  to   = terraform_data.user
}
moved {
  from = terraform_data.only_key
  to   = terraform_data.key[0]
}
moved {
  from = terraform_data.desk
  to   = module.team[0].terraform_data.desk
}
output "read" { value = data.terraform_remote_state.each[*].outputs.name }
"#;

const TEAM: &str = r#"
variable "name" {}
resource "terraform_data" "desk" {}
variable "seats" { default = ["window", "aisle"] }
resource "terraform_data" "seat" {
  count            = length(var.seats)
  triggers_replace = "${var.name}-${var.seats[count.index]}"
}
moved {
  from = terraform_data.chair
  to   = terraform_data.seat
}
"#;

#[test]
fn meta_arguments_checks_and_earlier_moves_follow() {
    let workspace = Workspace::empty();
    let other = r#"{"version": 4, "terraform_version": "1.0.0", "serial": 1, "lineage": "x", "outputs": {}, "resources": []}"#;
    workspace.write("other.json", other).write("team/main.tf", TEAM);
    // The state is two renames behind, so the old blocks and the new ones must chain.
    let before =
        |code: &str, new: &str, old: &str| code.split("moved {").next().unwrap().replace(new, old);
    workspace.write("team/main.tf", before(TEAM, "\"seat\"", "\"chair\""));
    let outputs = ROOT.lines().last().unwrap();
    let workspace = workspace.start(before(ROOT, "user", "person") + outputs);
    holds(workspace.write("main.tf", ROOT).write("team/main.tf", TEAM));

    for file in ["terraform.tfstate", "al.txt"] {
        std::fs::remove_file(workspace.path(file)).unwrap();
    }
    workspace.apply().is_silent();
    assert_eq!(read(workspace.path("al.txt")).trim(), "1 al");
}

#[test]
fn imports_name_the_same_instances() {
    let workspace = Workspace::empty().since(7);
    let block = |label: &str| {
        format!(
            "resource \"terraform_data\" \"{label}\" {{\n  count = length(var.names)\n  triggers_replace = var.names[count.index]\n}}\n"
        )
    };
    let code = format!(
        "variable \"names\" {{ default = [\"zoe\", \"al\"] }}\n{}{}",
        block("one"),
        block("all")
    );
    let imports = ["", "module.inner."].map(|module| {
        format!(
            "import {{\n  to = {module}terraform_data.one[1]\n  id = \"{module}one-al\"\n}}
            import {{\n  for_each = var.names\n  to = {module}terraform_data.all[each.key]\n  id = \"{module}all-${{each.value}}\"\n}}\n"
        )
    });
    workspace.write("inner/main.tf", &code).write("imports.tf", imports.concat());
    workspace.write("main.tf", code + "module \"inner\" { source = \"./inner\" }\n").init();
    workspace.guard(&["migrate", "--root", "--write"]).exits(0);
    workspace.plan().passes();
    let plan = workspace.run(&["show", "-json", "tfplan"]).exits(0).json();
    let mut imported = 0;
    for change in plan["resource_changes"].as_array().unwrap() {
        let Some(id) = change["change"]["importing"]["id"].as_str() else { continue };
        assert!(id.ends_with(&format!("-{}", change["index"].as_str().unwrap())), "{change}");
        imported += 1;
    }
    assert_eq!(imported, 6);
}
