//! What `check` reads, and what it refuses to judge.

use serde_json::{Value, json};

use crate::check::{FORMATS, check, edited, fixture};
use crate::support::{GUARD, Ran, Workspace, encodings, read, repository};

fn fault(name: &str) -> String {
    read(repository(&format!("tests/fixtures/faults/check/{name}")))
}

#[test]
fn however_a_plan_was_saved_it_gets_the_same_report() {
    let plan = fixture("cascade_shift");
    let clean = check(&plan, &[]).stdout;
    let pretty = format!("{:#}", serde_json::from_str::<Value>(&plan).unwrap());
    let wrapped = format!(
        "[command]/bin/terraform show -json tfplan\n{plan}\n::debug::stdout: {plan}\n::debug::exitcode: 0\n"
    );
    for variant in [plan.clone(), pretty, wrapped].iter().flat_map(|text| encodings(text)) {
        assert_eq!(check(variant, &[]).exits(1).stdout, clean);
    }
    let workspace = Workspace::empty();
    let file = std::fs::File::open(workspace.write("p", plan).path("p")).unwrap();
    assert_eq!(
        Ran::from(workspace.program(GUARD).args(["check", "-"]).stdin(file)).exits(1).stdout,
        clean
    );
}

#[test]
fn what_is_not_a_whole_plan_is_named_and_never_passes() {
    let plan = fixture("ok_noop");
    let deep =
        format!("{{\"variables\":{{\"x\":{}{}}}}}", "[".repeat(100_000), "]".repeat(100_000));
    let unmarked: String = plan.chars().flat_map(|letter| [letter, '\0']).collect();
    for (input, cause) in [
        (" \n".to_owned(), "is empty"),
        (plan[..plan.len() / 2].to_owned(), "cut off"),
        (plan.trim_end().strip_suffix('}').unwrap().to_owned(), "cut off"),
        (plan.repeat(2), "more than one"),
        (unmarked, "UTF-16"),
        (json!({ "version": 4, "lineage": "x", "resources": [] }).to_string(), "a state"),
        (json!({ "format_version": "1.0", "values": {} }).to_string(), "a state"),
        (json!({ "format_version": "1.0" }).to_string(), "not a plan"),
        ("{\"@level\":\"info\"}\n{\"@level\":\"info\"}\n".to_owned(), "event stream"),
        ("Terraform will perform the following actions:\n".to_owned(), "text output"),
        ("[]".to_owned(), "no line of it"),
        (edited("ok_noop", |plan| plan["resource_changes"] = "x".into()), "damaged"),
        (edited("ok_noop", |plan| plan["resource_changes"][0]["address"] = "?".into()), "damaged"),
    ] {
        check(input, &[]).exits(2).says(cause).says("terraform show -json tfplan");
    }
    check(edited("ok_noop", |plan| plan["format_version"] = "2.0".into()), &[])
        .exits(2)
        .says("version \"2.0\"");
    let unknown = edited("ok_noop", |plan| {
        plan["resource_changes"][0]["change"]["actions"] = json!(["melt"])
    });
    for format in FORMATS {
        check(&unknown, &["--format", format]).exits(2).says("\"melt\"");
    }
    check(deep, &[]).exits(2).says("120 levels");
    Workspace::empty().guard(&["check", "none.json"]).exits(2).says("none.json");
}

#[test]
fn damage_is_reported_with_its_position_and_never_quoted() {
    let plan = fault("bracket_missing.json");
    let column = plan.find("\":],").unwrap() + 3;
    check(plan, &[]).exits(2).says(&format!("plan.json:1:{column}: the JSON is damaged"));

    let start = "wrapper\n{\"format_version\": \"1.2\",\n";
    let entry = r#""resource_changes": [{"address": "a.b","#;
    for (rest, expected) in [
        ("\"é\": [1 S3CR3T]}".to_owned(), ":3:9: the JSON is damaged: expected `,` or `]`"),
        ("\"x\": {\"y\": {\n \"z\": S3CR3T}}}".to_owned(), ":4:7: the JSON is damaged"),
        ("\"errored\": \"S3CR3T\"}".to_owned(), ":3:19: the plan is damaged"),
        (format!("{entry}\n\"change\": \"S3CR3T\"}}]}}"), ":4:18: the plan is damaged"),
        (format!("{entry}\n\"change\": {{}}}}]}}"), ":4:12: the plan is damaged: missing field"),
        (format!("{entry} \"change\": {{\"actions\": []}}}}]}}"), ":3:22: the plan is damaged"),
        ("\"resource_changes\": [], \"resource_changes\": []}".to_owned(), "appears twice"),
        ("\"resource_changes\": []},\"x\": 1}".to_owned(), ":3:24: the JSON is damaged"),
        ("\"resource_changes\": []}\n\"x\": 1}".to_owned(), ":4:1: the JSON is damaged"),
    ] {
        let ran = check(format!("{start}{rest}"), &[]).exits(2).says(expected);
        assert!(!(ran.stdout + &ran.stderr).contains("S3CR3T"));
    }
    check(b"{\"format_version\":\"1.2\",\"planned_values\":{},\"x\":\"\xe9\"}", &[])
        .exits(2)
        .says(":1:50: the JSON is not valid UTF-8");
}

#[test]
fn a_plan_that_lost_a_change_is_not_judged() {
    check(fault("no_resource_changes.json"), &[]).exits(2).says("aws_s3_bucket.archive[0]");
    let without_the_delete = edited("s3_remove_last", |plan| {
        let changes = plan["resource_changes"].as_array_mut().unwrap();
        changes.retain(|entry| entry["change"]["actions"] != json!(["delete"]));
    });
    check(without_the_delete, &[]).exits(2).says("has no entry for it");
}

#[test]
fn a_second_plan_is_never_dropped() {
    let (harmless, harmful) = (fixture("ok_noop"), fixture("s3_remove_last"));
    let wide: String = harmful.chars().flat_map(|letter| [letter, '\0']).collect();
    let long_prefix = "x".repeat(600_000);
    for input in [
        fault("second_plan.json"),
        format!("{harmless}\n{long_prefix} {harmful}"),
        format!("{harmless}\n[prod] {wide}"),
        format!("{harmless}\n::debug::stdout: {harmless}\n::debug::stdout: {harmful}"),
    ] {
        check(input, &[]).exits(2).says("more than one");
    }
    check(format!("[prod] {harmful}\n{harmless}"), &[]).exits(2).says(":1:1: this line holds");
}

#[test]
fn a_deferred_change_is_an_error_if_it_destroys() {
    let plan = fault("deferred_delete.json");
    let ran = check(&plan, &["--format=json"]).exits(1).says("aws_s3_bucket.archive[3]");
    assert_eq!(ran.each("rule"), ["unverifiable"]);
    check(&plan, &["--ignore=aws_s3_bucket.archive"]).exits(0).says("no findings");

    let mut plan: Value = serde_json::from_str(&plan).unwrap();
    let change = &mut plan["deferred_changes"][0]["resource_change"];
    change["address"] = "aws_s3_bucket.archive[*]".into();
    change["change"]["actions"] = json!(["create"]);
    assert_eq!(check(plan.to_string(), &["--format=json"]).exits(0).each("severity"), ["warning"]);
    check(plan.to_string(), &["--refactor"]).exits(1);
}

#[test]
fn a_refactor_changes_no_output_and_invokes_no_action() {
    let outputs = fault("crossed_outputs.json");
    check(&outputs, &[]).exits(0);
    let ran = check(&outputs, &["--refactor"]).exits(1).says("output.by_user").says("output.list");
    assert!(!ran.stdout.contains("alice"));
    check(&outputs, &["--refactor", "--ignore=output.*"]).exits(0);

    let action = fault("invokes_action.json");
    check(&action, &[]).exits(0);
    check(&action, &["--refactor"]).exits(1).says("action.local_command.x");
}

#[test]
fn the_redacted_form_of_hcp_terraform_is_read() {
    let mut plan = json!({ "plan_format_version": "1.2", "provider_format_version": "1.0" });
    check(plan.to_string(), &[]).exits(0);
    let whole: Value = serde_json::from_str(&fixture("s3_shift_middle")).unwrap();
    plan["resource_changes"] = whole["resource_changes"].clone();
    assert_eq!(check(plan.to_string(), &["--format=json"]).exits(1).each("rule"), ["index_shift"]);
}

#[cfg(unix)]
#[test]
fn a_plan_saved_by_hcp_terraform_is_handed_to_show() {
    let workspace = Workspace::empty();
    workspace
        .write("tfplan", fault("remote_plan_bookmark"))
        .write("remote.json", fixture("s3_shift_middle"))
        .write("cli", "#!/bin/sh\n[ \"$1 $2\" = 'show -json' ] && cat remote.json\n");
    workspace.shell("chmod +x cli").exits(0);
    workspace.guard(&["check", "tfplan", "--cli=./cli"]).exits(1).says("index_shift");
    workspace.shell("terraform-provider-guard check - <tfplan").exits(2).says("HCP Terraform");
}

#[test]
fn invalid_json_never_exits_0() {
    const STRAY: &[u8] = b"{}[]\",:\\x0-. \n\0\xff";
    let compact = fixture("ok_noop");
    let pretty = format!("{:#}", serde_json::from_str::<Value>(&compact).unwrap());
    let mut rng = fastrand::Rng::with_seed(9);
    let mut invalid = 0;
    while invalid < 300 {
        let mut bytes = if rng.bool() { &compact } else { &pretty }.trim_end().as_bytes().to_vec();
        // Most bytes are inside strings, where little can break.
        let marks = (0..bytes.len()).filter(|&at| STRAY[..7].contains(&bytes[at]));
        let at = rng.choice(marks.collect::<Vec<_>>()).unwrap();
        match rng.u8(..5) {
            0 => bytes.insert(at, *rng.choice(STRAY).unwrap()),
            1 => bytes[at] = *rng.choice(STRAY).unwrap(),
            2 => bytes.truncate(at),
            3 => drop(bytes.remove(at)),
            _ => drop(bytes.drain(at..bytes.len().min(at + rng.usize(1..400)))),
        }
        if serde_json::from_slice::<Value>(&bytes).is_err() {
            invalid += 1;
            check(&bytes, &[]).exits(2);
        }
    }
}
