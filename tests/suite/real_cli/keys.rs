//! `guard_keys`, as a resource and as a data source.

use serde_json::json;

use crate::support::Workspace;

const PENDING: &str = r#"resource "terraform_data" "b" {
  for_each = { x = 1, y = 2 }
  input    = "hunter2"
}"#;

fn block(kind: &str, arguments: &str) -> String {
    let prefix = if kind == "data" { "data." } else { "" };
    format!(
        "{kind} \"guard_keys\" \"k\" {{\n{arguments}\n}}\noutput \"k\" {{ value = {prefix}guard_keys.k }}\n"
    )
}

fn workspace() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("pending.tf", PENDING).init();
    workspace
}

#[test]
fn both_forms_have_the_three_modes_and_the_outputs() {
    for kind in ["resource", "data"] {
        let workspace = workspace();
        let in_mode = |mode: &str| {
            let sets = r#"sets = { a = [1, 0.5, true], b = { "1" = "hunter2", "true" = "" }, c = toset(["1", "0.5", "true"]) }"#;
            workspace.write("main.tf", block(kind, &format!("{sets}\nmode = {mode:?}"))).plan()
        };
        assert!(!in_mode("enforce").is_refused_by(&["missing_key"]).text().contains("hunter2"));
        in_mode("warn").is_warned_by(&["missing_key"]);
        in_mode("silent").is_silent();
        workspace.apply_plan();
        let outputs = workspace.output("k");
        assert_eq!(outputs["ok"], false);
        assert_eq!(outputs["missing"], json!({ "a": [], "b": ["0.5"], "c": [] }));
        assert!(outputs["message"].as_str().unwrap().contains(r#"lacks "0.5""#));
    }
}

#[test]
fn the_resource_judges_objects_that_do_not_exist_yet_and_may_always_go() {
    let workspace = workspace();
    workspace
        .write("main.tf", block("resource", r#"sets = { b = terraform_data.b, want = ["x"] }"#));
    workspace.plan().is_refused_by(&["missing_key"]);
    workspace.edit("main.tf", r#""x""#, r#""x", "y""#).plan().is_silent();
    workspace.apply_plan();
    workspace.write("main.tf", "").plan().is_silent();
    workspace.apply_plan();
}

#[test]
fn unknown_keys_and_arguments_fail_the_resource_or_leave_its_outputs_open() {
    for arguments in [
        "sets = { ids = [for b in terraform_data.b : b.id] }",
        "sets = { ids = toset([for b in terraform_data.b : b.id]) }",
        "sets = { a = [\"k\"] }\nmin_size = signum(length(terraform_data.b[\"x\"].id))",
    ] {
        let workspace = workspace();
        workspace
            .write("main.tf", block("resource", arguments))
            .plan()
            .is_refused_by(&["unverifiable"]);
        workspace.edit("main.tf", "sets =", "mode = \"silent\"\nsets =").plan().is_silent();
        workspace.apply_plan();
        assert_eq!(workspace.output("k")["ok"], true);
    }
}

#[test]
fn a_direct_reference_defers_the_data_source_and_a_local_does_not() {
    let workspace = workspace();
    workspace
        .write("main.tf", block("data", "sets = { b = keys(terraform_data.b), want = [] }"))
        .plan()
        .is_silent();
    workspace
        .edit("main.tf", "keys(terraform_data.b)", "local.b")
        .write("locals.tf", "locals { b = keys(terraform_data.b) }");
    workspace.plan().is_refused_by(&["missing_key"]);
}

#[test]
fn one_set_or_none_still_gets_the_other_checks() {
    let workspace = workspace();
    workspace.write("main.tf", block("resource", "sets = {}")).plan().is_silent();
    let arguments = "sets = { a = [\"x\", \"x\", null] }\nrequired = [\"y\"]\nmin_size = 2";
    workspace.write("main.tf", block("resource", arguments)).plan().is_refused_by(&[
        "invalid_key",
        "missing_key",
        "too_few_keys",
    ]);
}

#[test]
fn bad_input_names_the_set_or_element() {
    let workspace = workspace();
    let mut said = String::new();
    for arguments in [
        "sets = [[]]",
        "sets = { a = null }",
        "sets = { a = 7 }",
        "sets = { a = [\"x\", { name = 1 }] }",
        "sets = { a = [], b = [] }\nsubset_of = \"c\"",
        "sets = {}\npattern = \"(\"",
        "sets = {}\nmin_size = -1",
        "sets = {}\nrequired = [null]",
    ] {
        let [resource, data] = ["resource", "data"].map(|kind| {
            workspace.write("main.tf", block(kind, arguments)).validate().fails().text()
        });
        assert_eq!(resource, data);
        said += &(resource + "\n");
    }
    insta::assert_snapshot!(said);
}
