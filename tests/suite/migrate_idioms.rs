//! What `migrate` makes of idioms that published modules use, where no caller's values are at hand.

use crate::support::{Workspace, read};

/// The new code, and the notes on it.
fn migrated(code: &str) -> String {
    let workspace = Workspace::empty();
    workspace.write("main.tf", code);
    let ran = workspace.guard(&["migrate", "--no-moved", "--write"]).exits(0);
    let new = read(workspace.path("main.tf"));
    workspace.guard(&["migrate", "--no-moved", "--write"]).exits(0);
    assert_eq!(read(workspace.path("main.tf")), new, "a second run changed the code");
    let printed = format!("{}\n\n{}", ran.stdout, ran.stderr);
    let notes = printed.split("\n\n").filter(|paragraph| paragraph.trim().starts_with("note:"));
    notes.fold(new, |text, note| format!("{text}\n{}", note.trim()))
}

#[test]
fn a_list_of_strings_becomes_a_set_and_a_list_of_anything_keeps_its_values() {
    insta::assert_snapshot!(migrated(
        r#"variable "enabled" { default = true }
variable "teams" { type = list(string) }
variable "queues_in_use" { default = [] }

resource "aws_iam_group" "team" {
  count = var.enabled ? length(var.teams) : 0
  name  = element(var.teams, count.index)
}

resource "aws_sqs_queue" "work" {
  count = length(var.queues_in_use)
  name  = element(var.queues_in_use, count.index)
}
"#
    ));
}

#[test]
fn a_numbered_block_reads_its_map_by_key() {
    insta::assert_snapshot!(migrated(
        r#"variable "routes" { type = map(string) }

resource "example_route" "site" {
  count    = length(var.routes)
  name     = element(keys(var.routes), count.index)
  target   = element(values(var.routes), count.index)
  priority = 100 + count.index # guard:ignore positional_value
}
"#
    ));
}

#[test]
fn the_factors_of_a_product_follow_its_key() {
    insta::assert_snapshot!(migrated(
        r#"variable "users" { type = list(string) }
variable "policies" { type = list(string) }

resource "example_grant" "grant" {
  count  = length(var.users) * length(var.policies)
  user   = var.users[floor(count.index / length(var.policies))]
  policy = var.policies[count.index % length(var.policies)]
}
"#
    ));
}

#[test]
fn a_value_with_a_fallback_helps_to_tell_rules_apart() {
    insta::assert_snapshot!(migrated(
        r#"variable "openings" { type = list(any) }

resource "openstack_networking_secgroup_rule_v2" "open" {
  count          = length(var.openings)
  port_range_min = var.openings[count.index]["first"]
  port_range_max = var.openings[count.index]["last"]
  protocol       = lookup(var.openings[count.index], "transport", "tcp")
}
"#
    ));
}

#[test]
fn positions_that_a_data_source_chose_lead_to_the_keys_of_the_map() {
    insta::assert_snapshot!(migrated(
        r#"variable "sites" { type = map(string) }

data "null_data_source" "public" {
  count  = length(var.sites)
  inputs = { at = values(var.sites)[count.index] == "hidden" ? "" : count.index }
}

resource "example_site" "public" {
  count = length(compact(data.null_data_source.public[*].inputs.at))
  name  = element(keys(var.sites), element(compact(data.null_data_source.public[*].inputs.at), count.index))
}
"#
    ));
}

#[test]
fn a_local_value_that_only_the_count_read_is_mentioned() {
    insta::assert_snapshot!(migrated(
        r#"variable "teams" { type = list(string) }

locals {
  team_count = length(var.teams)
}

resource "aws_iam_group" "team" {
  count = local.team_count
  name  = var.teams[count.index]
}
"#
    ));
}

#[test]
fn a_key_that_would_break_some_caller_is_declined() {
    let variables = r#"variable "nets" { type = list(string) }
variable "zones" { default = [] }
variable "peer_ids" { default = [] }
variable "shared" { default = false }
variable "size" { type = number }
"#;
    for (count, argument, reason) in [
        (
            "max(length(var.nets), 0)",
            "name = element(var.zones, count.index)",
            "repeats, for a caller with 4 in nets, 2 in zones",
        ),
        (
            "max(length(var.nets), length(var.zones))",
            "name = try(var.nets[count.index], null)",
            "has no value",
        ),
        (
            "var.shared ? 1 : length(var.zones)",
            "name = var.zones[count.index]",
            "single, shared object",
        ),
        ("length(var.peer_ids)", "peer = var.peer_ids[count.index]", "another object's id"),
        ("length(var.nets)", "subnet_id = var.nets[count.index]", "another object's id"),
        ("var.size", "name = var.nets[count.index]", "passed apart, in var.size"),
        (
            "length(var.nets)",
            "name = var.nets[count.index]\ncidr = cidrsubnet(\"10.0.0.0/8\", 8, count.index)",
            "`lint` would report positional_value",
        ),
    ] {
        let code = format!(
            "{variables}resource \"example_net\" \"this\" {{\ncount = {count}\n{argument}\n}}\n"
        );
        let workspace = Workspace::empty();
        workspace.write("main.tf", &code);
        let arguments = ["migrate", "--no-moved", "--write", "--block", "example_net.this"];
        let ran = workspace.guard(&arguments);
        let said = Vec::from_iter(ran.stderr.split_whitespace()).join(" ");
        assert!(said.contains(reason), "{count}: {said}");
        ran.exits(1);
        assert_eq!(read(workspace.path("main.tf")), code);
    }
}

#[test]
fn a_caller_for_whom_the_old_code_fails_declines_nothing() {
    let code = migrated(
        r#"variable "rules" { type = list(map(string)) }

resource "example_rule" "own" {
  count = length(var.rules)
  name  = var.rules[count.index]["name"]
}

resource "example_link" "own" {
  count = length(var.rules)
  rule  = example_rule.own[count.index].id
}
"#,
    );
    assert_eq!(code.matches("for_each").count(), 2, "{code}");
}

#[test]
fn a_key_that_repeats_in_the_modules_own_example_is_declined() {
    let workspace = Workspace::empty();
    let code = "variable \"zones\" { type = list(string) }\nresource \"example_net\" \"this\" {\n\
                count = length(var.zones)\nname = var.zones[count.index]\n}\n";
    workspace.write("main.tf", code).guard(&["migrate", "--no-moved"]).exits(0);
    let call = "module \"m\" {\nsource = \"../..\"\nzones = [\"a\", \"a\"]\n}\n";
    workspace.write("examples/twice/main.tf", call);
    workspace.guard(&["migrate", "--no-moved"]).exits(1).says("repeats").says("examples/twice");
}
