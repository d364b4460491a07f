//! No secret reaches the state or a message.

use serde_json::Value;

use super::{BLOCK, HOLDS_DATA, applied, guarded};
use crate::support::Workspace;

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
fn the_guard_stores_nothing_and_a_refusal_shows_no_secret() {
    let workspace = guarded(HOLDS_DATA);
    workspace.write("child/main.tf", CHILD).write("terraform.tfvars", "token = \"HUSH-tfvars\"");
    workspace.write("main.tf", ROOT).init().apply_unjudged();

    workspace.edit("main.tf", "\"alice\", ", "").edit("main.tf", "\"from_output\"", "\"renamed\"");
    let refusal = workspace.gets(&[
        "index_shift terraform_data.from_function",
        "index_shift module.child.terraform_data.b",
        "unmoved_rename terraform_data.from_output",
        "stateful_destroy terraform_data.template[2]",
    ]);
    let text = refusal.text();
    assert!(text.contains("carol") && !text.to_uppercase().contains("HUSH"), "{text}");

    workspace.approve_all(HOLDS_DATA, &refusal).apply().is_silent();
    let state: Value = serde_json::from_str(&workspace.state()).unwrap();
    let mut resources = state["resources"].as_array().unwrap().iter();
    let guard = resources.find(|resource| resource["type"] == "guard_plan").unwrap();
    let attributes = guard["instances"][0]["attributes"].as_object().unwrap();
    assert!(attributes.values().all(Value::is_null), "{guard}");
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
    workspace.write("guard.tf", BLOCK).write(".guard.toml", HOLDS_DATA).write("main.tf", TOKENS);
    workspace.write("tokens.yaml", "- {user: ann, token: HUSH-1}\n- {user: bob, token: HUSH-2}");
    workspace.init().apply_unjudged().commit("");
    workspace.edit("main.tf", "\"reload\"", "\"again\"").edit(
        "main.tf",
        "\"made_from\"",
        "\"from\"",
    );
    let refusal = workspace
        .gets(&["unmoved_rename terraform_data.reload", "unmoved_rename terraform_data.made_from"]);
    let diff = workspace.guard(&["diff", "--base=HEAD", "--format=json"]).exits(1).stdout;
    for text in [refusal.text(), diff] {
        assert!(!text.contains("HUSH"), "{text}");
    }
}

#[test]
fn a_state_that_holds_no_secret_gains_none() {
    let workspace = guarded("");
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
    workspace.init().apply().is_silent();
    assert!(!workspace.state().contains("HUSH"), "{}", workspace.state());
    workspace.edit("terraform.tfvars", "\"x\", ", "");
    workspace.edit("terraform.tfvars", "users   = [", "users = [{ name = \"al\" }, ");
    workspace.gets(&["index_shift terraform_data.db", "index_shift terraform_data.user"]);
}

#[test]
fn a_name_that_turns_sensitive_is_not_shown() {
    let workspace = applied(
        HOLDS_DATA,
        r#"variable "label" {
             default = "HUSH-label"
           }
           resource "terraform_data" "db" { input = { name = var.label } }"#,
    );
    workspace.edit("main.tf", "default =", "sensitive = true\ndefault =");
    let refusal = workspace.gets_with(&["-replace=terraform_data.db"], &[], &["stateful_destroy"]);
    assert!(!refusal.text().contains("HUSH"), "{}", refusal.text());
}

#[test]
fn a_password_in_a_url_is_not_shown() {
    let workspace = applied(
        "",
        r#"locals { people = ["alice", "bob", "carol"] }
           resource "terraform_data" "linked" {
             count = length(local.people)
             input = { url = "postgres://${local.people[count.index]}:HUSH@db" }
           }"#,
    );
    let refusal = workspace.edit("main.tf", "\"alice\", ", "").gets(&["index_shift"]);
    assert!(!refusal.text().contains("HUSH"), "{}", refusal.text());
}
