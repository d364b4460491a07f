//! The provider functions.

use serde_json::{Value, json};

use crate::support::Workspace;

fn workspace() -> Workspace {
    let workspace = Workspace::new().since(8);
    workspace
        .write(
            "later.tf",
            "resource \"terraform_data\" \"t\" {}\nlocals { later = terraform_data.t.id }",
        )
        .init();
    workspace
}

fn outputs(calls: &[&str]) -> String {
    let output = |(n, call)| format!("output \"o{n}\" {{ value = provider::guard::{call} }}\n");
    calls.iter().enumerate().map(output).collect()
}

/// The planned value, with `"?"` wherever it is unknown.
fn planned(after: &Value, unknown: &Value) -> Value {
    match unknown {
        Value::Bool(true) => json!("?"),
        Value::Object(inner) => {
            let mut merged = after.clone();
            inner.iter().for_each(|(key, unknown)| merged[key] = planned(&after[key], unknown));
            merged
        }
        _ => after.clone(),
    }
}

#[test]
fn answers_are_unknown_only_where_they_must_be() {
    let cases = [
        (r#"keys_match({ a = local.later, "1" = 2 }, [1, "a", "a"])"#, json!(true)),
        (r#"keys_match(toset(["a"]), {})"#, json!(false)),
        (r#"keys_match(["a", local.later], ["a", "b"])"#, json!("?")),
        (r#"keys_match(["z", local.later], ["a", "b"])"#, json!(false)),
        (r#"keys_match(split(",", local.later), [])"#, json!("?")),
        (
            r#"keys_diff(["b", "a", "c"], { c = 1, d = 2 })"#,
            json!({ "only_in_a": ["a", "b"], "only_in_b": ["d"] }),
        ),
        (r#"keys_diff(["a"], ["a", local.later])"#, json!({ "only_in_a": [], "only_in_b": "?" })),
        (r#"keys_diff(["a"], [local.later])"#, json!("?")),
        (r#"strict_set(["b", 1.50, true])"#, json!(["1.5", "b", "true"])),
        (r#"strict_set([local.later])"#, json!("?")),
        (r#"key_by([], "n")"#, json!({})),
        (r#"key_by([{ n = local.later }], "n")"#, json!("?")),
        (
            r#"key_by([{ n = "a", id = local.later }, { n = 2, more = [0.1, null] }], "n")"#,
            json!({ "a": { "n": "a", "id": "?" }, "2": { "n": 2, "more": [0.1, null] } }),
        ),
        (
            r#"key_by(toset([{ n = "a", id = local.later }]), "n")"#,
            json!({ "a": { "n": "a", "id": "?" } }),
        ),
        (
            r#"key_by(tolist([{ n = "a", s = toset([1]) }]), "n") == tomap({ a = { n = "a", s = toset([1]) } })"#,
            json!(true),
        ),
    ];
    let workspace = workspace();
    workspace
        .write("main.tf", outputs(&cases.each_ref().map(|(call, _)| *call)))
        .plan()
        .is_silent();
    let plan = workspace.run(&["show", "-json", "tfplan"]).json();
    for (n, (call, expected)) in cases.iter().enumerate() {
        let change = &plan["output_changes"][format!("o{n}")];
        assert_eq!(planned(&change["after"], &change["after_unknown"]), *expected, "{call}");
    }
    workspace.apply_plan();
}

#[test]
fn key_by_feeds_for_each_while_other_attributes_are_unknown() {
    let workspace = workspace();
    let main = r#"resource "terraform_data" "d" {
                    for_each = provider::guard::key_by([{ name = "a", id = local.later }], "name")
                    input    = each.value.id
                  }"#;
    workspace
        .write("main.tf", main)
        .plan()
        .changes(&[r#"create terraform_data.d["a"]"#, "create terraform_data.t"]);
    workspace.apply_plan();
}

#[test]
fn errors_point_at_the_argument() {
    let workspace = workspace();
    for (call, parameter, cause) in [
        ("keys_match([], tolist(null))", "b", "it is null"),
        (r#"keys_diff("hunter2", [])"#, "a", "it is a string"),
        ("keys_diff([], [null])", "b", "position 0 is null"),
        ("strict_set({ a = 1 })", "list", "it is an object; write a list"),
        ("strict_set([[1]])", "list", "it has a list at position 0"),
        (r#"strict_set([1, local.later, "1", ""])"#, "list", "is empty (and 1 more)"),
        (
            r#"key_by([{ n = 1 }, { m = "hunter2" }], "n")"#,
            "list",
            r#"element 1 has no attribute "n", only "m""#,
        ),
        (r#"key_by(["hunter2"], "n")"#, "list", "element 0 is a string"),
        (r#"key_by([{ n = 1 }, { n = 1 }], "n")"#, "list", r#""1" is a duplicate"#),
        ("key_by([], tostring(null))", "attribute", "it is null"),
    ] {
        let refusal = workspace.write("main.tf", outputs(&[call])).plan().fails();
        let refusal =
            refusal.says(&format!("Invalid value for \"{parameter}\" parameter")).says(cause);
        assert!(
            refusal
                .text()
                .lines()
                .all(|line| line.starts_with("at: ") || !line.contains("hunter2"))
        );
    }
}
