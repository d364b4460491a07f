//! Terragrunt plans in a copy of the module, away from the unit and its settings.

use super::{BLOCK, DATABASES, THEIRS};
use crate::support::{Outcome, REQUIRED_PROVIDERS, Ran, Workspace, tool};

const UNIT: &str = r#"
terraform { source = "../../modules/db" }
remote_state {
  backend  = "local"
  config   = { path = "${get_terragrunt_dir()}/terraform.tfstate" }
  generate = { path = "backend.tf", if_exists = "overwrite" }
}
inputs = { name = "orders", engine = "one" }
"#;

#[test]
fn a_units_loss_is_refused_and_its_approval_holds_for_no_other_unit() {
    let workspace = Workspace::new();
    workspace.write("modules/db/main.tf", [THEIRS, BLOCK, REQUIRED_PROVIDERS].concat());
    workspace.write(".guard.toml", DATABASES).commit("");
    let program = tool("terragrunt=1.0.6").join("bin/terragrunt");
    let terragrunt = |unit: &str, arguments: &[&str]| {
        let mut command = workspace.program(&program);
        command.current_dir(workspace.path(unit)).args(arguments);
        command.env("TG_TF_PATH", workspace.cli()).env("TG_NON_INTERACTIVE", "true");
        Ran::from(command.env("TG_TF_FORWARD_STDOUT", "true"))
    };
    // Terragrunt's own log goes to standard error.
    let plan =
        |unit| Outcome::from(Ran { stderr: String::new(), ..terragrunt(unit, &["plan", "-json"]) });
    for unit in ["live/prod", "live/staging"] {
        let file = format!("{unit}/terragrunt.hcl");
        workspace.write(&file, UNIT);
        terragrunt(unit, &["apply", "-auto-approve"]).exits(0);
        workspace.edit(&file, "\"one\"", "\"two\"");
    }

    let entry = plan("live/staging").is_refused_by(&["stateful_destroy"]).paste("[[approval]]");
    assert!(entry.contains("root    = \"live/staging\""), "{entry}");
    workspace.write(".guard.toml", [DATABASES, &entry].concat());
    plan("live/staging").is_silent().changes(&["replace terraform_data.db[0]"]);
    plan("live/prod").is_refused_by(&["stateful_destroy"]);

    // Terragrunt copies no hidden file, so this one is read where it lies.
    let beside = [DATABASES, "[rules]\nstateful_destroy = 'warning'"].concat();
    workspace.write("live/prod/.guard.toml", beside);
    plan("live/prod").is_warned_by(&["stateful_destroy"]);
}
