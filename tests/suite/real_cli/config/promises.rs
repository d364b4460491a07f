//! What holds between a plan and its apply.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::super::estate::Team;
use super::super::fleet::{FLEET, Fleet};
use super::{HOLDS_DATA, approve, guarded, has_nothing_to_plan, stored_snapshot};

#[test]
fn on_random_edits_it_agrees_with_check_and_a_plan_that_passed_applies() {
    let (workspace, mut rng) = (guarded(&[], ""), Rng::with_seed(11));
    let mut teams: Vec<Team> = (0..12).map(|number| Team::random(number, &mut rng)).collect();
    teams.iter().for_each(|team| team.write(&workspace));
    workspace.init().apply().is_silent();

    let (mut edits, mut refusals) = (0, 0);
    for _ in 0..4 {
        for team in &mut teams {
            *team = team.edited(&mut rng);
            team.write(&workspace);
            edits += 1;
        }
        workspace.run(&["get"]).exits(0);
        let plan = workspace.plan();
        let headline = |error: &String| {
            let rule = error.rsplit("\nRule: ").next().unwrap().split('.').next().unwrap();
            format!("{rule} {}", subject(error.lines().next().unwrap()))
        };
        let refused: BTreeSet<String> = plan.errors.iter().map(headline).collect();
        refusals += refused.len();
        if !plan.succeeded {
            approve(&workspace, &plan).plan().passes();
        }

        let check =
            workspace.guard(&["check", "tfplan", "--format=json", "--cli", workspace.cli()]);
        let findings =
            check.each("severity").into_iter().zip(check.each("rule")).zip(check.each("address"));
        let checked: BTreeSet<String> = findings
            .filter(|((severity, _), _)| severity == "error")
            .map(|((_, rule), address)| format!("{rule} {address}"))
            .collect();
        assert_eq!(refused, checked, "{}", plan.text());
        workspace.apply_plan();
    }
    assert!(refusals > edits / 3 && refusals < edits, "{refusals} of {edits}");
    has_nothing_to_plan(&workspace);
}

/// The address in a title. The rest may differ, since code does not show every replacement.
fn subject(title: &str) -> &str {
    title.split(' ').find(|word| word.starts_with("module.")).unwrap_or(title)
}

#[test]
fn a_saved_plan_stores_what_was_planned_whatever_the_files_then_say() {
    let workspace = guarded(&[], "");
    workspace.write("m/main.tf", FLEET.resource());
    let workspace = workspace.start(r#"module "m" { source = "./m" }"#);
    let appended = FLEET.of(r#"["alice", "bob", "carol", "dave"]"#).resource();
    let shown = workspace.write("m/main.tf", &appended).run(&["plan", "-no-color", "-out=tfplan"]);
    let (_, diff) = shown.stdout.split_once("# guard_config.this will be updated").unwrap();
    let diff = diff.split("\n\n").next().unwrap();
    assert!(diff.contains("dave") && !diff.contains("alice") && !diff.contains("carol"), "{diff}");
    insta::assert_snapshot!(
        "snapshot_diff",
        diff.lines().filter(|line| line.contains("dave")).collect::<String>()
    );

    let plan = workspace.run(&["show", "-json", "tfplan"]).json();
    let mut changes = plan["resource_changes"].as_array().unwrap().iter();
    let guard = changes.find(|change| change["address"] == "guard_config.this").unwrap();
    workspace.write("m/main.tf", "not { code").write("main.tf", "").write("guard.tf", "");
    workspace.apply_plan().is_silent();
    assert_eq!(stored_snapshot(&workspace.state()), guard["change"]["after"]["snapshot"]);

    workspace.write("m/main.tf", appended).write("main.tf", r#"module "m" { source = "./m" }"#);
    has_nothing_to_plan(super::write_pair(&workspace, &[], ""));
}

#[test]
fn an_approval_lets_that_change_through_and_no_other() {
    let code = |counted: &str, keyed: &str| {
        FLEET.of(counted).resource()
            + &Fleet { block: "k", ..FLEET.keyed_by(&format!("toset({keyed})")) }.resource()
    };
    let (three, pair) = (r#"["al", "bo", "cy"]"#, r#"["di", "ed"]"#);
    let workspace = guarded(&[], HOLDS_DATA).start(code(three, pair));
    let plan = |counted, keyed| workspace.write("main.tf", code(counted, keyed)).plan();
    let both = ["index_shift", "stateful_destroy"];

    approve(&workspace, &plan(r#"["al", "cy"]"#, r#"["di"]"#).is_refused_by(&both));
    plan(r#"["bo", "cy"]"#, r#"["ed"]"#).is_refused_by(&both);
    plan(r#"["al", "cy"]"#, r#"["di"]"#).is_silent();
    workspace.apply_plan().is_silent();
    plan(r#"["cy"]"#, "[]").is_refused_by(&both);
}
