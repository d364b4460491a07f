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

#[test]
fn plain_diff_fails_on_a_broken_unit() {
    let workspace = Workspace::empty();
    workspace.write("unit/main.tf", USERS).write("unit/terragrunt.hcl", NAMES).commit("");
    workspace.write("unit/terragrunt.hcl", "inputs = {");
    workspace.guard(&["diff", "unit", "--base", "HEAD"]).exits(2);
}

#[test]
fn a_change_that_only_a_run_can_follow_is_no_bare_pass() {
    let workspace = Workspace::empty();
    let generate = r#"generate "g" {
        path     = "g.tf"
        contents = "${run_cmd("a")} one"
    }"#;
    workspace.write("unit/main.tf", USERS).write("unit/secret.json", "one");
    for (unit, file) in [
        (generate, "unit/terragrunt.hcl"),
        (r#"inputs = { names = [run_cmd("one")] }"#, "unit/terragrunt.hcl"),
        (r#"inputs = jsondecode(sops_decrypt_file("secret.json"))"#, "unit/secret.json"),
    ] {
        workspace.write("unit/terragrunt.hcl", unit).commit("").edit(file, "one", "two");
        all(&workspace, &[]).exits(0).says("Only a run of Terragrunt");
    }
}

#[test]
fn a_variable_that_the_sources_lack_is_named_once() {
    let workspace = Workspace::empty();
    for unit in ["a", "b"] {
        let include = r#"include { path = find_in_parent_folders("root.hcl") }"#;
        workspace.write(&format!("{unit}/terragrunt.hcl"), include);
    }
    let source = r#"terraform { source = "../${get_env("STAGE")}/one" }"#;
    workspace.write("root.hcl", source).commit("").edit("root.hcl", "one", "two");
    assert_eq!(verdicts(&workspace, &[], 0), ["unverifiable"]);
    all(&workspace, &[]).says("depends on STAGE");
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
    fn functions_features_and_extra_arguments_give_what_terragrunt_gives() {
        let workspace = Workspace::empty();
        let names = ["calls", "flag", "pair", "exported", "replaced", "found"];
        let variables = names.map(|name| format!("variable \"{name}\" {{ default = \"\" }}\n"));
        let keys = names.map(|name| format!("\"{name} ${{var.{name}}}\"")).join(", ");
        let resource =
            format!("resource \"terraform_data\" \"all\" {{ for_each = toset([{keys}]) }}");
        workspace.write("unit/code/main.tf", variables.concat() + &resource);
        workspace.write("unit/code/in_source.tfvars", "found = \"source\"");
        workspace.write("shared/terragrunt.hcl", "locals { word = \"shared\" }");
        workspace.write("some.tfvars", "b = [1, true]\na = { c = null }");
        workspace.write("unit/terragrunt.values.hcl", "size = 3");
        let parent = r#"
            feature "inherited" { default = "parent" }
            feature "own" { default = "parent" }
            terraform {
              extra_arguments "same" {
                commands  = get_terraform_commands_that_need_vars()
                arguments = ["-var=replaced=parent"]
              }
            }"#;
        let unit = r#"
            include "root" { path = find_in_parent_folders("root.hcl") }
            feature "own" { default = "child" }
            terraform {
              source = "code"
              extra_arguments "same" {
                commands  = ["plan", "apply"]
                arguments = ["-var", "pair=a=b", "-var-file", "in_source.tfvars"]
                env_vars  = { TF_VAR_exported = "exported" }
              }
            }
            inputs = {
              exported = "input"
              flag     = "${feature.inherited.value} ${feature.own.value}"
              calls = [
                get_platform(), get_terragrunt_source_cli_flag(), values.size,
                get_terraform_commands_that_need_vars(), get_terraform_commands_that_need_input(),
                get_terraform_commands_that_need_locking(), get_terraform_commands_that_need_parallelism(),
                read_tfvars_file("../some.tfvars"), read_terragrunt_config("../shared").locals.word,
                mark_as_read("../some.tfvars"), get_path_from_repo_root(), get_path_to_repo_root(),
                [for wanted in [">= 1.2, < 2", "~> 1.1.0", "!= 1.2.3"] : constraint_check("1.2.3", wanted)],
              ]
            }"#;
        workspace.write("root.hcl", parent).write("unit/terragrunt.hcl", unit).commit("");
        terragrunt(&workspace, "unit", &["apply", "-auto-approve"]);
        let ours = workspace.guard(&["instances", "unit"]).exits(0);
        assert_eq!(ours.stdout, terragrunt(&workspace, "unit", &["state", "list"]));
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
