//! Nothing that changes goes unseen.

use super::{all, estate, undo, verdicts};
use crate::support::Workspace;

const NONE: [&str; 0] = [];

fn backend(key: &str) -> String {
    format!("terraform {{\nbackend \"s3\" {{\nbucket = \"states\"\nkey = \"{key}\"\n}}\n}}\n")
}

fn bucket(name: &str) -> String {
    format!("resource \"aws_s3_bucket\" \"b\" {{ bucket = {name} }}\n")
}

#[test]
fn what_reaches_no_root_is_named_once_unless_it_is_excluded_or_new() {
    let workspace = estate();
    workspace.write("values/prod.tfvars", "a = 1").write("image.pkr.hcl", "").commit("");
    workspace.write("modules/fresh/main.tf", bucket("\"a\"")).write("image.pkr.hcl", "a = 1");
    workspace.write("live/app/tests/unit.tfvars", "env = \"x\"");
    assert_eq!(verdicts(&workspace, &[], 0), NONE);

    workspace.write("values/prod.tfvars", "a = 2").write("live/terragrunt.stack.hcl", "");
    workspace.shell("rm -r modules/unused").exits(0);
    let files = all(&workspace, &["--format", "json"]).exits(0).each("file");
    assert_eq!(
        files,
        ["live/terragrunt.stack.hcl", "modules/unused/main.tf", "values/prod.tfvars"]
    );

    workspace.write(".guard.toml", "exclude = [\"unused\", \"values\", \"*.stack.hcl\"]");
    assert!(!verdicts(&workspace, &[], 0).contains(&"unverifiable".to_owned()));
}

#[test]
fn a_submodule_that_moves_is_no_bare_pass() {
    let workspace = Workspace::empty();
    workspace.write("vendor/main.tf", bucket("\"a\"")).commit("vendor");
    workspace
        .write("live/main.tf", backend("a") + "module \"m\" { source = \"../vendor\" }")
        .commit("");
    workspace.write("vendor/main.tf", bucket("\"b\"")).commit("vendor");
    all(&workspace, &[]).exits(0).says("Cannot verify the change to vendor");
    assert_eq!(all(&workspace, &["--list"]).stdout, "live\n");
}

#[test]
fn a_folder_that_moves_keeps_its_state() {
    let workspace = Workspace::empty();
    workspace.write("live/main.tf", backend("a") + &bucket("\"a\"")).commit("");
    workspace.shell("rm -r live").exits(0);
    workspace.write("prod/backend.tf", backend("a")).write("prod/store.tf", bucket("\"b\""));
    assert_eq!(verdicts(&workspace, &[], 1), ["stateful_destroy prod"]);
    workspace.write("prod/backend.tf", backend("other"));
    assert_eq!(verdicts(&workspace, &[], 0), ["state_left_behind live"]);
}

#[test]
fn old_code_and_untouched_values_that_do_not_parse_are_warnings() {
    let workspace = estate();
    workspace
        .write("live/logs/extra.tf", "}")
        .write("live/app/blank.tfvars", "env = {{ env }}")
        .commit("");
    workspace.write("live/logs/extra.tf", "");
    assert_eq!(verdicts(&workspace, &[], 0), ["unverifiable live/logs"]);
    workspace.guard(&["diff", "live/logs", "--base", "HEAD"]).exits(0).says("extra.tf:1:1");

    undo(&workspace).write("live/app/extra.tf", "");
    assert_eq!(verdicts(&workspace, &[], 0), ["unverifiable live/app blank"]);
    all(workspace.write("live/app/blank.tfvars", "env = {{ name }}"), &[]).exits(2);
}

#[test]
fn terraform_tfvars_is_an_environment_unless_it_needs_the_others() {
    let workspace = Workspace::empty();
    let code = backend("a") + "variable \"name\" {}\n" + &bucket("var.name");
    workspace
        .write("app/main.tf", code)
        .write("app/terraform.tfvars", "name = \"prod\"")
        .commit("");
    assert_eq!(verdicts(workspace.write("app/stage.tfvars", "name = \"stage\""), &[], 0), NONE);
    workspace.commit("").write("app/terraform.tfvars", "name = \"live\"");
    assert_eq!(verdicts(&workspace, &[], 1), ["stateful_destroy app"]);

    workspace.write("app/size.tf", "variable \"size\" {}").edit(
        "app/stage.tfvars",
        "name",
        "size = 1\nname",
    );
    workspace.commit("").write("app/terraform.tfvars", "name = \"unused\"");
    assert_eq!(verdicts(&workspace, &[], 0), NONE);
}

/// Each is a root's code, its other files, and a script that renames or drops its bucket.
fn ways_to_a_name() -> Vec<(String, &'static str, &'static str)> {
    let call = |source: &str| format!("module \"m\" {{ source = \"{source}\" }}\n");
    let variable = || format!("variable \"n\" {{ default = \"z\" }}\n{}", bucket("var.n"));
    let listed = "resource \"aws_s3_bucket\" \"b\" {\nfor_each = fileset(\"../set\", \"**\")\nbucket = each.key\n}";
    let edit_module = "cp two/main.tf one/main.tf";
    vec![
        (call("../one"), "", edit_module),
        (
            format!("variable \"m\" {{ default = \"one\" }}\n{}", call("../${var.m}")),
            "",
            edit_module,
        ),
        (call("../link"), "ln -s one link", "ln -sfn two link"),
        (call("../link"), "ln -s one next; ln -s next link", "ln -sfn two next"),
        (call("../link"), "ln -s one link", "rm link; cp -r two link"),
        (String::new(), "ln -s ../one/main.tf root/b.tf", edit_module),
        (variable(), "echo 'n = \"a\"' > v; ln -s ../v root/x.auto.tfvars", "echo 'n = \"b\"' > v"),
        (variable(), "echo 'n = \"a\"' > root/terraform.tfvars", "rm root/terraform.tfvars"),
        (bucket("trimspace(file(\"../name\"))"), "echo a > name", "echo b > name"),
        (bucket("fileexists(\"../flag\") ? \"a\" : \"b\""), "", "touch flag"),
        (listed.to_owned(), "mkdir -p set/in; touch set/a set/in/b", "rm -r set/in"),
    ]
}

#[test]
fn all_fails_wherever_one_root_does() {
    let (mut random, ways) = (fastrand::Rng::with_seed(27), ways_to_a_name());
    let workspace = Workspace::empty();
    let script = |site: usize, script: &str| format!("(cd s{site}; {script}\n);");
    for (site, (code, others, _)) in ways.iter().enumerate() {
        workspace.write(&format!("s{site}/root/main.tf"), backend(&site.to_string()) + code);
        workspace.write(&format!("s{site}/one/main.tf"), bucket(&format!("\"one{site}\"")));
        workspace.write(&format!("s{site}/two/main.tf"), bucket(&format!("\"two{site}\"")));
        if random.bool() {
            workspace
                .write(&format!("s{site}/root/tests/main.tf"), "module \"m\" { source = \"../\" }");
        }
        workspace.shell(&script(site, others)).exits(0);
    }
    workspace.commit("");
    let mut sites = Vec::from_iter(0..ways.len());
    for size in [1, 4] {
        random.shuffle(&mut sites);
        for changed in sites.chunks(size) {
            let edits = String::from_iter(changed.iter().map(|&site| script(site, ways[site].2)));
            undo(&workspace).shell(&edits).exits(0);
            let report = all(&workspace, &["--format", "json"]).exits(1).json();
            for root in changed.iter().map(|site| format!("s{site}/root")) {
                workspace.guard(&["diff", &root, "--base", "HEAD"]).exits(1);
                let mut findings = report["findings"].as_array().unwrap().iter();
                assert!(
                    findings.any(|it| it["root"] == root && it["severity"] == "error"),
                    "{root}"
                );
            }
        }
    }
}
