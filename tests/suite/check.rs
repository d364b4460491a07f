//! The `check` command, on real plans.

use serde_json::{Value, json};

use crate::support::{Ran, Workspace, read, repository, undated};

pub const FORMATS: [&str; 5] = ["text", "json", "markdown", "sarif", "github"];

pub fn fixture(name: &str) -> String {
    read(repository(&format!("tests/fixtures/plans/{name}.json")))
}

pub fn edited(name: &str, edit: impl FnOnce(&mut Value)) -> String {
    let mut plan = serde_json::from_str(&fixture(name)).unwrap();
    edit(&mut plan);
    plan.to_string()
}

fn check_in(workspace: &Workspace, plan: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
    workspace.write("plan.json", plan).guard(&[&["check", "plan.json"], flags].concat())
}

pub fn check(plan: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
    check_in(&Workspace::empty(), plan, flags)
}

fn rules(name: &str, flags: &[&str]) -> Vec<String> {
    check(fixture(name), &[flags, &["--format=json"]].concat()).each("rule")
}

#[test]
fn messages() {
    for name in [
        "cascade_shift",
        "module_count_shift",
        "move_into_module",
        "foreach_ambiguous",
        "foreach_crossed_moved_ec2",
        "foreach_emptied",
        "dynamodb_forced_replace",
        "ingress_all_ipv6",
        "ok_moved_complete",
    ] {
        insta::assert_snapshot!(name, undated(&check(fixture(name), &[]).stdout));
    }
    insta::assert_snapshot!(
        "refactor",
        check(fixture("ok_append"), &["--refactor", "--allow=a.b"]).stdout
    );
    for format in &FORMATS[1..] {
        let output = check(fixture("foreach_key_odd_chars"), &["--format", format]).exits(1).stdout;
        insta::assert_snapshot!(
            *format,
            undated(&output).replace(env!("CARGO_PKG_VERSION"), "VERSION")
        );
    }
}

#[test]
fn no_secret_or_copy_of_one_is_printed() {
    let mark = |name: &str, marks: Value| {
        edited(name, |plan| {
            for entry in plan["resource_changes"].as_array_mut().unwrap() {
                entry["change"]["before_sensitive"] = marks.clone();
                entry["change"]["after_sensitive"] = marks.clone();
            }
        })
    };
    for (plan, secret) in [
        (fixture("sensitive_tag_shift"), "S3CR3T"),
        (mark("sensitive_tag_shift", json!({ "name": true, "tags": { "Token": true } })), "S3CR3T"),
        (mark("sensitive_tag_shift", json!({ "name": true })), "bot-green"),
        (mark("ec2_shift_middle", json!({ "tags": true })), "wiki"),
        (mark("s3_remove_last", json!({ "tags": { "Team": true } })), "ledger"),
        (mark("s3_shift_middle", json!(true)), "gd-archive"),
        (
            fixture("sensitive_tag_shift")
                .replace(r#""after_sensitive":{"#, r#""after_sensitive":{"name":true,"#),
            "bot-red",
        ),
    ] {
        assert!(plan.contains(secret));
        for format in FORMATS {
            let ran = check(&plan, &["--format", format]).exits(1);
            assert!(!(ran.stdout + &ran.stderr).contains(secret), "{secret} as {format}");
        }
    }
}

#[test]
fn the_printed_approval_is_toml_and_approves_that_loss_alone() {
    let workspace = Workspace::empty();
    let plan = fixture("foreach_emptied").replace("carts", "it's $HOME `x`");
    let text = check_in(&workspace, plan, &[]).exits(1).stdout;
    let entries = Vec::from_iter(text.split("\n\n").filter(|it| it.starts_with("  [[approval]]")));
    let run = |entries: &[&str]| {
        workspace.write(".guard.toml", entries.join("\n")).guard(&["check", "plan.json"])
    };
    run(&entries).exits(0).says("no findings");
    run(&entries[1..]).exits(1).says("it's $HOME");
}

#[test]
fn approvals_and_limits() {
    let [bob, carol, dave] = [1, 2, 3].map(|at| format!("--allow=aws_s3_bucket.archive[{at}]"));
    assert_eq!(rules("s3_shift_middle", &[&bob]), ["index_shift"]);
    assert_eq!(rules("s3_shift_middle", &[&carol, &dave]), ["stateful_destroy"]);
    assert!(rules("s3_shift_middle", &[&bob, &carol, &dave]).is_empty());
    assert_eq!(
        rules("s3_remove_last", &["--allow=aws_s3_bucket.archive"]),
        ["stateful_destroy", "unused_approval"]
    );
    assert!(rules("s3_remove_last", &["--ignore=aws_s3_*"]).is_empty());
    assert_eq!(rules("ok_pool_scale_down", &["--protect=aws_inst*"]), ["stateful_destroy"]);
    assert_eq!(rules("ok_stateless_replace", &["--max-destroy=1"]), ["mass_destroy"]);
    assert!(rules("ok_stateless_replace", &["--max-destroy=2"]).is_empty());
    assert!(rules("ok_moved_complete", &["--refactor"]).is_empty());
    assert_eq!(rules("ok_forget", &["--refactor"]), ["not_a_refactor"]);
    check(fixture("ok_noop"), &["--allow=carol"]).exits(2).says("address");
}

#[test]
fn settings() {
    let with = |settings: &str, name: &str| {
        check_in(
            Workspace::empty().write(".guard.toml", settings),
            fixture(name),
            &["--format=json"],
        )
    };
    with("allow = ['aws_dynamodb_table.events']", "replace_flag").exits(0);
    with("ignore = ['module.svc']", "module_count_shift").exits(0);
    with("protect = ['random_*']", "ok_random_pool_scale_down").exits(1);
    with("max_destroy = 0", "ok_pool_scale_down").exits(1);
    assert_eq!(
        with("rules.open_ingress = 'warning'", "gcp_firewall_ssh_open").exits(0).each("severity"),
        ["warning"]
    );
    // Data is still protected when the rule that would have explained its loss is off.
    assert_eq!(
        with("rules.index_shift = 'off'", "s3_shift_middle").exits(1).each("rule"),
        ["stateful_destroy"]
    );
}

#[test]
fn moved_writes_a_new_file_and_never_another() {
    let workspace = Workspace::empty();
    let write = |name: &str, file: &str| check_in(&workspace, fixture(name), &["--moved", file]);
    let blocks =
        "moved {\n  from = aws_dynamodb_table.events\n  to   = aws_dynamodb_table.journal\n}\n";
    write("block_rename", "moved.tf").exits(1);
    write("block_rename", "moved.tf").exits(1);
    write("foreach_no_moved", "moved.tf").exits(2).says("never overwrites");
    assert_eq!(read(workspace.path("moved.tf")), blocks);
    write("block_rename", "no/folder.tf").exits(2);
    write("s3_shift_middle", "shift.tf").exits(1).says("was not written");
    assert_eq!(std::fs::read_dir(workspace.path("")).unwrap().count(), 2);
}
