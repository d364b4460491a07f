//! Fingerprints, approvals, the size of a report, and where it is written.

use serde_json::{Value, json};

use crate::lint::BAD;
use crate::support::{Ran, Workspace, read, repository};

fn fixture(name: &str) -> String {
    read(repository(&format!("tests/fixtures/plans/{name}.json")))
}

fn check(plan: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
    Workspace::empty().write("plan.json", plan).guard(&[&["check", "plan.json"], flags].concat())
}

fn fingerprint(plan: impl AsRef<[u8]>) -> String {
    check(plan, &["--format=json"]).each("fingerprint").remove(0)
}

fn plan_of(changes: impl IntoIterator<Item = (String, &'static str, Value, Value)>) -> String {
    let entry = |(address, actions, before, after): (String, &str, Value, Value)| {
        let actions: Vec<&str> = actions.split(' ').collect();
        json!({ "address": address, "change": { "actions": actions, "before": before, "after": after } })
    };
    json!({ "format_version": "1.2", "resource_changes": Value::from_iter(changes.into_iter().map(entry)) })
        .to_string()
}

#[test]
fn a_fingerprint_follows_the_change_and_nothing_else() {
    let shift = fixture("s3_shift_middle");
    let mut reordered: Value = serde_json::from_str(&shift).unwrap();
    reordered["resource_changes"].as_array_mut().unwrap().reverse();
    assert_eq!(fingerprint(&shift), fingerprint(reordered.to_string()));
    assert_ne!(fingerprint(&shift), fingerprint(shift.replace("gd-archive", "gd-other")));
    let secret = fixture("sensitive_tag_shift");
    assert_eq!(fingerprint(&secret), fingerprint(secret.replace("S3CR3T", "0TH3R5")));

    let opens = |port: u16| {
        let rule = |port| json!({ "from_port": port, "to_port": port, "protocol": "tcp", "cidr_blocks": ["0.0.0.0/0"] });
        let group = json!({ "ingress": [rule(443), rule(port)] });
        fingerprint(plan_of([("aws_security_group.a".into(), "create", Value::Null, group)]))
    };
    assert_ne!(opens(22), opens(5432));
    let drops = |time: &str| {
        let database = json!({ "id": "db-1", "identifier": "a", "latest_restorable_time": time });
        fingerprint(plan_of([("aws_db_instance.a".into(), "delete", database, Value::Null)]))
    };
    assert_eq!(drops("10:00"), drops("10:05"));
    // Users keep these in their settings, so a release must not change them.
    insta::assert_snapshot!("stable_fingerprints", [opens(22), drops("10:00")].join("\n"));
}

#[test]
fn an_approval_accepts_its_finding_and_no_other_rule_takes_it_up() {
    let plan = fixture("s3_shift_middle");
    let own = fingerprint(&plan);
    for format in ["text", "markdown", "sarif", "github"] {
        check(&plan, &["--format", format]).exits(1).says(&own).says("[[approval]]");
    }
    check(&plan, &["--approve", &own.to_uppercase()]).exits(0).says("no findings");
    let other = check(fixture("s3_remove_last"), &["--approve", &own, "--format=json"]).exits(1);
    assert_eq!(other.each("rule"), ["stateful_destroy", "unused_approval"]);
}

#[test]
fn check_and_lint_share_one_list() {
    let workspace = Workspace::empty();
    workspace
        .write("a/main.tf", BAD)
        .write("b/main.tf", BAD)
        .write("plan.json", fixture("s3_remove_last"));
    let run = |command: &[&str]| workspace.guard(&[command, &["--format=json"]].concat());
    let mut all = run(&["lint"]).each("fingerprint");
    assert_ne!(all.first(), all.last());
    all.extend(run(&["check", "plan.json"]).each("fingerprint"));
    workspace
        .write(".guard.toml", format!("approve = {all:?}"))
        .write("a/main.tf", format!("\n\n{BAD}"));
    assert!(run(&["lint"]).exits(0).each("rule").is_empty());
    assert!(run(&["check", "plan.json"]).exits(0).each("rule").is_empty());
    workspace.write("b/main.tf", "");
    assert_eq!(run(&["lint"]).exits(0).each("rule"), ["unused_approval"]);
    assert!(run(&["lint", "b"]).exits(0).each("rule").is_empty());
}

#[test]
fn text_fits_a_screen_and_json_is_whole() {
    let bucket = |number: usize| json!({ "bucket": format!("bucket-{number}") });
    let migration = plan_of((0..200).flat_map(|number| {
        [
            (format!("aws_s3_bucket.a[{number}]"), "delete", bucket(number), Value::Null),
            (
                format!("aws_s3_bucket.a[\"bucket-{number}\"]"),
                "create",
                Value::Null,
                bucket(number),
            ),
        ]
    }));
    let text = check(&migration, &[]).exits(1).says("all 200 moved blocks").says("--moved").stdout;
    assert!(text.lines().count() <= 61 && !text.contains("moved {"), "{text}");
    let fix = &check(&migration, &["--format=json"]).json()["findings"][0]["fixes"][0];
    assert_eq!((&fix["kind"], fix["moves"].as_array().unwrap().len()), (&json!("add_moves"), 200));

    let piped = check(&migration, &["--moved", "-"]).exits(1);
    assert_eq!(piped.stdout, fix["code"]);
    assert!(piped.stderr.contains("unmoved_rename"));
    assert!(check(&migration, &["--state-mv", "-"]).exits(1).stdout.starts_with("#!/bin/sh"));
    check(&migration, &["--moved=-", "--state-mv=-"]).exits(2).says("only one");

    let losses = (0..60)
        .map(|number| (format!("aws_s3_bucket.b{number}"), "delete", bucket(number), Value::Null));
    let text = check(plan_of(losses), &[]).exits(1).says("and 10 more findings").stdout;
    assert_eq!(text.matches("error[").count(), 50);
}

#[test]
fn a_secret_id_stays_out_of_the_script() {
    let mut plan: Value = serde_json::from_str(&fixture("s3_shift_middle")).unwrap();
    for entry in plan["resource_changes"].as_array_mut().unwrap() {
        let id = format!("S3CR3T-{}", entry["index"]);
        entry["change"]["before"]["id"] = id.into();
        entry["change"]["before_sensitive"] = json!({ "id": true });
    }
    let script = check(plan.to_string(), &["--state-mv=-"]).exits(1).stdout;
    assert!(script.contains("\nstate mv ") && !script.contains("S3CR3T"), "{script}");
}

#[test]
fn an_errored_plan_exits_2_with_its_findings_and_fixes() {
    let mut plan: Value = serde_json::from_str(&fixture("block_rename")).unwrap();
    plan["errored"] = true.into();
    let ran =
        check(plan.to_string(), &["--moved=-"]).exits(2).says("errored").says("unmoved_rename");
    assert!(ran.stdout.starts_with("moved {"));
}

#[test]
fn look_alikes_get_no_script() {
    let ran =
        check(fixture("foreach_ambiguous"), &["--state-mv=-"]).exits(1).says("no safe script");
    assert_eq!(ran.stdout, "");
}

#[test]
fn a_write_error_names_the_users_file() {
    let ran = check(fixture("block_rename"), &["--moved=no/such.tf"]).exits(2).says("no/such.tf: ");
    assert!(!ran.stderr.contains(".tmp"), "{}", ran.stderr);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_or_closed_stream_keeps_the_exit_code_meaningful() {
    let workspace = Workspace::empty();
    workspace.write("plan.json", fixture("block_rename")).write("main.tf", "");
    for (command, code) in [
        ("check none.json 2>/dev/full", 2),
        ("check plan.json --moved a.txt 2>/dev/full", 1),
        ("check plan.json --moved a.txt 2>&-", 1),
        ("check plan.json >/dev/full 2>&1", 2),
        ("check plan.json --moved - >/dev/full", 2),
        ("protect 2>/dev/full", 0),
        ("completions bash >/dev/full 2>&1", 2),
        ("lint --nonsense 2>/dev/full", 2),
    ] {
        workspace.shell(&format!("terraform-provider-guard {command}")).exits(code);
    }
}

#[cfg(unix)]
#[test]
fn a_dangling_link_to_the_settings_is_an_error() {
    let workspace = Workspace::empty();
    workspace.write("main.tf", "").write("plan.json", fixture("ok_noop"));
    std::os::unix::fs::symlink("gone.toml", workspace.path(".guard.toml")).unwrap();
    for command in [&["check", "plan.json"][..], &["lint"], &["protect"]] {
        workspace.guard(command).exits(2).says(".guard.toml: this is a link");
    }
}

#[test]
fn the_printed_approval_lets_a_critical_or_protected_object_go() {
    for (rule, address, stored) in [
        ("critical_destroy", "aws_vpc.a", json!({ "id": "vpc-1" })),
        (
            "protected_destroy",
            "aws_instance.a",
            json!({ "id": "i-1", "disable_api_termination": true }),
        ),
    ] {
        let workspace = Workspace::empty();
        workspace
            .write("plan.json", plan_of([(address.into(), "delete create", stored, json!({}))]));
        let refusal = workspace.guard(&["check", "plan.json"]).exits(1).says(rule);
        let lines = refusal.stdout.lines().skip_while(|line| line.trim() != "[[approval]]");
        let approval = Vec::from_iter(lines.take_while(|line| !line.trim().is_empty()));
        workspace.write(".guard.toml", approval.join("\n"));
        workspace.guard(&["check", "plan.json"]).exits(0).says("no findings");
    }
}
