//! One printed entry serves `plan`, `check` and `diff`.

use super::{protect, protected};
use crate::support::read;

const ESTATE: &str = r#"
variable "engines" { default = { a = "one", b = "one" } }
resource "terraform_data" "db" {
  for_each         = var.engines
  input            = { name = "prod-${each.key}" }
  triggers_replace = each.value
}
"#;

#[test]
fn the_printed_entry_lets_that_one_loss_through() {
    let workspace = protected(ESTATE);
    workspace
        .write(".gitignore", ".terraform\n")
        .write(".guard.toml", "protect = [\"terraform_data\"]\n")
        .commit("");
    let settings = read(workspace.path(".guard.toml"));
    let entry = workspace
        .edit("main.tf", "a = \"one\"", "a = \"two\"")
        .plan()
        .is_refused_by(&["stateful_destroy"])
        .paste("[[approval]]");
    assert!(entry.contains("prod-a"), "{entry}");
    workspace.guard(&["diff", "--base", "HEAD"]).exits(1);

    let until = entry.lines().last().unwrap();
    for (old, new, cause) in
        [(until, "until = \"soon\"", "no date"), ("address", "adress", "adress")]
    {
        workspace
            .write(".guard.toml", settings.clone() + &entry.replace(old, new))
            .plan()
            .fails()
            .says(cause);
    }
    for (old, new) in [("prod-a", "staging-a"), (until, "until = 2020-01-01")] {
        workspace
            .write(".guard.toml", settings.clone() + &entry.replace(old, new))
            .plan()
            .is_refused_by(&["stateful_destroy"]);
    }
    workspace.guard(&["protect"]).says("have expired");
    protect(&workspace);
    assert_eq!(read(workspace.path(".guard.toml")), settings);

    workspace.write(".guard.toml", settings.clone() + &entry);
    workspace
        .plan_with(&[r#"-replace=terraform_data.db["b"]"#], &[])
        .is_refused_by(&["stateful_destroy"])
        .says("db[\"b\"] would be");
    workspace.plan().is_silent().changes(&[r#"replace terraform_data.db["a"]"#]);
    workspace.guard(&["check", "tfplan", "--cli", workspace.cli()]).exits(0);
    workspace.guard(&["diff", "--base", "HEAD"]).exits(0);
    // The saved plan keeps its verdict.
    workspace.write(".guard.toml", &settings).apply_plan();
    workspace.run(&["plan", "-detailed-exitcode"]).exits(0);
}

#[test]
fn the_settings_of_guard_config_hold_for_guard_watch() {
    let workspace = protected(ESTATE);
    workspace.edit("main.tf", "a = \"one\"", "a = \"two\"").edit(
        "guards.tf",
        "  protect ",
        "  mode = \"warn\"\n  protect ",
    );
    workspace.plan().is_warned_by(&["stateful_destroy"]);
    workspace
        .edit("guards.tf", "mode = \"warn\"", "allow_destroy = [\"prod-a\"]")
        .plan()
        .is_silent();
    workspace.apply_plan();
}

#[test]
fn an_entry_that_only_guard_watch_needs_is_unused_once_it_is_applied() {
    let workspace = protected(ESTATE);
    let replace = || workspace.plan_with(&[r#"-replace=terraform_data.db["a"]"#], &[]);
    workspace.edit("guards.tf", "  protect ", "  allow_destroy = [\"prod-z\"]\n  protect ");
    workspace.plan().is_warned_by(&["unused_approval"]);
    workspace.edit("guards.tf", "prod-z", "prod-a");
    replace().is_silent().changes(&[r#"replace terraform_data.db["a"]"#]);
    workspace.apply_plan().is_silent();
    workspace.plan().is_warned_by(&["unused_approval"]);
}
