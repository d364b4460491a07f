//! `approve` in the provider block, and findings that fit a screen.

use super::fleet::FLEET;
use crate::support::{REQUIRED_PROVIDERS, Workspace};

fn approve(workspace: &Workspace, line: &str) {
    workspace.write("provider.tf", format!("provider \"guard\" {{\n{line}}}"));
}

#[test]
fn an_approval_holds_through_the_apply_and_for_that_change_alone() {
    let by_name = FLEET.hcl().replace(
        "k => v.id }",
        // As with a bucket, the id is unknown until apply, and then is the name again.
        "k => v.output }",
    );
    for code in [FLEET.hcl(), by_name] {
        let workspace = Workspace::new().start(&code);
        let without =
            |name: &str| workspace.write("main.tf", code.replace(&format!("{name:?}, "), ""));
        approve(
            &workspace,
            &without("bob").plan().is_refused_by(&["index_shift"]).paste("approve"),
        );
        without("alice").plan().is_refused_by(&["index_shift"]);
        without("bob").plan().is_silent();
        workspace.apply_plan().is_silent();
    }
}

#[test]
fn approving_one_replacement_approves_no_other() {
    let workspace = FLEET.applied();
    let replace = |at: u8| workspace.plan_with(&[&format!("-replace=terraform_data.b[{at}]")], &[]);
    approve(&workspace, &replace(1).paste("approve"));
    replace(2).is_refused_by(&["destroy"]);
    replace(1).is_silent();
    workspace.apply_plan();
    replace(1).is_refused_by(&["destroy"]);
}

#[test]
fn an_unverifiable_plan_that_is_approved_applies() {
    let workspace = Workspace::new().start(FLEET.hcl().replace("v.input", "v.output"));
    let refusal =
        workspace.edit("main.tf", "\"bob\", ", "").plan().is_refused_by(&["unverifiable"]);
    approve(&workspace, &refusal.paste("approve"));
    workspace.plan().is_silent();
    workspace.apply_plan();
}

#[test]
fn keys_and_lint_take_approvals_too() {
    let workspace = Workspace::new();
    workspace.write("m/main.tf", crate::lint::BAD).write(
        "main.tf",
        "resource \"guard_keys\" \"k\" { sets = { a = [\"x\"], b = [] } }\n\
         resource \"guard_lint\" \"l\" { path = \"m\" }",
    );
    let lines = workspace.init().plan().fails().paste("approve");
    approve(&workspace, &lines.replace("]\n  approve = [", ", "));
    workspace.apply().is_silent();
    workspace.edit("main.tf", "\"x\"", "\"y\"").plan().is_refused_by(&["missing_key"]);
}

#[test]
fn a_long_fix_gives_way_to_the_command_that_writes_it() {
    let workspace = FLEET.of(r#"formatlist("n%d", range(30))"#).applied();
    FLEET.keyed_by(r#"toset(formatlist("n%d", range(30)))"#).written_to(&workspace);
    let refusal = workspace
        .run(&["plan", "-no-color", "-out=tfplan"])
        .exits(1)
        .says("check tfplan --moved moved.tf");
    assert!(refusal.stderr.lines().count() <= 60, "{}", refusal.stderr);
    let check = workspace.guard(&["check", "tfplan", "--cli", workspace.cli(), "--moved=moved.tf"]);
    check.says("Wrote 30 moved blocks");
    workspace.plan().is_silent().changes(&[]);
}

#[test]
fn a_renamed_module_is_explained_once() {
    let guard =
        |name: &str| FLEET.hcl().replace(FLEET.resource().as_str(), "").replace("\"g\"", name);
    let workspace = Workspace::new();
    workspace
        .write("m/main.tf", FLEET.hcl() + &guard("\"h\"") + &guard("\"i\"") + REQUIRED_PROVIDERS);
    let workspace = workspace.start(r#"module "m" { source = "./m" }"#);
    let refusal = workspace.edit("main.tf", "\"m\"", "\"n\"").init().plan().fails();
    assert!(refusal.errors.iter().all(|error| error.contains("module call")), "{}", refusal.text());
    let block = refusal.paste("moved").replace("OLD_NAME", "m").replace("NEW_NAME", "n");
    assert_eq!(block.matches("moved {").count(), 1);
    workspace.write("moved.tf", block).plan().is_silent().changes(&[]);
}
