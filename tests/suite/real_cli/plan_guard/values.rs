//! Before the guard's first apply, a loss in a downloaded module is refused however its value arrives.

use super::{BLOCK, DATABASES, NOTHING, OTHER, other_state, write_estate};
use crate::support::{Outcome, Ran, Workspace, read};

/// Each is a module call, and the engine that it is given.
const WAYS: [(&str, &str); 9] = [
    ("tfvars", "var.tfvars"),
    ("auto", "var.auto"),
    ("var_file", "var.var_file"),
    ("flag", "var.flag"),
    ("environment", "var.environment"),
    ("arguments", "var.arguments"),
    ("file", "file(\"engine.txt\")"),
    ("data", "data.terraform_remote_state.other.outputs.names[0]"),
    ("workspace", "jsondecode(file(\"engines.json\"))[terraform.workspace]"),
];

#[test]
fn by_every_way_under_any_target_and_in_an_apply() {
    let mut main = OTHER.to_owned();
    for (way, engine) in WAYS {
        main += &format!(
            "variable \"{way}\" {{ default = \"one\" }}\n\
             module \"{way}\" {{\nsource = \"THEIRS\"\nname = \"of-{way}\"\nengine = {engine}\n}}\n"
        );
    }
    let workspace = Workspace::new();
    let write_files = |engine: &str| {
        workspace
            .write("terraform.tfvars", format!("tfvars = {engine:?}"))
            .write("a.auto.tfvars", format!("auto = {engine:?}"))
            .write("prod.tfvars", format!("var_file = {engine:?}"))
            .write("engine.txt", engine)
            .write("other.json", other_state(&format!("[{engine:?}]")))
            .write("engines.json", format!(r#"{{"default": "one", "prod": {engine:?}}}"#))
    };
    write_estate(write_files("one"), &main).init();
    let prod = ("TF_WORKSPACE", "prod");
    Ran::from(workspace.command(&["apply", "-auto-approve"]).envs([prod])).exits(0);
    let state = || read(workspace.path("terraform.tfstate.d/prod/terraform.tfstate"));
    let before = state();

    write_files("two").write("guard.tf", BLOCK).write(".guard.toml", DATABASES).init();
    let flags = ["-var-file=prod.tfvars", "-var", "flag=two"];
    let variables = |name| [prod, ("TF_VAR_environment", "two"), (name, "-var=arguments=two")];
    let gets = |more: &[&str], ways: &[&str]| {
        let lost = Vec::from_iter(ways.iter().map(|way| format!("stateful_destroy module.{way}.")));
        workspace.gets_with(&[&flags, more].concat(), &variables("TF_CLI_ARGS_plan"), &lost)
    };
    gets(&[], &WAYS.map(|(way, _)| way));
    gets(&["-target=module.flag", "-target", "module.data"], &["flag", "data"]);
    gets(&["-target=data.terraform_remote_state.other"], NOTHING);
    gets(&["-destroy", "-target=module.file"], &["file"]);

    let run = |arguments: &[&str]| {
        let mut command = workspace.command(arguments);
        command.args(["-json", "-auto-approve"]).args(flags).envs(variables("TF_CLI_ARGS_apply"));
        Outcome::from(Ran::from(&mut command))
    };
    run(&["apply"]).is_refused_by(&["stateful_destroy"; WAYS.len()]);
    run(&["destroy", "-target=module.auto"]).is_refused_by(&["stateful_destroy"]);
    assert_eq!(state(), before);
}
