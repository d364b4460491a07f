//! What `check` reads, and what it refuses to judge.

use serde_json::{Value, json};

use crate::check::{FORMATS, check, edited, fixture};
use crate::support::{GUARD, Ran, Workspace, encodings};

#[test]
fn however_a_plan_was_saved_it_gets_the_same_report() {
    let plan = fixture("cascade_shift");
    let clean = check(&plan, &[]).stdout;
    let pretty = format!("{:#}", serde_json::from_str::<Value>(&plan).unwrap());
    let wrapped =
        format!("[command]/bin/terraform show -json tfplan\n{plan}\n::debug::exitcode: 0\n");
    for variant in [plan.clone(), pretty, wrapped].iter().flat_map(|it| encodings(it)) {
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
    let deep = format!("{{\"x\":{}{}}}", "[".repeat(100_000), "]".repeat(100_000));
    let unmarked: String = plan.chars().flat_map(|it| [it, '\0']).collect();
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
        (edited("ok_noop", |it| it["resource_changes"] = "x".into()), "damaged"),
        (edited("ok_noop", |it| it["resource_changes"][0]["address"] = "?".into()), "damaged"),
    ] {
        check(input, &[]).exits(2).says(cause).says("terraform show -json tfplan");
    }
    check(edited("ok_noop", |it| it["format_version"] = "2.0".into()), &[])
        .exits(2)
        .says("version \"2.0\"");
    let unknown =
        edited("ok_noop", |it| it["resource_changes"][0]["change"]["actions"] = json!(["melt"]));
    for format in FORMATS {
        check(&unknown, &["--format", format]).exits(2).says("\"melt\"");
    }
    check(deep, &[]).exits(2).says("120 levels");
    Workspace::empty().guard(&["check", "none.json"]).exits(2).says("none.json");
}
