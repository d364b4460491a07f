//! `instances`, and through it how code is read, on what no real CLI would accept or tell.

use serde_json::json;

use crate::support::{Ran, Workspace, code_blocks, encodings};

const USERS: &str = r#"
variable "users" { type = list(string) }
resource "t" "user" { for_each = toset(var.users) }
"#;

type Files<'a> = &'a [(&'a str, &'a str)];

fn listed(files: Files, flags: &[&str]) -> Ran {
    let workspace = Workspace::empty();
    for (name, text) in files {
        workspace.write(name, text);
    }
    workspace.guard(&[&["instances"], flags].concat())
}

fn call(name: &str, source: &str) -> String {
    format!("module \"{name}\" {{ source = \"{source}\" }}\n")
}

#[test]
fn the_page_shows_what_its_example_prints() {
    let block = |language| code_blocks("docs/commands/instances.md", language).remove(0);
    let main = [("main.tf", &*block("terraform"))];
    assert_eq!(listed(&main, &[]).exits(0).stdout, block("text"));
    let last = &listed(&main, &["--format", "json"]).json()["instances"][2];
    assert_eq!(*last, block("json").parse::<serde_json::Value>().unwrap());
}

#[test]
fn json_says_why_each_key_is_unknown_and_keeps_secrets() {
    let main = r#"
        variable "token" {
          default   = "hunter2"
          sensitive = true
        }
        resource "t" "pool" {}
        resource "t" "secret" { for_each = toset([var.token]) }
        resource "t" "computed" { for_each = toset(split(var.token, t.pool.id)) }
        resource "t" "per_workspace" { count = terraform.workspace == "prod" ? 2 : 1 }
        resource "t" "after" { count = module.remote.size }
        module "remote" { source = "acme/net/aws" }
        module "missing" { source = "./missing" }
        module "child" {
          source = "./child"
          count  = length(data.t.zones.names)
        }
        data "t" "zones" {}"#;
    let files = [("main.tf", main), ("child/main.tf", r#"resource "t" "inner" {}"#)];
    let ran = listed(&files, &["--format", "json"]).exits(0);
    assert!(!format!("{ran:?}").contains("hunter2"));
    insta::assert_snapshot!(ran.stdout + &ran.stderr);
    listed(&files, &["--root"]).says("t.per_workspace[0]\n");
}

#[test]
fn files_may_be_saved_in_any_usual_way() {
    for (code, values) in encodings(USERS).into_iter().zip(encodings("users = [\"zoë\"]\n")) {
        let workspace = Workspace::empty();
        workspace.write("main.tf", code).write("terraform.tfvars", values);
        assert_eq!(workspace.guard(&["instances"]).exits(0).stdout, "t.user[\"zoë\"]\n");
    }
}

#[test]
fn bad_input_names_its_cause_and_no_value() {
    let (large, back) = ("#".repeat((16 << 20) + 1), call("back", "../"));
    let cases: &[(Files, &[&str])] = &[
        (&[("b.tf", "locals {\n  a = \n}")], &[]),
        (&[("b.tf", "\nresource \"t\" \"user\" {}")], &[]),
        (&[("b.tf", "resource \"t\" {}")], &[]),
        (&[("b.tf", "moved {\n from = t.a[var.x]\n to = t.b\n}")], &[]),
        (&[("b.tf", &large)], &[]),
        (&[("override.tf", "resource \"t\" \"other\" {}")], &[]),
        (&[("b.tf", &call("a", "./a")), ("a/main.tf", &back)], &[]),
        (&[("terraform.tfvars", "users = [hunter2]")], &[]),
        (&[("terraform.tfvars", "variable \"users\" {}")], &[]),
        (&[("terraform.tfvars", "users = 1 hunter2")], &[]),
        (&[("other/main.tofu", "")], &["other", "--cli", "terraform"]),
        (&[("empty/readme", "")], &["empty"]),
        (&[], &["missing"]),
        (&[], &["--var", "hunter2"]),
        (&[], &["--var", "user=hunter2"]),
        (&[], &["--var", "users=[hunter2]"]),
        (&[], &["--var-file", "missing.tfvars"]),
    ];
    let messages = cases.iter().map(|(files, flags)| {
        let ran = listed(&[&[("a.tf", USERS)], *files].concat(), flags).exits(2);
        assert!(ran.stdout.is_empty() && !ran.stderr.contains("hunter2"), "{ran:?}");
        ran.stderr
    });
    insta::assert_snapshot!(messages.collect::<String>());
}

#[test]
fn a_limit_is_a_failure_in_json_too() {
    let main = r#"resource "t" "n" { count = 1e9 }"#;
    let report = listed(&[("main.tf", main)], &["--format", "json"]).exits(2).json();
    assert_eq!(report["instances"], json!([]));
    assert!(report["failures"][0].as_str().unwrap().contains("limit"), "{report}");
}

#[test]
fn the_lock_file_tells_the_dialect() {
    let code = [("a.tf", r#"resource "t" "tf" {}"#), ("a.tofu", r#"resource "t" "tofu" {}"#)];
    assert_eq!(listed(&code, &[]).stdout, "t.tofu\n");
    for (cli, expected) in [("terraform", "t.tf\n"), ("tofu", "t.tofu\n")] {
        let lock = format!("# This file is maintained automatically by \"{cli} init\".\n");
        assert_eq!(
            listed(&[code[0], code[1], (".terraform.lock.hcl", &lock)], &[]).stdout,
            expected
        );
    }
}

#[test]
fn a_download_counts_only_in_a_version_that_the_call_allows() {
    let manifest = json!({"Modules": [{"Key": "net", "Version": "5.1.2", "Dir": ".terraform/modules/net",
        "Source": "registry.terraform.io/acme/net/aws"}]});
    let with = |name: &str, version: &str| {
        let main =
            format!("module \"{name}\" {{\nsource = \"acme/net/aws\"\nversion = {version}\n}}");
        let files = [
            ("main.tf", &*main),
            ("locals.tf", "locals { major = 5 }"),
            (".terraform/modules/modules.json", &manifest.to_string()),
            (".terraform/modules/net/main.tf", r#"resource "t" "n" {}"#),
        ];
        listed(&files, &[]).exits(0)
    };
    assert_eq!(with("net", r#""~> ${local.major}.0""#).stdout, "module.net.t.n\n");
    assert_eq!(with("net", r#"format("~> %d.0", local.major)"#).stdout, "module.net.t.n\n");
    assert_eq!(with("renamed", r#""5.1.2""#).stdout, "module.renamed.t.n\n");
    assert_eq!(with("net", r#""~> 6.0""#).says("another version").stdout, "");
    assert_eq!(
        with("net", "var.version").says("its version rests on a value that is not at hand").stdout,
        ""
    );
}

#[cfg(unix)]
#[test]
fn code_reads_no_file_outside_the_repository() {
    let workspace = Workspace::empty();
    let main = r#"
        resource "t" "inside" { for_each = toset([file("../key")]) }
        resource "t" "above" { for_each = toset([file("../../home/key")]) }
        resource "t" "linked" { for_each = toset([file("link")]) }
        resource "t" "git" { for_each = toset([file("../.git/HEAD")]) }
        module "not_a_module" { source = "../../home" }"#;
    workspace.write("root/main.tf", main).write("key", "ours").write("../home/key", "private");
    std::os::unix::fs::symlink("../../home/key", workspace.path("root/link")).unwrap();
    assert_eq!(
        workspace.commit("").guard(&["instances", "root"]).exits(0).stdout,
        "t.above[?]\nt.git[?]\nt.inside[\"ours\"]\nt.linked[?]\n"
    );
}

#[test]
fn a_function_that_guard_lacks_is_unknown_whatever_its_arguments() {
    for call in
        ["later([\"a\"])", "later([\"a\"], set(string))", "later(null...)", "[later(number)][0]"]
    {
        let main = format!(
            "resource \"t\" \"tried\" {{ for_each = try({call}, toset([\"fallback\"])) }}
            resource \"t\" \"asked\" {{ count = can({call}) ? 1 : 0 }}"
        );
        assert_eq!(listed(&[("main.tf", &main)], &[]).exits(0).stdout, "t.asked[?]\nt.tried[?]\n");
    }
}

#[test]
fn an_escaped_meta_argument_is_a_plain_one() {
    let main = r#"
        resource "t" "escaped" {
          _ { count = 2 }
        }
        resource "t" "reader" { count = t.escaped.count }"#;
    assert!(listed(&[("main.tf", main)], &[]).exits(0).stdout.starts_with("t.escaped\nt.reader["));
}

#[test]
fn every_command_warns_of_values_for_undeclared_variables() {
    let workspace = Workspace::empty();
    workspace.write("main.tf", USERS).write("prod.tfvars", "users = []\nuser = \"hunter2\"");
    for command in [&["instances"][..], &["diff", "--old=."], &["migrate"], &["protect"]] {
        let ran = workspace.guard(&[command, &["--var-file=prod.tfvars"]].concat()).exits(0);
        let warning = "warning: prod.tfvars sets \"user\", which the module does not declare, so that value is not used\n";
        assert!(
            ran.stderr.starts_with(warning) && !format!("{ran:?}").contains("hunter2"),
            "{ran:?}"
        );
    }
}
