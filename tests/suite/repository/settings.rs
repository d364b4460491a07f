//! A `.guard.toml` adds to those above it.

use crate::support::{Ran, Workspace};

const CODE: &str = r#"
provider "aws" {}
resource "aws_iam_user" "u" { name = "orders" }
"#;
const COMPANY: &str = "protect = ['aws_iam_user']\n";

/// Two roots with the same names, which both replace their user after the commit.
fn team(settings: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::empty();
    for (folder, text) in settings {
        workspace.write(&format!("{folder}/.guard.toml"), text);
    }
    workspace.write("envs/staging/main.tf", CODE).write("envs/prod/main.tf", CODE).commit("");
    for root in ["envs/staging", "envs/prod"] {
        workspace.write(&format!("{root}/main.tf"), "provider \"aws\" {}");
    }
    workspace
}

fn diff(workspace: &Workspace, root: &str, flags: &[&str]) -> Ran {
    let mut command = workspace.program(crate::support::GUARD);
    Ran::from(command.current_dir(workspace.path(root)).args(["diff", "--base=HEAD"]).args(flags))
}

#[test]
fn lists_join_and_the_nearest_level_and_limit_win() {
    let top = format!("{COMPANY}max_destroy = 0\n[rules]\nmass_destroy = 'warning'");
    let workspace = team(&[
        (".", &top),
        ("envs/prod", "protect = ['acme_*']\nmax_destroy = 1\n[rules]\nopen_ingress = 'off'"),
        ("envs/staging", "[rules]\nstateful_destroy = 'warning'"),
    ]);
    let json = |root| diff(&workspace, root, &["--format=json"]);
    assert_eq!(json("envs/prod").exits(1).each("rule"), ["stateful_destroy"]);
    assert_eq!(json("envs/staging").exits(0).each("severity"), ["warning"; 2]);
    diff(&workspace, "envs/prod", &["--config=.guard.toml"]).exits(0);
    diff(&workspace, ".", &["--all"]).exits(1);
}

#[test]
fn an_approval_pasted_for_staging_does_not_hold_for_production() {
    for (folder, named, root) in [
        (None, ".guard.toml at the top of the repository", "envs/staging"),
        (Some("."), ".guard.toml at the top of the repository", "envs/staging"),
        (Some("envs"), "envs/.guard.toml", "staging"),
        (Some("envs/staging"), "envs/staging/.guard.toml", "."),
    ] {
        let workspace = team(&Vec::from_iter(folder.map(|folder| (folder, ""))));
        let judge = |root| diff(&workspace, root, &["--protect=aws_iam_user"]);
        let refusal = judge("envs/staging").exits(1).says(&format!("append this to {named}."));
        let entry = refusal.stdout.split("\n\n").find(|part| part.starts_with("  [[approval]]"));
        let (entry, file) = (entry.unwrap(), format!("{}/.guard.toml", folder.unwrap_or(".")));
        assert!(entry.contains(&format!("root    = \"{root}\"")), "{entry}");
        // A nearer file does not change what the entry means.
        workspace.write("envs/staging/.guard.toml", "").write(&file, entry);
        let approved = judge("envs/staging").exits(0).says("Approved until");
        assert_eq!(approved.stdout.contains(&format!(" in {root}\n")), root != ".");
        judge("envs/prod").exits(1);

        let until = entry.lines().find(|line| line.contains("until")).unwrap();
        workspace.edit(&file, until, "until = 2020-01-01");
        judge("envs/staging").exits(1);
        workspace.write("envs/staging/main.tf", CODE);
        judge("envs/staging").exits(0).says("no findings");
    }
}

#[test]
fn roots_that_share_a_finding_each_name_their_own_file() {
    let workspace = team(&[(".", COMPANY), ("envs/prod", "")]);
    diff(&workspace, ".", &["--all"])
        .exits(1)
        .says("to .guard.toml.")
        .says("to envs/prod/.guard.toml.");
}

#[test]
fn a_loosening_is_told_once_and_of_its_own_file() {
    let workspace = team(&[(".", "max_destroy = 5"), ("envs/prod", COMPANY)]);
    let told = |flag: &str| {
        let ran = diff(&workspace, ".", &[flag, "--format=json"]);
        let all = ran.each("rule").into_iter().zip(ran.each("file"));
        Vec::from_iter(all.filter(|(rule, _)| rule == "loosened_settings").map(|(_, file)| file))
    };
    for (top, own, expected) in [
        ("max_destroy = 5\nprotect = ['aws_iam_user']", "", &[][..]),
        ("max_destroy = 5", "", &["envs/prod/.guard.toml"]),
        (
            "max_destroy = 5",
            "protect = ['aws_iam_user']\nmax_destroy = 6",
            &["envs/prod/.guard.toml"],
        ),
        (
            "max_destroy = 5\ndisposable = ['*']",
            "protect = ['aws_iam_user', 'a']",
            &[".guard.toml"],
        ),
    ] {
        workspace.write(".guard.toml", top).write("envs/prod/.guard.toml", own);
        assert_eq!(told("--all"), expected, "{top} {own}");
        assert_eq!(told("envs/prod"), expected, "{top} {own}");
    }
}

#[test]
fn paths_count_from_their_own_file_and_an_unused_fingerprint_names_its_file() {
    let bad = "output \"ids\" { value = t.n.*.id }\nresource \"t\" \"n\" { for_each = {} }";
    let workspace = team(&[
        (".", "exclude = ['envs/prod/a.tf', 'c.tf']\napprove = ['stale']"),
        ("envs/prod", "exclude = ['/b/', '!c.tf']"),
    ]);
    for file in ["envs/prod/a.tf", "envs/prod/b/main.tf", "envs/prod/d/c.tf"] {
        workspace.write(file, bad);
    }
    let files = workspace.guard(&["lint", "--format=json"]).each("file");
    assert_eq!(files, ["envs/prod/d/c.tf", ".guard.toml"]);
}

#[test]
fn roots_that_link_to_one_file_do_not_share_an_approval() {
    let workspace = team(&[("shared", COMPANY)]);
    let links = "for root in envs/*; do ln -s ../../shared/.guard.toml $root; done";
    workspace.shell(links).exits(0);
    let report = diff(&workspace, "envs/staging", &["--format=json"]).exits(1).json();
    let entry = report["findings"][0]["approvals"][0]["toml"].as_str().unwrap();
    workspace.write("envs/staging/.guard.toml", [COMPANY, entry].concat());
    diff(&workspace, "envs/staging", &[]).exits(0);
    diff(&workspace, "envs/prod", &[]).exits(1).says("stateful_destroy");
}
