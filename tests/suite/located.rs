//! Findings at the code: `file` and `line`, and the paths that GitHub is given.

use serde_json::Value;

use crate::check::fixture;
use crate::lint::BAD;
use crate::support::{GUARD, Ran, Workspace, read, repository};

const ARCHIVE: &str = "\n\nresource \"aws_s3_bucket\" \"archive\" {\n  count = 3\n}\n";

fn places(workspace: &Workspace, arguments: &[&str]) -> Vec<String> {
    let ran = workspace.guard(&[&["check", "--format=json"], arguments].concat()).exits(1);
    let places = ran.each("file").into_iter().zip(ran.each("line"));
    places.map(|(file, line)| format!("{file}:{line}")).collect()
}

fn results(ran: &Ran) -> Vec<Value> {
    ran.json()["runs"][0]["results"].as_array().unwrap().clone()
}

fn uri(result: &Value) -> &str {
    result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].as_str().unwrap()
}

#[test]
fn code_gives_a_place_and_changes_nothing_else() {
    let workspace = Workspace::empty();
    workspace.write("plan.json", fixture("s3_shift_middle"));
    let fingerprints =
        || workspace.guard(&["check", "plan.json", "--format=json"]).exits(1).each("fingerprint");
    let without_code = fingerprints();
    for (code, place) in [(ARCHIVE, "main.tf:3"), (BAD, "null:null"), ("resource {{", "null:null")]
    {
        workspace.write("main.tf", code);
        assert_eq!(places(&workspace, &["plan.json"]), [place]);
        assert_eq!(fingerprints(), without_code);
    }
    workspace.guard(&["check", "plan.json", "--source=."]).exits(1).says("no file and line");
    workspace.write("live/s3.tf", ARCHIVE);
    assert_eq!(places(&workspace, &["plan.json", "--source=live"]), ["live/s3.tf:3"]);
}

#[test]
fn a_wrong_source_is_refused_even_for_a_clean_plan() {
    let workspace = Workspace::empty();
    workspace.write("plans/tfplan.json", fixture("ok_noop"));
    workspace.guard(&["check", "plans", "--source=gone"]).exits(2).says("no such folder");
    workspace.guard(&["check", "plans", "--source=plans"]).exits(2).says("holds no .tf");
}

#[test]
fn a_local_module_has_its_own_place_and_a_downloaded_one_its_calls() {
    let workspace = Workspace::empty();
    let plan = serde_json::json!({
        "format_version": "1.2",
        "planned_values": {},
        "resource_changes": [{
            "address": "module.store[\"eu\"].aws_s3_bucket.archive[0]",
            "module_address": "module.store[\"eu\"]",
            "mode": "managed", "type": "aws_s3_bucket", "name": "archive", "index": 0,
            "change": { "actions": ["delete"], "before": { "bucket": "logs" }, "after": null },
        }],
    });
    let call = |source: &str| format!("\nmodule \"store\" {{\n  source = \"{source}\"\n}}\n");
    workspace.write("plan.json", plan.to_string()).write("store/s3.tf", ARCHIVE);
    assert_eq!(
        places(workspace.write("main.tf", call("./store")), &["plan.json"]),
        ["store/s3.tf:3"]
    );
    assert_eq!(places(workspace.write("store/s3.tf", BAD), &["plan.json"]), ["null:null"]);
    assert_eq!(places(workspace.write("main.tf", call("a/b/aws")), &["plan.json"]), ["main.tf:2"]);
    workspace.write(".terraform/modules/store/s3.tf", ARCHIVE).write(
        ".terraform/modules/modules.json",
        r#"{"Modules":[{"Key":"store","Source":"a/b/aws","Version":"1.0.0","Dir":".terraform/modules/store"}]}"#,
    );
    assert_eq!(places(&workspace, &["plan.json"]), ["main.tf:2"]);
}

#[test]
fn a_renamed_block_is_found_under_its_new_name() {
    let workspace = Workspace::empty();
    workspace.write("plan.json", fixture("block_rename"));
    let report = workspace.guard(&["check", "plan.json", "--format=json"]).json();
    let target = report["findings"][0]["matches"][0]["to"].as_str().unwrap();
    let (kind, name) = target.split('[').next().unwrap().split_once('.').unwrap();
    workspace.write("new.tf", format!("resource \"{kind}\" \"{name}\" {{}}\n"));
    assert_eq!(places(&workspace, &["plan.json"])[0], "new.tf:1");
}

#[test]
fn each_of_many_plans_has_its_own_code_and_its_own_alert() {
    let workspace = Workspace::empty();
    for unit in ["a b", "c"] {
        workspace.write(&format!("{unit}/tfplan.json"), fixture("s3_shift_middle"));
    }
    workspace.write("a b/main.tf", ARCHIVE);
    assert_eq!(places(&workspace, &["."]), ["a b/main.tf:3", "null:null"]);
    let ran = workspace.guard(&["check", ".", "--format=sarif"]).exits(1);
    let [first, second] = &results(&ran)[..] else { panic!("{ran:?}") };
    assert_eq!([uri(first), uri(second)], ["a%20b/main.tf", "c/tfplan.json"]);
    assert_ne!(first["partialFingerprints"], second["partialFingerprints"]);
    let text = first["message"]["text"].as_str().unwrap();
    assert_eq!(text.matches("a b/tfplan.json").count(), 1, "{text}");

    workspace.write("c/tfplan.json", fixture("block_rename"));
    workspace.guard(&["check", "c", "--format=sarif"]).says("moved {{");
}

#[test]
fn github_is_given_paths_from_the_repositorys_root() {
    let workspace = Workspace::empty();
    workspace
        .write("live/s3.tf", ARCHIVE)
        .write("live/plan.json", fixture("s3_shift_middle"))
        .write("live/main.tf", BAD)
        .commit(".")
        .edit("live/s3.tf", "\"archive\"", "\"renamed\"");
    let run = |command: &[&str], format: &str| {
        let mut guard = workspace.program(GUARD);
        Ran::from(
            guard.current_dir(workspace.path("live")).args(command).args(["--format", format]),
        )
    };
    let points_at = |command: &[&str], file: &str| {
        assert_eq!(uri(&results(&run(command, "sarif"))[0]), format!("live/{file}"));
        run(command, "github").says(&format!("file=live/{file},"));
        assert_eq!(run(command, "json").each("file")[0], file);
    };
    points_at(&["diff", "--base=HEAD"], "s3.tf");
    points_at(&["lint"], "main.tf");
    workspace.write("live/s3.tf", ARCHIVE);
    points_at(&["check", "plan.json"], "s3.tf");
}

#[test]
fn every_rule_has_one_file_and_one_page_of_its_name() {
    let names = |folder: &str| -> std::collections::BTreeSet<String> {
        let files =
            std::fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path());
        let is_a_rule = |file: &std::path::PathBuf| {
            let name = file.file_stem().unwrap().to_str().unwrap();
            file.is_file()
                && [format!("name: \"{name}\","), format!("# {name}\n")]
                    .iter()
                    .any(|mark| read(file).contains(mark))
        };
        files
            .filter(is_a_rule)
            .map(|file| file.file_stem().unwrap().to_str().unwrap().to_owned())
            .collect()
    };
    assert!(names("src/rules").len() > 20);
    assert_eq!(names("src/rules"), names("docs/rules"));
}
