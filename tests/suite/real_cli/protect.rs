//! The `protect` command.

use crate::support::Workspace;

const MODULE: &str = r#"
variable "names" { default = ["alice", "bob", "carol"] }
variable "token" {
  default   = "x"
  sensitive = true
}
locals { suffix = terraform_data.single.id }

resource "terraform_data" "single" {}
resource "terraform_data" "counted" {
  count            = length(var.names)
  triggers_replace = var.names[count.index]
}
resource "terraform_data" "keyed" {
  for_each = { "0" = "a", "1" = "b" }
  input    = { name = "disk-${each.value}" }
}
resource "terraform_data" "computed" {
  count = 2
  input = "${count.index}-${local.suffix}"
}
resource "terraform_data" "secret" {
  count = 2
  input = "${count.index}-${var.token}"
}
resource "guard_instances" "keyed" {
  address = "module.other"
  ids     = []
}
"#;

#[test]
fn its_output_is_formatted_valid_and_protects() {
    let workspace = Workspace::new();
    let protect = || workspace.guard(&["protect", "--protect", "terraform_*"]).exits(0).stdout;
    workspace.write("main.tf", MODULE);
    let guards = protect();
    insta::assert_snapshot!(guards);
    assert_eq!(std::fs::read_dir(workspace.path("")).unwrap().count(), 2);

    workspace.write("guards.tf", guards).init().validate().is_silent();
    workspace.run(&["fmt", "-check", "guards.tf"]).exits(0);
    assert_eq!(protect(), "");
    workspace.apply().is_silent();
    workspace.edit("main.tf", "\"bob\", ", "").plan().is_refused_by(&["index_shift"]);
}

#[test]
fn it_picks_a_stable_id_and_a_name_for_each_type() {
    let workspace = Workspace::empty();
    workspace.write("m/.guard.toml", "protect = ['aws_iam_user']\nignore = ['*.scratch']").write(
        "m/main.tf",
        r#"
        data "aws_caller_identity" "me" {}
        resource "aws_s3_bucket" "main" { bucket = "logs-${data.aws_caller_identity.me.account_id}" }
        resource "aws_s3_bucket" "generated" { bucket_prefix = "tmp-" }
        resource "aws_s3_bucket" "scratch" {}
        resource "aws_instance" "stateless" {}
        resource "aws_db_instance" "main" {
          count      = var.on ? 1 : 0
          identifier = "db"
          username   = "admin"
        }
        resource "aws_iam_user" "staff" {
          for_each = aws_s3_bucket.other
          name     = each.key
        }
        resource "aws_sqs_queue" "events" {
          for_each = module.teams
          name     = each.value.id
        }
        module "teams" { source = "./teams" }
        resource "aws_ebs_volume" "data" {
          for_each = var.disks
          tags     = merge(var.tags, { Name = each.key })
        }
        resource "kubernetes_secret_v1" "pull" {
          for_each = var.namespaces
          metadata {
            name      = "pull"
            namespace = each.key
          }
        }
        resource "postgresql_database" "app" { name = "app" }
        "#,
    );
    let ran = workspace.guard(&["protect", "m"]).exits(0);
    assert!(ran.stderr.contains("required_providers"));
    insta::assert_snapshot!(ran.stdout);
    workspace.write("guards.tf", ran.stdout).run(&["fmt", "-check", "guards.tf"]).exits(0);
}

#[test]
fn a_module_that_cannot_be_read_prints_nothing() {
    let workspace = Workspace::empty();
    workspace.guard(&["protect"]).exits(2).says("holds no .tf");
    workspace.write("a.tf", "resource \"aws_s3_bucket\" \"b\" {}").write("b.tf", "locals {");
    assert_eq!(workspace.guard(&["protect"]).exits(2).says("b.tf:1:9").stdout, "");
}
