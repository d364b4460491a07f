//! Why `check` says that an object is replaced, on real plans with their code.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Workspace, read, repository, undated};

fn case(name: &str) -> Workspace {
    let workspace = Workspace::empty();
    workspace.copy(&format!("tests/fixtures/causes/{name}"));
    workspace
}

fn verdicts(report: &Value) -> Vec<[&Value; 3]> {
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| [&finding["rule"], &finding["severity"], &finding["fingerprint"]])
        .collect()
}

#[test]
fn each_plan_gets_its_cause_and_the_code_changes_no_verdict() {
    let expected = read(repository("tests/fixtures/causes/expected.tsv"));
    assert!(expected.lines().count() > 16);
    for line in expected.lines().skip(1) {
        let [name, severity, rule, kind, address, words, _] =
            line.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("{line}")
        };
        let (workspace, elsewhere) = (case(name), Workspace::empty());
        let report = workspace.guard(&["check", "plan.json", "--format", "json"]).json();
        let findings = report["findings"].as_array().unwrap();
        assert_eq!(findings.is_empty(), severity == "none", "{name}");
        assert!(
            findings
                .iter()
                .all(|finding| finding["rule"] == rule && finding["severity"] == severity),
            "{name}: {report}"
        );
        let causes = Vec::from_iter(
            findings.iter().flat_map(|finding| finding["causes"].as_array()).flatten(),
        );
        if !kind.is_empty() {
            assert!(
                causes.iter().all(|cause| cause["kind"] == kind)
                    && causes.iter().any(|cause| cause["address"] == address),
                "{name}: {causes:?}"
            );
        }
        words.split(';').fold(workspace.guard(&["check", "plan.json"]), |ran, word| ran.says(word));
        elsewhere.write("plan.json", read(workspace.path("plan.json")));
        assert_eq!(
            verdicts(&elsewhere.guard(&["check", "plan.json", "--format", "json"]).json()),
            verdicts(&report),
            "{name}"
        );
    }
}

#[test]
fn messages() {
    for name in [
        "module_depends_on",
        "deferred_data_via_local",
        "wrong_tfvars",
        "import_then_replace",
        "two_owners_one_object",
    ] {
        insta::assert_snapshot!(name, undated(&case(name).guard(&["check", "plan.json"]).stdout));
    }
    let comment =
        case("wrong_tfvars").guard(&["check", "plan.json", "--format", "markdown"]).stdout;
    assert_eq!(comment.matches("<details>").count(), 1, "{comment}");
}

/// The rules that fire when an object like one that stays is created, or else deleted.
fn beside(ty: &str, kept: Value, other: Value, is_created: bool) -> BTreeSet<String> {
    let other = match is_created {
        true => {
            json!({ "actions": ["create"], "after": other, "after_unknown": { "id": true, "arn": true } })
        }
        false => json!({ "actions": ["delete"], "before": other }),
    };
    let changes =
        [("a", json!({ "actions": ["no-op"], "before": kept, "after": kept })), ("b", other)];
    let changes = changes
        .map(|(name, change)| json!({ "address": format!("{ty}.{name}"), "change": change }));
    let workspace = Workspace::empty();
    workspace.write(
        "plan.json",
        json!({ "format_version": "1.2", "resource_changes": changes }).to_string(),
    );
    workspace.guard(&["check", "plan.json", "--format", "json"]).each("rule").into_iter().collect()
}

#[test]
fn objects_that_only_look_alike_share_nothing() {
    let permission = |function: &str| json!({ "id": "allow", "statement_id": "allow", "function_name": function });
    let file = |bucket: &str| json!({ "id": "index.html", "key": "index.html", "bucket": bucket });
    let task = |revision: u8| json!({ "id": "web", "family": "web", "arn": format!("arn:aws:ecs:r:1:task-definition/web:{revision}") });
    let secret = |uid: &str| json!({ "id": "apps/db", "metadata": [{ "name": "db", "namespace": "apps", "uid": uid }] });
    let service =
        json!({ "id": "p/run.googleapis.com", "project": "p", "service": "run.googleapis.com" });
    let without_ids = |mut object: Value| {
        object.as_object_mut().unwrap().retain(|name, _| name != "id" && name != "arn");
        object
    };
    for (ty, kept, other) in [
        ("aws_lambda_permission", permission("one"), permission("two")),
        ("aws_s3_object", file("one"), file("two")),
        ("aws_ecs_task_definition", task(1), task(2)),
        ("google_project_service", service.clone(), service),
        ("aws_default_vpc", json!({ "id": "vpc-1" }), json!({ "id": "vpc-1" })),
        ("kubernetes_config_map", secret("in-one-cluster"), secret("in-another")),
        (
            "random_password",
            json!({ "id": "none", "length": 8 }),
            json!({ "id": "none", "length": 8 }),
        ),
    ] {
        assert!(beside(ty, kept.clone(), other.clone(), false).is_empty(), "{ty}");
        assert!(beside(ty, kept, without_ids(other), true).is_empty(), "{ty}");
    }
    assert!(beside("aws_s3_object", file("one"), file("one"), false).contains("shared_object"));
    assert!(
        beside("aws_s3_object", file("one"), without_ids(file("one")), true)
            .contains("shared_object")
    );
}

#[test]
fn a_late_read_alone_is_needless_and_beside_an_edit_or_a_new_source_it_is_not() {
    let verdicts = |edit: fn(&mut Value)| {
        let workspace = case("deferred_data_via_local");
        let mut plan: Value = serde_json::from_str(&read(workspace.path("plan.json"))).unwrap();
        plan["resource_changes"].as_array_mut().unwrap().iter_mut().for_each(edit);
        workspace
            .write("plan.json", plan.to_string())
            .guard(&["check", "plan.json", "--format", "json"])
            .each("severity")
    };
    assert_eq!(verdicts(|_| {}), ["error", "error"]);
    let with_an_edit = verdicts(|entry| {
        if entry["address"] == "aws_subnet.app" {
            entry["change"]["after"]["availability_zone"] = "us-east-1b".into();
            entry["change"]["replace_paths"] = json!([["availability_zone"], ["cidr_block"]]);
        }
    });
    // The subnet is then replaced in any case, and its machine with it.
    assert_eq!(with_an_edit, ["warning", "error"]);
    let with_a_new_source = verdicts(|entry| {
        if entry["address"] == "aws_vpc.main" {
            (entry["change"]["actions"], entry["change"]["before"]) =
                (json!(["create"]), Value::Null);
        }
    });
    assert_eq!(with_a_new_source, ["warning", "warning"]);
}
