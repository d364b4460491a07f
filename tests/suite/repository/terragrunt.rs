//! Terragrunt's units, with the real program as the oracle.

use super::{BUCKETS, all, verdicts};
use crate::support::{Ran, Workspace, tool};

const PARENT: &str = r#"
locals {
  late   = "${local.region}-${local.site.locals.team}"
  region = get_env("REGION", "north")
  site   = read_terragrunt_config(find_in_parent_folders("site.hcl"))
}
generate "variables" {
  path      = "generated.tf"
  if_exists = "overwrite"
  contents  = "variable \"generated\" { type = list(string) }"
}
inputs = {
  place     = "${path_relative_to_include()} ${basename(get_parent_terragrunt_dir())} ${local.late}"
  tags      = { a = "parent", b = "parent" }
  names     = ["parent"]
  generated = [trimspace(file("word.txt"))]
  untyped   = [1, true]
}
"#;

/// Each value that arrives shows in a key.
const MODULE: &str = r#"
variable "place" { type = string }
variable "tags" { type = map(string) }
variable "names" { type = list(string) }
variable "untyped" {}
variable "kept" { default = "default" }
variable "overruled" { type = string }
resource "terraform_data" "all" {
  for_each = toset([for v in [var.place, var.tags, var.names, var.untyped, var.kept, var.overruled, var.generated] : jsonencode(v)])
}
"#;

#[test]
fn a_unit_is_judged_through_its_parents_and_runs_and_leaks_nothing() {
    let workspace = Workspace::empty();
    workspace.write("../outside.txt", "private").write("modules/buckets/main.tf", BUCKETS);
    workspace.write("root.hcl", "locals { made = run_cmd(\"touch\", \"ran\") }\ninputs = { names = [\"ann\", \"bob\"], made = local.made }");
    let unit = |source: &str, env: &str| {
        format!(
            "include {{ path = find_in_parent_folders(\"root.hcl\") }}\nterraform {{ source = \"{source}\" }}\ninputs = {{ env = {env} }}"
        )
    };
    let local = "../modules//buckets";
    workspace.write("a/terragrunt.hcl", unit(local, "\"a\"")).write(
        "b/terragrunt.hcl",
        unit(
            local,
            "\"${dependency.x.outputs.y}-${get_env(\"HOME\")}-${file(\"../../outside.txt\")}\"",
        ),
    );
    workspace
        .write("pinned/terragrunt.hcl", unit("git::..//modules/buckets?ref=v1", "\"p\""))
        .commit("")
        .shell("git tag v1")
        .exits(0);
    workspace.guard(&["lint", "a"]).exits(1).says("positional_count");

    workspace.edit("modules/buckets/main.tf", "\"b\"", "\"c\"");
    assert_eq!(verdicts(&workspace, &[], 1), ["unmoved_rename a", "unmoved_rename b"]);
    workspace.commit("").edit("pinned/terragrunt.hcl", "v1", "HEAD");
    assert_eq!(verdicts(&workspace, &[], 1), ["unmoved_rename pinned"]);

    let report =
        all(workspace.commit("").edit("root.hcl", ", \"bob\"", ""), &["--format", "json"]).exits(1);
    assert_eq!(report.each("root"), ["a", "b", "pinned"]);
    assert!(
        !report.stdout.contains("private")
            && !workspace.path("ran").exists()
            && !workspace.path("a/ran").exists()
    );
}

const USERS: &str = r#"
variable "names" {
  type    = list(string)
  default = ["bob", "ann"]
}
resource "terraform_data" "user" {
  count            = length(var.names)
  triggers_replace = var.names[count.index]
}
"#;
const NAMES: &str = r#"inputs = { names = ["ann", "bob"] }"#;

#[test]
fn a_unit_that_loses_its_source_leaves_its_state_behind() {
    let workspace = Workspace::empty();
    let unit = format!("terraform {{ source = \"../buckets\" }}\n{NAMES}");
    workspace.write("buckets/main.tf", BUCKETS).write("unit/terragrunt.hcl", unit).commit("");
    workspace.write("unit/terragrunt.hcl", NAMES);
    assert_eq!(verdicts(&workspace, &[], 0), ["state_left_behind unit"]);
}

#[test]
fn a_broken_file_of_settings_is_named_and_never_passes() {
    let workspace = Workspace::empty();
    let unit = r#"
        include { path = find_in_parent_folders("root.hcl") }
        terraform { source = "../../buckets" }
        locals {
          site    = read_terragrunt_config("../site.hcl", { locals = { names = [] } })
          ignored = read_terragrunt_config("../ignored.hcl")
          json    = read_terragrunt_config("../more.hcl.json")
        }
        inputs = { env = "a", names = local.site.locals.names }"#;
    let site = r#"locals { names = ["ann", "bob"] }"#;
    workspace.write("buckets/main.tf", BUCKETS).write("live/unit/terragrunt.hcl", unit);
    workspace.write("live/root.hcl", "").write("live/site.hcl", site);
    workspace.write("live/more.hcl.json", "{}").commit("");
    all(workspace.edit("live/site.hcl", "\"]", "\", \"cy\"]"), &[]).exits(0);

    for file in ["live/site.hcl", "live/root.hcl"] {
        let ran = all(workspace.write(file, "locals {"), &[]).exits(2);
        assert!((ran.stdout + &ran.stderr).contains(&format!(" {file}:1:")), "{file}");
        workspace.write(file, site);
    }
}

mod tools {
    use super::*;

    fn terragrunt(workspace: &Workspace, unit: &str, arguments: &[&str]) -> String {
        let mut command = workspace.program(tool("terragrunt=1.0.6").join("bin/terragrunt"));
        command
            .env("TG_TF_PATH", workspace.cli())
            .env("TG_NON_INTERACTIVE", "true")
            .env("OWNER", "ann")
            .env("TG_TF_FORWARD_STDOUT", "true");
        Ran::from(command.current_dir(workspace.path(unit)).args(arguments)).exits(0).stdout
    }

    #[test]
    fn the_inputs_are_those_that_terragrunt_passes() {
        let workspace = Workspace::empty();
        workspace
            .write("modules/m/main.tf", MODULE)
            .write("live/root.hcl", PARENT)
            .write("live/word.txt", "word\n");
        workspace.write("live/eu/site.hcl", "locals { team = basename(get_terragrunt_dir()) }");
        for strategy in ["shallow", "deep"] {
            let unit = format!(
                r#"include "root" {{
                 path           = find_in_parent_folders("root.hcl")
                 merge_strategy = "{strategy}"
                 expose         = true
               }}
               terraform {{ source = "../../../modules//m" }}
               inputs = {{
                 tags      = {{ b = include.root.locals.region }}
                 names     = [get_env("OWNER")]
                 kept      = null
                 overruled = "input"
               }}"#
            );
            let folder = format!("live/eu/{strategy}");
            workspace
                .write(&format!("{folder}/terragrunt.hcl"), unit)
                .write(&format!("{folder}/own.tf"), "resource \"terraform_data\" \"own\" {}");
            workspace
                .write(&format!("{folder}/terraform.tfvars"), "overruled = \"file\"")
                .commit("");
            let terragrunt = |arguments: &[&str]| terragrunt(&workspace, &folder, arguments);
            terragrunt(&["apply", "-auto-approve"]);
            let ours = Ran::from(
                workspace
                    .program(crate::support::GUARD)
                    .env("OWNER", "ann")
                    .args(["instances", &folder]),
            )
            .exits(0);
            assert_eq!(ours.stdout, terragrunt(&["state", "list"]), "{}", ours.stderr);
        }
    }

    #[test]
    fn the_fix_for_a_shift_in_a_unit_plans_only_moves() {
        let workspace = Workspace::empty();
        let unit = format!("terraform {{ source = \"../users\" }}\n{NAMES}");
        workspace.write("users/main.tf", USERS).write("unit/terragrunt.hcl", &unit).commit("");
        terragrunt(&workspace, "unit", &["apply", "-auto-approve"]);
        let report =
            all(workspace.edit("unit/terragrunt.hcl", "\"ann\", ", ""), &[]).exits(1).stdout;
        let command = report.lines().find(|line| line.contains("guard migrate")).unwrap();
        workspace.write("unit/terragrunt.hcl", &unit).shell(command).exits(0);
        all(&workspace, &[]).exits(1).says("moved {");
        workspace.guard(&["diff", "unit", "--base", "HEAD", "--moved", "unit/moved.tf"]).exits(1);
        all(&workspace, &[]).exits(0);
        let plan = terragrunt(&workspace, "unit", &["plan", "-no-color"]);
        assert!(plan.contains("0 to add, 0 to change, 0 to destroy"), "{plan}");
    }

    #[test]
    fn migrate_takes_the_keys_from_the_inputs_beside_the_code() {
        let workspace = Workspace::empty();
        workspace.write("unit/main.tf", USERS).write("unit/terragrunt.hcl", NAMES).commit("");
        terragrunt(&workspace, "unit", &["apply", "-auto-approve"]);
        workspace.guard(&["migrate", "unit", "--write"]).exits(0);
        let plan = terragrunt(&workspace, "unit", &["plan", "-no-color"]);
        assert!(plan.contains("0 to add, 0 to change, 0 to destroy"), "{plan}");
    }
}
