//! No secret reaches the snapshot, the state of the pair, or a message.

use super::{HOLDS_DATA, approve, guarded, stored_pair};

const ROOT: &str = r#"
    variable "token" {
      sensitive = true
      default   = "HUSH-default"
    }
    variable "tokens" {
      sensitive = true
      default   = ["HUSH-1", "HUSH-2", "HUSH-3"]
    }
    locals {
      people = ["alice", "bob", "carol"]
      hidden = sensitive("HUSH-local")
    }
    resource "terraform_data" "from_root" {
      count = length(local.people)
      input = { name = "${local.people[count.index]}-${var.token}", id = var.tokens[count.index] }
    }
    resource "terraform_data" "from_function" {
      count = length(local.people)
      input = {
        name = upper("${local.people[count.index]}-${local.hidden}")
        tags = sensitive({ "HUSH-key" = "HUSH-value" })
      }
    }
    resource "terraform_data" "literal" {
      count = length(local.people)
      input = { name = local.people[count.index], password = "HUSH-${local.people[count.index]}" }
    }
    resource "terraform_data" "nameless" {
      count = length(local.people)
      input = { password = "HUSH-only-${local.people[count.index]}" }
    }
    resource "terraform_data" "linked" {
      count = length(local.people)
      input = { url = "postgres://${local.people[count.index]}:HUSH@db" }
    }
    resource "terraform_data" "template" {
      count = length(local.people)
      input = { name = "${terraform_data.literal[count.index].id}-${local.hidden}" }
    }
    resource "terraform_data" "from_output" { input = { name = module.child.secret } }
    module "child" {
      source = "./child"
      names  = [for person in local.people : "HUSH-${person}-child"]
    }
    output "password" { value = "HUSH-output" }
"#;

const CHILD: &str = r#"
    variable "names" { sensitive = true }
    resource "terraform_data" "b" {
      count            = nonsensitive(length(var.names))
      triggers_replace = { name = var.names[count.index] }
    }
    output "secret" {
      value     = "HUSH-from-child"
      sensitive = true
    }
"#;

#[test]
fn a_sensitive_variable_in_values_stays_out_of_the_snapshot() {
    let workspace = guarded(&["var.token", "var.tokens"], "");
    workspace.write("child/main.tf", CHILD);
    let workspace = workspace.start(ROOT);
    let snapshot = super::stored_snapshot(&workspace.state()).to_string();
    assert!(snapshot.contains("alice") && !snapshot.to_uppercase().contains("HUSH"), "{snapshot}");
}

#[test]
fn secrets_stay_out() {
    let workspace = guarded(&[], HOLDS_DATA);
    workspace.write("child/main.tf", CHILD).write("terraform.tfvars", "token = \"HUSH-tfvars\"");
    let workspace = workspace.start(ROOT);
    // It cannot compare what it does not keep, and says so.
    let unverified =
        stored_pair(&workspace.state())[0]["instances"][0]["attributes"]["unverified"].to_string();
    for block in ["from_root", "from_function", "module.child.terraform_data.b"] {
        assert!(unverified.contains(block), "{unverified}");
    }
    let is_clean = |text: String| {
        assert!(text.contains("alice") && !text.to_uppercase().contains("HUSH"), "{text}");
    };
    is_clean(serde_json::to_string_pretty(&stored_pair(&workspace.state())).unwrap());

    workspace.edit("main.tf", "\"alice\", ", "").edit("main.tf", "\"from_output\"", "\"renamed\"");
    let refusal = workspace.plan().fails().says("terraform_data.literal").says("from_output");
    is_clean(refusal.text());

    approve(&workspace, &refusal).plan().passes();
    workspace.apply_plan();
    let pair = serde_json::to_string_pretty(&stored_pair(&workspace.state())).unwrap();
    assert!(pair.contains("carol") && !pair.to_uppercase().contains("HUSH"), "{pair}");
}
