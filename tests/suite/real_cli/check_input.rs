//! Real plans that hold few changes or none must not be taken for damaged ones.

use super::fleet::FLEET;
use crate::support::{Ran, Workspace};

fn check(workspace: &Workspace, flags: &[&str]) -> Ran {
    workspace.guard(&[&["check", "tfplan", "--cli", workspace.cli()], flags].concat())
}

#[test]
fn empty_targeted_and_refresh_only_plans_pass_and_an_errored_one_does_not() {
    let workspace = Workspace::empty();
    workspace.use_only_mirrors(&[workspace.home()]);
    workspace.write("main.tf", "").init().plan().passes();
    check(&workspace, &["--refactor"]).exits(0);

    let main = FLEET.resource() + "resource \"terraform_data\" \"other\" {}\n";
    workspace.write("main.tf", &main).apply();
    for flag in ["-refresh-only", "-target=terraform_data.other", "-target=terraform_data.none"] {
        workspace.plan_with(&[flag], &[]).passes();
        check(&workspace, &["--refactor"]).exits(0).says("outside this plan");
    }
    workspace.plan_with(&["-destroy"], &[]).passes();
    check(&workspace, &["--ignore=terraform_data.*"]).exits(0).says("4 to destroy");

    let failing = r#"resource "terraform_data" "last" {
      lifecycle {
        precondition {
          condition     = terraform_data.other.id == ""
          error_message = "Refused."
        }
      }
    }"#;
    workspace.write("main.tf", main + failing).plan().fails();
    check(&workspace, &[]).exits(2).says("errored");
}

#[test]
fn a_refactor_may_update_a_guard_but_not_an_output() {
    let workspace = Workspace::new().start(FLEET.hcl());
    let edited = FLEET.with("max_destroy = 5").hcl();
    workspace.write("main.tf", &edited).plan().passes();
    check(&workspace, &["--refactor"]).exits(0).says("1 to update");

    let output = "output \"token\" {\nvalue = \"S3CR3T\"\nsensitive = true\n}\n";
    workspace.write("main.tf", edited + output).plan().passes();
    let ran = check(&workspace, &["--refactor"]).exits(1).says("output.token");
    assert!(!ran.stdout.contains("S3CR3T"));
}
