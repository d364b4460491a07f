//! The `protect` command.

use std::fs;

use crate::support::{Workspace, read, tool};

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
    let arguments = ["protect", "--no-config", "--protect", "terraform_*"];
    let protect = || workspace.guard(&arguments).exits(0).stdout;
    workspace.write("main.tf", MODULE);
    let guards = protect();
    insta::assert_snapshot!(guards);
    assert_eq!(fs::read_dir(workspace.path("")).unwrap().count(), 2);

    workspace.write("guards.tf", guards).init().validate().is_silent();
    workspace.run(&["fmt", "-check", "guards.tf"]).exits(0);
    assert_eq!(protect(), "");
    workspace.apply().is_silent();
    workspace.edit("main.tf", "\"bob\", ", "").plan().is_refused_by(&["index_shift"]);
}

#[test]
fn it_picks_a_stable_id_and_a_name_for_each_type() {
    let workspace = Workspace::empty();
    workspace.write("m/.guard.toml", "protect = ['aws_iam_user', 'acme_*']\nignore = ['*.scratch']").write(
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
        resource "vault_mount" "kv" { path = "kv" }
        resource "azurerm_key_vault_secret" "key" { name = "key" }
        resource "azurerm_storage_container" "files" {
          for_each = var.disks
          name     = "files"
          metadata = { project = each.key }
        }
        resource "aws_db_instance" "copied" {
          blue_green_update { enabled = true }
        }
        data "aws_secretsmanager_secret_version" "db" { secret_id = "db" }
        resource "aws_db_instance" "secret" {
          username = jsondecode(data.aws_secretsmanager_secret_version.db.secret_string).user
        }
        resource "acme_disk" "unheard_of" { name = "disk" }
        variable "on" {}
        variable "tags" {}
        variable "disks" {}
        variable "namespaces" {}
        resource "aws_s3_bucket" "other" { for_each = var.disks }
        "#,
    );
    let ran = workspace.guard(&["protect", "m"]).exits(0);
    assert!(ran.stderr.contains("required_providers"));
    insta::assert_snapshot!(ran.stdout);
    insta::assert_snapshot!("coverage_of_a_module", ran.stderr);
    workspace.write("guards.tf", ran.stdout).run(&["fmt", "-check", "guards.tf"]).exits(0);
}

#[test]
fn a_module_that_cannot_be_read_prints_nothing() {
    let workspace = Workspace::empty();
    workspace.guard(&["protect"]).exits(2).says("holds no .tf");
    workspace.write("a.tf", "resource \"aws_s3_bucket\" \"b\" {}").write("b.tf", "locals {");
    assert_eq!(workspace.guard(&["protect"]).exits(2).says("b.tf:1:9").stdout, "");
}

const ROOT: &str = r#"
variable "users" {
  type    = list(string)
  default = ["ann", "bob", "cy"]
}
variable "size" { default = 1 }
variable "token" {
  default   = "hunter2"
  sensitive = true
}
module "open" {
  source = "./store"
  users  = var.users
  size   = var.size
  label  = "open"
}
module "closed" {
  source = "./store"
  users  = []
  size   = 1
  label  = var.token
}
"#;

const STORE: &str = r#"
variable "users" {}
variable "size" {}
variable "label" {}
resource "terraform_data" "home" {
  count            = length(var.users)
  input            = { size = var.size }
  triggers_replace = { name = var.users[count.index] }
}
resource "terraform_data" "vault" { input = { name = var.label } }
"#;

const WRITE: [&str; 5] = ["protect", "--write", "--root", "--protect", "terraform_data"];

#[test]
fn one_block_guards_an_estate_and_needs_no_upkeep() {
    let workspace = Workspace::new();
    workspace.write("main.tf", ROOT).write("store/main.tf", STORE);
    let block = "resource \"guard_plan\" \"this\" {}\n";
    assert_eq!(workspace.guard(&["protect", "--root"]).exits(0).stdout, block);
    insta::assert_snapshot!(workspace.guard(&WRITE).exits(0).stdout);
    assert_eq!(read(workspace.path("guards.tf")), block);
    assert_eq!(read(workspace.path(".guard.toml")), "protect = [\"terraform_data\"]\n");
    assert!(!workspace.path("store/guards.tf").exists());
    workspace.guard(&["protect", "--write"]).exits(0).says("nothing to add");

    workspace.init().apply().is_silent();
    let shifted = workspace.plan_with(&["-var", r#"users=["ann","cy"]"#], &[]).fails();
    assert!(!shifted.says("index_shift").text().contains("hunter2"));
    workspace.write("more.tf", "resource \"terraform_data\" \"team\" {}");
    workspace.guard(&["protect", "--check"]).exits(0);
}

#[test]
fn data_that_only_guard_plan_could_guard_needs_a_word_on_what_the_folder_is() {
    let (bucket, fetched) = (r#"resource "aws_s3_bucket" "b" {}"#, ".terraform/modules/m");
    let manifest = serde_json::json!({ "Modules": [
        { "Key": "m", "Source": "registry.terraform.io/acme/fetched/aws", "Dir": fetched }
    ]});
    for source in ["../shared", "acme/fetched/aws"] {
        let workspace = Workspace::empty();
        workspace
            .write("app/main.tf", format!("module \"m\" {{ source = \"{source}\" }}\n{bucket}"))
            .write("app/.terraform/modules/modules.json", manifest.to_string())
            .write(&format!("app/{fetched}/main.tf"), bucket)
            .write("shared/main.tf", bucket);
        let protect = |flags: &[&str]| workspace.guard(&[&["protect", "app"], flags].concat());
        for flags in [&[][..], &["--check"], &["--write"]] {
            protect(flags).exits(2).says("module.m.aws_s3_bucket.b").says("--root");
        }
        assert!(!workspace.path("app/guards.tf").exists());
        protect(&["--no-config"]).exits(0).says("guard_instances").says("Not covered");
        protect(&["--write", "--root"]).exits(0).says("guard_plan       2 blocks");
        protect(&["--check"]).exits(0);
    }
}

#[test]
fn guard_instances_follows_a_rename_and_a_new_count() {
    let workspace = Workspace::new();
    let arguments = [&WRITE[..], &["--no-config"]].concat();
    workspace
        .write("main.tf", "resource \"terraform_data\" \"a\" {\n}\n")
        .guard(&arguments)
        .exits(0);
    workspace.init().apply().is_silent();
    let moved = "moved {\nfrom = terraform_data.a\nto = terraform_data.b[0]\n}\n";
    workspace.edit("main.tf", "\"a\" {", "\"b\" {\ncount = 1").write("moved.tf", moved);
    workspace.guard(&arguments).exits(0).says("Updated guards.tf");
    workspace.apply().is_silent().changes(&[]);
    workspace.plan_with(&["-replace=terraform_data.b[0]"], &[]).is_refused_by(&["destroy"]);
}

#[test]
fn files_keep_their_form_and_a_module_takes_the_roots_source() {
    let workspace = Workspace::empty();
    let requiring = |inner: &str| format!("terraform {{\n  required_providers {{{inner}}}\n}}\n");
    let layouts = [
        requiring(""),
        requiring(r#" aws = { source = "hashicorp/aws" } "#),
        requiring("\n    a   = \"1\"\n    aws = \"2\" # pinned\n  "),
    ];
    let mut root = requiring(r#" guard = { source = "example.com/acme/guard" } "#);
    for (number, layout) in layouts.iter().enumerate() {
        root += &format!("module \"m{number}\" {{ source = \"./m{number}\" }}\n");
        workspace.write(&format!("m{number}/versions.tf"), layout);
        workspace.write(&format!("m{number}/main.tf"), "resource \"terraform_data\" \"a\" {}\n");
    }
    let windows = format!("\u{feff}{}", layouts[2].trim_end().replace('\n', "\r\n"));
    workspace.write("main.tf", root).write("windows/guards.tofu", &windows);
    workspace.write("windows/main.tf", "resource \"terraform_data\" \"a\" {}");
    workspace.guard(&[&WRITE[..], &["--no-config"]].concat()).exits(0);
    workspace.run(&["fmt", "-check", "-diff", "m0", "m1", "m2"]).exits(0);
    for number in 0..layouts.len() {
        assert!(read(workspace.path(&format!("m{number}/versions.tf"))).contains("acme/guard"));
    }

    workspace.guard(&[&WRITE[..], &["windows"]].concat()).exits(0);
    let written = read(workspace.path("windows/guards.tofu"));
    assert!(
        written.starts_with('\u{feff}') && written.contains("}\r\n\r\nresource \"guard_plan\"")
    );
    assert!(!written.replace("\r\n", "").contains('\n'));
    assert!(!workspace.path("windows/guards.tf").exists());
}

#[test]
fn a_file_that_cannot_be_edited_leaves_all_files_as_they_were() {
    let native = "\u{feff}terraform {\n  required_providers {\n  }\n}\n";
    let utf16 = native.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let json = br#"{"terraform": {"required_providers": {"aws": "1"}}}"#.to_vec();
    for (file, content, cause) in [("v.tf", utf16, "UTF-16"), ("v.tf.json", json, "edit JSON")] {
        let workspace = Workspace::empty();
        workspace.write("main.tf", ROOT).write("store/main.tf", STORE);
        workspace.write(file, content).guard(&WRITE).exits(2).says(cause);
        assert!(["guards.tf", "store/guards.tf"].iter().all(|file| !workspace.path(file).exists()));
    }
}

#[cfg(unix)]
#[test]
fn a_linked_file_stays_a_link_and_keeps_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let workspace = Workspace::empty();
    workspace.write("main.tf", ROOT).write("store/main.tf", STORE);
    workspace.write("versions.tf", "terraform {\n  required_providers {}\n}\n");
    let (file, link) = (workspace.path("versions.tf"), workspace.path("store/versions.tf"));
    fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
    symlink("../versions.tf", &link).unwrap();
    workspace.guard(&[&WRITE[..], &["--no-config"]].concat()).exits(0);
    assert!(link.is_symlink());
    assert_eq!(read(&link).matches("guard = ").count(), 1);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_resource_that_opentofu_may_switch_off_is_guarded_on_and_off() {
    let workspace = Workspace::new();
    workspace.write(
        "main.tofu",
        r#"variable "on" { default = false }
        resource "terraform_data" "db" {
          input = { name = "orders" }
          lifecycle { enabled = var.on }
        }"#,
    );
    workspace.guard(&[&WRITE[..], &["--no-config"]].concat()).exits(0);
    assert!(read(workspace.path("guards.tf")).contains("one(terraform_data.db[*].id)"));
    // Terraform has no `enabled`.
    if workspace.cli().ends_with("tofu") {
        workspace.init().apply().is_silent();
        workspace.edit("main.tofu", "false", "true").apply().is_silent();
        workspace.edit("main.tofu", "true", "false").plan().fails().says("terraform_data.db");
    }
}

#[test]
fn its_guards_are_valid_for_the_real_aws_provider() {
    let workspace =
        Workspace::with_mirrors(&[tool("terraform-provider-aws=6.46.0").join("plugins")]);
    workspace.write(
        "main.tf",
        r#"
        resource "aws_codecommit_repository" "code" { repository_name = "code" }
        resource "aws_s3tables_table_bucket" "tables" { name = "tables" }
        resource "aws_dsql_cluster" "sql" { tags = { Name = "sql" } }
        resource "aws_iam_user" "ann" { name = "ann" }
        resource "aws_iam_role_policies_exclusive" "no_id" {
          role_name    = "app"
          policy_names = []
        }
        "#,
    );
    // Terraform and OpenTofu each take `hashicorp/aws` from their own registry.
    workspace.edit(
        "versions.tf",
        "guard =",
        "aws = { source = \"registry.terraform.io/hashicorp/aws\" }\nguard =",
    );
    let ran = workspace.guard(&["protect", "--write", "--protect", "aws_iam_*"]).exits(0);
    ran.says("guard_instances  4 blocks").says("aws_iam_role_policies_exclusive.no_id");
    workspace.init().validate().is_silent();
}

#[test]
fn a_module_that_is_not_downloaded_yet_is_named_as_covered() {
    let workspace = Workspace::empty();
    workspace.write("main.tf", "module \"orders\" { source = \"git::file:///orders\" }\n");
    let report = workspace.guard(&["protect", "--write", "--root"]).exits(0);
    report.says("guard_plan covers these modules too").says("module.orders");
    workspace.guard(&["protect", "--check"]).exits(0);
}

#[test]
fn a_guard_that_refuses_nothing_covers_nothing() {
    let workspace = Workspace::empty();
    workspace.write("main.tf", "resource \"aws_s3_bucket\" \"logs\" { bucket = \"logs\" }\n");
    let protect = || workspace.guard(&["protect", "--write", "--root"]).exits(0);
    protect().says("no guard         0 blocks");
    let guards = read(workspace.path("guards.tf"));
    workspace.write("guards.tf", guards.replace("{}", "{ mode = \"warn\" }"));
    protect().says("no guard         1 block").says("refuses nothing");
    workspace.write("guards.tf", guards + "provider \"guard\" { mode = \"silent\" }\n");
    protect().says("no guard         1 block").says("No guard refuses anything");
}

#[test]
fn expired_approvals_go_and_the_rest_of_the_file_stays() {
    let entry =
        |until: &str| format!("[[approval]]\r\naddress = 'a.b' # why\r\nuntil = {until}\r\n");
    let (old, new, rules) =
        (entry("2020-01-01"), entry("2999-01-01"), "[rules]\r\nopen_ingress = \"warning\"\r\n");
    let workspace = Workspace::empty();
    workspace
        .write("main.tf", "")
        .write(".guard.toml", format!("\u{feff}{old}\r\n{new}\r\n{old}\r\n{rules}\r\n{old}"));
    workspace.guard(&["protect", "--check"]).exits(0).says("have expired");
    workspace.guard(&["protect", "--write"]).exits(0).says("a.b, until 2020-01-01");
    assert_eq!(read(workspace.path(".guard.toml")), format!("\u{feff}{new}\r\n{rules}"));

    workspace.write(".guard.toml", "approval = [{ address = 'a.b', until = 2020-01-01 }]");
    workspace.guard(&["protect", "--check"]).exits(0).says("cannot edit that file");
}
