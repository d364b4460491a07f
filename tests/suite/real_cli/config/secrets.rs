//! No secret reaches the snapshot, the state of the pair, or a message.

use super::{HOLDS_DATA, approve, guarded, stored_pair, write_pair};
use crate::support::{Workspace, read};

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

const TOKENS: &str = r#"
    locals { tokens = yamldecode(file("tokens.yaml")) }
    resource "local_sensitive_file" "token" {
      count    = length(local.tokens)
      filename = "out/${local.tokens[count.index].user}"
      content  = local.tokens[count.index].token
    }
    resource "terraform_data" "reload" {
      count            = length(local.tokens)
      triggers_replace = local_sensitive_file.token[count.index].content
    }
    resource "terraform_data" "made_from" {
      count = length(local.tokens)
      input = "${local_sensitive_file.token[count.index].id}-${local_sensitive_file.token[count.index].content}"
    }
"#;

#[test]
fn what_passes_through_a_sensitive_attribute_is_shown_nowhere() {
    let workspace = Workspace::with_providers(&["local=2.9.0"]);
    write_pair(&workspace, &[], HOLDS_DATA);
    workspace.write("tokens.yaml", "- {user: ann, token: HUSH-1}\n- {user: bob, token: HUSH-2}");
    let workspace = workspace.start(TOKENS);
    workspace.commit("").edit("main.tf", "\"reload\"", "\"again\"").edit(
        "main.tf",
        "\"made_from\"",
        "\"from\"",
    );
    let stored = serde_json::to_string(&stored_pair(&workspace.state())).unwrap();
    let refusal = workspace.plan().fails().says("terraform_data.reload").text();
    let diff = workspace.guard(&["diff", "--base=HEAD", "--format=json"]).exits(1).stdout;
    for text in [stored, refusal, diff] {
        assert!(!text.contains("HUSH"), "{text}");
    }
}

#[test]
fn only_the_part_of_a_variable_that_is_needed_is_stored() {
    let workspace = Workspace::new();
    workspace.write("main.tf", r#"
        variable "db" { type = object({ names = list(string), password = string }) }
        variable "users" { type = list(object({ name = string, login = optional(object({ token = string })) })) }
        variable "untyped" {}
        resource "terraform_data" "db" {
          count            = length(try(var.db.names, []))
          triggers_replace = var.db.names[count.index]
        }
        resource "terraform_data" "user" {
          count = length(var.users)
          input = { name = var.users[count.index].name }
        }
        resource "terraform_data" "untyped" { for_each = var.untyped }"#);
    workspace.write(
        "terraform.tfvars",
        r#"
        db      = { names = ["x", "y"], password = "HUSH-1" }
        users   = [{ name = "ann", login = { token = "HUSH-2" } }, { name = "bob" }]
        untyped = { a = { password = "HUSH-3" } }"#,
    );
    workspace.guard(&["protect", "--write", "--root"]).exits(0);
    assert!(read(workspace.path("guards.tf")).contains("\"var.db.names\""));
    workspace.init().apply().is_silent();
    assert!(!workspace.state().contains("HUSH"), "{}", workspace.state());
    workspace.edit("terraform.tfvars", "\"x\", ", "").edit(
        "terraform.tfvars",
        "{ name = \"ann\"",
        "{ name = \"al\" }, { name = \"ann\"",
    );
    workspace.plan().is_refused_by(&["index_shift", "index_shift"]);
}
