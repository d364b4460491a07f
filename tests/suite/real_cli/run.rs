//! `run`, around the real CLI.

use super::look_ahead::{self, DATABASE, counting, guarded, plans};
use crate::support::{GUARD, Ran, Workspace, read};

fn run(workspace: &Workspace, line: &str) -> Ran {
    workspace.shell(&line.replace("RUN", "terraform-provider-guard run"))
}

#[test]
fn it_plans_once_and_applies_only_what_passed() {
    let workspace = counting();
    let state = workspace.state();
    let refused = [
        "RUN -- terraform apply -auto-approve -var name=new -backup x",
        "RUN -- terraform apply -auto-approve -var-file=<(echo 'name = \"new\"')",
        "TF_CLI_ARGS_plan=-refresh-only RUN -- terraform destroy -auto-approve -target terraform_data.database",
        "RUN -- terraform plan -detailed-exitcode -var name=new -out=tfplan",
    ];
    for line in refused {
        run(&workspace, line).exits(1).says("stateful_destroy");
        // A destroy reads no data source that it does not target.
        assert!(plans(&workspace) <= 1);
    }
    assert!(!workspace.path("tfplan").exists());
    workspace.plan_with(&["-var=name=new"], &[("GUARD_LOOK_AHEAD", "0")]);
    run(&workspace, "RUN -- terraform apply tfplan").exits(1).says("stateful_destroy");
    assert_eq!(workspace.state(), state);

    plans(&workspace);
    run(
        &workspace,
        "RUN --allow terraform_data.database -- terraform apply -auto-approve -var name=new",
    )
    .exits(0)
    .says("Apply complete");
    assert_eq!(plans(&workspace), 1);
    assert!(workspace.state().contains("\"new\""));
}

#[test]
fn it_asks_saves_and_exits_as_the_cli_does() {
    // No provider is needed.
    let workspace = Workspace::empty();
    workspace.write("live/main.tf", DATABASE.replace("{ default = \"orders\" }", "{}"));
    run(&workspace, "RUN -- terraform -chdir=live init").exits(0).says("initialized");
    let apply = "RUN -- terraform -chdir=live apply -var name=a";
    run(&workspace, &format!("echo y | {apply}")).exits(1).says("Apply cancelled");
    run(&workspace, &format!("{apply} < /dev/null")).exits(1).says("Enter a value");
    let saved =
        run(&workspace, "echo a | RUN -- terraform -chdir=live plan -detailed-exitcode -out saved")
            .exits(2);
    assert!(!saved.stdout.contains("/proc/"), "{}", saved.stdout);
    run(&workspace, "RUN -- terraform -chdir=live apply saved").exits(0).says("1 added");
    run(&workspace, "RUN -- terraform -chdir=live plan -detailed-exitcode -var name=a")
        .exits(0)
        .says("No changes");
    assert!(!run(&workspace, apply).exits(0).stdout.contains("Enter a value"));
    run(&workspace, "echo yes | RUN -- terraform -chdir=live destroy -var name=a")
        .exits(0)
        .says("really want")
        .says("1 destroyed");

    let report =
        run(&workspace, "RUN --format json -- terraform -chdir=live plan -var name=a").exits(0);
    assert_eq!(report.each("rule").len(), 0);
    let events =
        run(&workspace, "RUN -- terraform -chdir=live apply -json -auto-approve -var name=a");
    crate::support::Outcome::from(Ran { stderr: String::new(), ..events }).passes();
    assert!(read(workspace.path("live/terraform.tfstate")).contains("database"));
}

#[test]
fn what_it_cannot_judge_exits_with_1_and_is_not_run() {
    let workspace = guarded(Workspace::new(), "");
    let state = workspace.state();
    let lines = [
        ("RUN --no-such-flag -- terraform plan", "--no-such-flag"),
        ("RUN -- no-such-program plan", "cannot run"),
        ("RUN -- env terraform apply -auto-approve -var name=new", "does not know the command"),
        ("RUN -- terraform apply main.tf", "cannot judge"),
        ("RUN -- terraform plan -var", "-var=VALUE"),
        ("RUN -- terraform plan -auto-approve", "plan takes no -auto-approve"),
        ("RUN --config main.tf -- terraform apply -auto-approve -var name=new", "main.tf: line"),
    ];
    for (line, cause) in lines {
        run(&workspace, line).exits(1).says(cause);
    }
    // A script that hides the exit code cannot pass a plan off as empty.
    workspace.write("script", "#!/bin/sh\nterraform \"$@\" || [ $? = 2 ]\n");
    run(&workspace, "chmod +x script; RUN -- ./script plan -var name=new")
        .exits(1)
        .says("stateful_destroy");
    assert_eq!(workspace.state(), state);
}

#[test]
fn the_apply_gets_an_ephemeral_variable_again() {
    let workspace = Workspace::empty().since(11);
    workspace.write("main.tf", format!("{DATABASE}variable \"token\" {{ ephemeral = true }}"));
    run(&workspace, "RUN -- terraform apply -auto-approve -input=false -var token=t")
        .exits(0)
        .says("1 added");
}

#[test]
fn a_long_fix_is_a_command_that_writes_it() {
    let users = r#"
locals { names = [for number in range(20) : "user-${number}"] }
resource "terraform_data" "user" {
  count = length(local.names)
  input = local.names[count.index]
}"#;
    let workspace = guarded(Workspace::new(), users);
    workspace.edit("main.tf", "count = length", "for_each = toset");
    workspace.edit("main.tf", "local.names[count.index]", "each.key");
    let refusal =
        workspace.shell("cd ..; terraform -chdir=module plan -out=x -parallelism 4").exits(1);
    let command =
        refusal.stderr.lines().find(|line| line.contains("run --moved")).expect(&refusal.stderr);
    let command = command.trim().replace("-- tofu", "-- terraform");
    assert_eq!(
        command,
        "terraform-provider-guard run --moved module/moved.tf -- terraform -chdir=module plan -parallelism=4"
    );
    workspace.shell(&format!("cd ..; {command}")).exits(1);
    assert_eq!(read(workspace.path("moved.tf")).matches("moved {").count(), 20);
    workspace.plan().is_silent().changes(&[]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_leaves_no_process_and_no_file() {
    let workspace = counting();
    for (signal, to_group) in [("INT", true), ("TERM", false), ("KILL", false)] {
        let mut command = workspace.program(GUARD);
        command.args(["run", "--", workspace.cli(), "apply", "-auto-approve"]);
        look_ahead::assert_nothing_is_left(&workspace, command, signal, to_group);
    }
}
