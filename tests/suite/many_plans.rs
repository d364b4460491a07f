//! `check` on several plans at once.

use crate::support::{Ran, Workspace, read, repository, tool};

fn fixture(name: &str) -> String {
    read(repository(&format!("tests/fixtures/plans/{name}.json")))
}

fn check(workspace: &Workspace, arguments: &[&str]) -> Ran {
    workspace.guard(&[&["check", "--format=json"], arguments].concat())
}

#[test]
fn each_plan_has_its_own_settings_and_the_worst_exit_code_wins() {
    let workspace = Workspace::empty();
    for unit in ["dev", "prod"] {
        workspace.write(&format!("{unit}/tfplan.json"), fixture("s3_remove_last"));
    }
    workspace
        .write("dev/tfplan", "the JSON beside it wins")
        .write("dev/other.json", "no plan's name");
    workspace.write("dev/.guard.toml", "[rules]\nstateful_destroy = \"warning\"");
    workspace.write("quiet/tfplan.json", fixture("ok_noop"));
    let ran = check(&workspace, &["."]).exits(1);
    assert_eq!(ran.each("plan"), ["dev/tfplan.json", "prod/tfplan.json"]);
    assert_eq!(ran.each("severity"), ["warning", "error"]);
    assert_eq!(ran.json()["plans"].as_array().unwrap().len(), 3);
    check(&workspace, &["dev", "quiet/tfplan.json"]).exits(0);
    workspace.guard(&["check", "."]).says("In prod/tfplan.json");

    // An approval is unused only if no plan uses it.
    let allow = format!("--allow={}", ran.each("address")[0]);
    assert!(check(&workspace, &[".", &allow]).exits(0).each("rule").is_empty());
    assert_eq!(check(&workspace, &["quiet", &allow]).each("rule"), ["unused_approval"]);

    let ran =
        check(workspace.write("broken/x.tfplan", "{"), &["."]).exits(2).says("broken/x.tfplan");
    assert_eq!(ran.each("plan"), ["dev/tfplan.json", "prod/tfplan.json"]);
    check(workspace.write("empty/main.tf", ""), &["empty", "quiet"])
        .exits(2)
        .says("holds no file named");
    check(&workspace, &["dev", "prod", "--moved=moved.tf"]).exits(2).says("name one plan");
}

#[test]
fn the_same_name_in_another_account_or_region_is_another_object() {
    let plan = |action: &str, account: &str, region: &str| {
        let (queue, role) = (
            serde_json::json!({ "name": "jobs", "region": region }),
            serde_json::json!({ "arn": format!("arn:aws:iam::{account}:role/x") }),
        );
        let side = if action == "delete" { "before" } else { "after" };
        serde_json::json!({ "format_version": "1.2", "resource_changes": [
            { "address": "aws_sqs_queue.jobs", "change": { "actions": [action], side: queue } },
            { "address": "aws_iam_role.x", "change": { "actions": ["no-op"], "before": role, "after": role } },
        ] })
        .to_string()
    };
    let workspace = Workspace::empty();
    workspace.write("old.json", plan("delete", "1", "eu"));
    for (account, region, rule) in [
        ("1", "eu", "moved_between_states"),
        ("2", "eu", "stateful_destroy"),
        ("1", "us", "stateful_destroy"),
    ] {
        workspace.write("new.json", plan("create", account, region));
        assert_eq!(check(&workspace, &["old.json", "new.json"]).exits(1).each("rule"), [rule]);
    }
}

mod tools {
    use super::*;

    #[test]
    fn terragrunt_units_are_judged_together_and_an_object_changes_states() {
        let workspace = Workspace::empty().since(7);
        workspace.use_only_mirrors(&[workspace.home()]);
        let program = tool("terragrunt=1.0.6").join("bin/terragrunt");
        let all = |arguments: &[&str]| {
            let mut command = workspace.program(&program);
            command.env("TG_TF_PATH", workspace.cli()).args([
                "run",
                "--all",
                "--non-interactive",
                "--no-color",
            ]);
            Ran::from(command.args(arguments)).exits(0)
        };
        let store = "resource \"terraform_data\" \"store\" {\n  input = { name = \"orders\" }\n}\n";
        let team = |names: &str| {
            format!(
                "resource \"terraform_data\" \"u\" {{\ncount = length({names})\ntriggers_replace = {names}[count.index]\n}}\n"
            )
        };
        for (unit, code) in [
            ("app", store.to_owned()),
            ("data", String::new()),
            ("team", team(r#"["al", "bo", "cy"]"#)),
        ] {
            let backend = format!(
                "terraform {{\nbackend \"local\" {{ path = {:?} }}\n}}\n",
                workspace.path(&format!("{unit}.tfstate"))
            );
            workspace
                .write(&format!("{unit}/terragrunt.hcl"), "")
                .write(&format!("{unit}/backend.tf"), backend);
            workspace.write(&format!("{unit}/main.tf"), code);
        }
        all(&["apply"]);
        let id = |unit: &str| {
            let state: serde_json::Value =
                serde_json::from_str(&read(workspace.path(&format!("{unit}.tfstate")))).unwrap();
            state["resources"][0]["instances"][0]["attributes"]["id"].clone()
        };
        let stored = id("app");

        workspace
            .write("app/main.tf", "")
            .write("data/main.tf", store)
            .write("team/main.tf", team(r#"["al", "cy"]"#));
        let (json, saved) = (workspace.home().join("json"), workspace.home().join("saved"));
        let [json, saved] = [&json, &saved].map(|folder| folder.to_str().unwrap());
        all(&["--json-out-dir", json, "--out-dir", saved, "plan"]);
        let ran = check(&workspace, &[json]).exits(1);
        assert_eq!(ran.each("rule"), ["moved_between_states", "index_shift"]);
        assert_eq!(
            check(&workspace, &[saved, "--cli", workspace.cli()]).exits(1).each("fingerprint"),
            ran.each("fingerprint")
        );

        let fixes = &ran.json()["findings"][0]["fixes"];
        assert_eq!(fixes[1]["imports"][0]["certain"], false);
        for (unit, fix) in [("app", &fixes[0]), ("data", &fixes[1])] {
            workspace.write(&format!("{unit}/fix.tf"), fix["code"].as_str().unwrap());
        }
        all(&["apply"]);
        assert!(stored.is_string() && id("data") == stored && id("app").is_null());
    }
}

#[test]
fn a_plan_gets_one_verdict_alone_and_among_others() {
    let plans = ["s3_remove_last", "ok_stateless_replace", "iam_shift_head", "replace_flag"];
    let settings = [
        "protect = ['*']",
        "ignore = ['*']",
        "max_destroy = 0",
        "[rules]\nstateful_destroy = 'warning'",
        "",
    ];
    let mut verdicts = std::collections::BTreeSet::new();
    for seed in 0..30 {
        let (workspace, rng) = (Workspace::empty(), &mut fastrand::Rng::with_seed(seed));
        let plan = ["prod/plan.json", "plans/prod/plan.json", "plans/prod.json"][rng.usize(..3)];
        workspace.write(".git/HEAD", "").write(plan, fixture(plans[rng.usize(..plans.len())]));
        workspace.write("dev/plan.json", fixture("ok_noop"));
        for folder in [".", "prod", "plans", "dev"] {
            rng.bool().then(|| {
                workspace
                    .write(&format!("{folder}/.guard.toml"), settings[rng.usize(..settings.len())])
            });
            rng.bool().then(|| workspace.write(&format!("{folder}/main.tf"), ""));
        }
        let verdict = |ran: Ran| (ran.code, ran.each("fingerprint"), ran.each("severity"));
        let alone = verdict(check(&workspace, &[plan]));
        assert_eq!(alone, verdict(check(&workspace, &["dev/plan.json", plan])), "seed {seed}");
        verdicts.insert(alone.0);
    }
    assert_eq!(Vec::from_iter(verdicts), [Some(0), Some(1)]);
}
