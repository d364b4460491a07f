//! Which roots a change affects, and the one report on them.

use serde_json::json;

use super::{all, estate, undo, verdicts};
use crate::support::{Workspace, undated};

#[test]
fn a_root_is_affected_through_whatever_it_reads() {
    let workspace = estate();
    let listed = |workspace: &Workspace| all(workspace, &["--list"]).exits(0).stdout;
    workspace.write("README.md", "").write("modules/buckets/README.md", "").edit(
        "modules/unused/main.tf",
        "env",
        "e",
    );
    assert_eq!(listed(&workspace), "");
    assert_eq!(all(&workspace, &["--format", "json"]).exits(0).json()["roots"], json!([]));

    undo(&workspace).edit("live/zones.yaml", "a.test, ", "");
    assert_eq!(verdicts(&workspace, &[], 1), ["stateful_destroy live/dns"]);
    undo(&workspace).edit("live/app/config/prod.tfvars", "\"ann\", ", "");
    assert_eq!(verdicts(&workspace, &[], 1), ["index_shift live/app prod"]);
    all(&workspace, &[]).says("migrate --all --write");

    undo(&workspace)
        .write("modules/common/a.tf", "")
        .shell("ln -s ../../modules/common/a.tf live/logs/common.tf")
        .exits(0);
    workspace.commit("").write("modules/common/a.tf", "locals {}");
    assert_eq!(listed(&workspace), "live/logs\n");
    assert_eq!(
        workspace.guard(&["diff", "--all", "live", "--base", "HEAD", "--list"]).stdout,
        "logs\n"
    );
}

#[test]
fn what_many_roots_share_is_told_once_and_a_broken_root_hides_no_other() {
    let workspace = estate();
    workspace.edit("modules/buckets/main.tf", "}-${", "}.${");
    let report = all(&workspace, &["--format", "json"]).exits(1).json();
    let roots = json!([{ "root": "live/app", "environment": "prod" }, { "root": "live/app", "environment": "test" }, { "root": "live/logs", "environment": null }]);
    assert_eq!(report["roots"], roots);

    workspace.write("live/dns/main.tf", "locals {");
    insta::assert_snapshot!(undated(
        &all(&workspace, &[]).exits(2).says("live/dns/main.tf:1:9").stdout
    ));
    let comment = all(&workspace, &["--format", "markdown"])
        .exits(2)
        .says("| Root |")
        .says("live/logs")
        .stdout;
    assert_eq!(comment.matches("<details>").count(), 1, "{comment}");
    let sarif = all(&workspace, &["--format", "sarif"]).json();
    assert!(
        sarif["runs"][0]["tool"]["driver"]["rules"][0]["helpUri"]
            .as_str()
            .unwrap()
            .contains("stateful_destroy")
    );
    assert_eq!(sarif["runs"][0]["results"].as_array().unwrap().len(), 3);
}

#[test]
fn renames_are_followed_and_a_state_that_is_left_behind_is_named() {
    let workspace = estate();
    workspace.shell("git mv live/app live/shop && git mv live/shop/config/prod.tfvars live/shop/config/live.tfvars").exits(0);
    assert_eq!(verdicts(&workspace, &[], 0), [""; 0]);
    workspace.edit("live/shop/config/live.tfvars", ", \"cy\"", "      ");
    assert_eq!(verdicts(&workspace, &[], 1), ["stateful_destroy live/shop live"]);

    undo(&workspace).shell("rm -r live/dns live/app/config/test.tfvars.json").exits(0);
    workspace.edit("live/logs/main.tf", "key = \"logs\"", "key = \"app\"");
    assert_eq!(
        verdicts(&workspace, &[], 0),
        [
            "state_left_behind live/app test",
            "state_left_behind live/logs",
            "state_left_behind live/dns"
        ]
    );
    assert_eq!(all(&workspace, &["--list"]).stdout, "live/app\nlive/logs\n");
}

#[test]
fn an_object_that_changes_roots_gets_no_made_up_id() {
    let workspace = estate();
    workspace
        .write("live/logs/zone.tf", "resource \"aws_route53_zone\" \"z\" { name = \"a.test\" }")
        .edit("live/zones.yaml", "a.test, ", "");
    assert_eq!(verdicts(&workspace, &[], 1), ["moved_between_states live/dns"]);
    assert!(!all(&workspace, &[]).stdout.contains(".id}"));
}

#[test]
fn a_name_that_goes_from_one_environment_to_another_may_be_two_objects() {
    let workspace = Workspace::empty();
    let code = "provider \"aws\" {}\nvariable \"names\" {}\nresource \"aws_iam_role\" \"r\" {\nfor_each = toset(var.names)\nname = each.key\n}";
    let set = |test: &str, prod: &str| {
        workspace.write("app/test.tfvars", format!("names = [\"app\", {test}]"));
        workspace.write("app/prod.tfvars", format!("names = [\"app\", {prod}]"))
    };
    set("\"reports\"", "").write("app/main.tf", code).commit("");
    assert_eq!(verdicts(set("", "\"reports\""), &[], 0), ["moved_between_states app test"]);
}

#[test]
fn var_files_name_the_environments_and_one_that_matches_nothing_is_no_pass() {
    let workspace = estate();
    let patterns = r#"var_files = ["values/{env}/common.tfvars", "values/{env}/{name}.tfvars", "{root}/all.tfvars"]"#;
    workspace.write(".guard.toml", patterns).write("live/logs/all.tfvars", "env = \"x\"");
    workspace
        .write("values/eu/common.tfvars", "names = [\"one\"]")
        .write("values/eu/logs.tfvars", "names = [\"ann\", \"bob\"]")
        .commit("");
    workspace.write("values/eu/common.tfvars", "names = []");
    assert_eq!(verdicts(&workspace, &[], 1), ["stateful_destroy live/app eu"]);

    undo(&workspace).shell("git mv live/app/config/prod.tfvars values/eu/app.tfvars").exits(0);
    assert_eq!(verdicts(&workspace, &[], 0), [""; 0]);
    assert_eq!(
        verdicts(workspace.edit("values/eu/app.tfvars", ", \"cy\"", ""), &[], 1),
        ["stateful_destroy live/app eu"]
    );

    undo(&workspace).edit(".guard.toml", "common", "comon");
    all(&workspace, &[]).exits(2).says("comon.tfvars\" in var_files matches no file");
    all(&workspace, &["--list"]).exits(2);
}

#[test]
fn three_dots_leave_out_what_the_base_has_gained() {
    let workspace = estate();
    workspace
        .edit("live/zones.yaml", "]", ", c.test]")
        .commit("")
        .shell("git branch newer && git reset -q --hard HEAD^")
        .exits(0);
    for flags in [&["--all"][..], &["live/dns"]] {
        let diff = |base: &str| workspace.guard(&[&["diff", "--base", base], flags].concat());
        diff("newer").exits(1).says("behind newer");
        diff("newer..HEAD").exits(1).says("behind newer,");
        diff("newer...").exits(0);
        diff("newer...HEAD").exits(0);
        diff("HEAD...newer").exits(2).says("must end at HEAD");
    }
}

#[test]
fn each_of_many_plans_finds_its_own_code() {
    let workspace = Workspace::empty();
    workspace.copy("tests/fixtures/causes");
    workspace.shell("mkdir -p out/tainted && mv tainted/plan.json out/tainted/tfplan.json && mv timestamp_name/plan.json out/timestamp_name.tfplan").exits(0);
    let files = workspace.guard(&["check", "out", "--format", "json"]).exits(1).each("file");
    assert_eq!(files, ["timestamp_name/main.tf", "tainted/main.tf"]);
}

#[test]
fn a_first_approval_holds_only_for_its_root_where_two_have_the_same_names() {
    let workspace = Workspace::empty();
    let code = "provider \"aws\" {}\nresource \"aws_dynamodb_table\" \"t\" { name = \"orders\" }";
    workspace.write("test/main.tf", code).write("prod/main.tf", code).commit("");
    let report = all(workspace.edit("test/main.tf", "orders", "sales"), &["--format", "json"])
        .exits(1)
        .json();
    workspace.write(".guard.toml", report["findings"][0]["approvals"][0]["toml"].as_str().unwrap());
    workspace.edit("prod/main.tf", "orders", "sales");
    assert_eq!(verdicts(&workspace, &[], 1), ["stateful_destroy prod"]);
}

#[test]
fn a_change_that_loosens_its_settings_gets_a_warning_and_what_they_hide_is_counted() {
    let workspace = estate();
    let strict = "protect = ['aws_iam_user']\nmax_destroy = 5\n";
    workspace.write(".guard.toml", strict).commit("");
    workspace.edit("live/logs/main.tf", "[\"ann\", \"bob\"]", "[\"ann\"]");
    let hiding = [
        (".guard.toml", format!("{strict}ignore = ['module.m']"), "ignore  gains \"module.m\""),
        (
            ".guard.toml",
            format!("{strict}[rules]\nstateful_destroy = 'off'"),
            "stateful_destroy  becomes",
        ),
        ("live/logs/.guard.toml", format!("{strict}ignore = ['*']"), "live/logs/.guard.toml"),
    ];
    for (file, settings, words) in hiding {
        workspace.write(".guard.toml", strict).write(file, settings);
        for ran in [all(&workspace, &[]), workspace.guard(&["diff", "live/logs", "--base", "HEAD"])]
        {
            ran.exits(0)
                .says("Passed: 1 warning. Settings and approvals hid 1 finding.")
                .says(words);
        }
        assert_eq!(all(&workspace, &["--format", "json"]).json()["hidden"], 1);
    }
    undo(&workspace).write(".guard.toml", "allow = ['aws_s3_bucket.a']\nmax_destroy = 6");
    all(&workspace, &[]).exits(0).says("loses \"aws_iam_user\"").says("max_destroy  rises");
    workspace.write(
        ".guard.toml",
        format!("{strict}allow = ['aws_s3_bucket.a']\n[rules]\nlegacy_splat = 'warning'"),
    );
    all(&workspace, &[]).exits(0).says("no findings");
}
