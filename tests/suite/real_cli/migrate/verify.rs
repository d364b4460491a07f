//! `--verify`, and the guards after it.

use crate::support::{Ran, Workspace, read};

const MAIN: &str = r#"
variable "size" { default = 2 }
variable "names" { default = ["zoe", "al"] }
resource "terraform_data" "user" {
  count            = var.size
  triggers_replace = var.names[count.index]
}
"#;

fn verify(workspace: &Workspace, flags: &[&str]) -> Ran {
    workspace
        .guard(&[&["migrate", "--write", "--verify", "--cli", workspace.cli()], flags].concat())
}

#[test]
fn guards_pass_and_go_on_guarding() {
    let workspace = Workspace::new();
    let disk = "variable \"disks\" { default = [\"b\", \"a\"] }\nresource \"terraform_data\" \"disk\" {\n  count = 2\n  input = var.disks[count.index]\n}\n";
    let by_hand = "resource \"guard_instances\" \"by_hand\" {\n  address    = \"terraform_data.disk\"\n  ids        = terraform_data.disk[*].id\n  names      = var.disks\n  depends_on = [terraform_data.user[0]]\n}\n";
    workspace.write("main.tf", [MAIN, disk, by_hand].concat());
    workspace.guard(&["protect", "--write", "--root", "--protect", "terraform_data.user"]).exits(0);
    workspace.init().apply().is_silent();

    verify(&workspace, &[]).exits(0).says("The plan holds only moves.");
    workspace.run(&["fmt", "-check", "-diff"]).exits(0);
    workspace.apply().is_silent().changes(&[]);
    workspace.write("terraform.tfvars", "size = 1\nnames = [\"al\"]");
    workspace.plan().fails().says("terraform_data.user[\"zoe\"]");
}

#[test]
fn a_plan_with_more_than_moves_or_with_an_error_puts_the_files_back() {
    let workspace = Workspace::empty();
    let main = MAIN
        .replace("default = [", "type = list(string)\n default = [")
        .replace("{ type", "{\n type")
        .replace("] }", "]\n}");
    workspace.write("env/main.tf", &main).write("prod.tfvars", "names = [\"x\", \"y\"]");
    workspace.run(&["-chdir=env", "apply", "-auto-approve", "-var-file=../prod.tfvars"]).exits(0);
    let is_untouched = || {
        assert_eq!(read(workspace.path("env/main.tf")), main);
        assert!(!workspace.path("env/moved.tf").exists());
    };

    verify(&workspace, &["env"]).exits(1).says("more than moves").says("Every file is as it was");
    is_untouched();

    let refusal = "variable \"token\" {\n  default = \"hunter2\"\n  sensitive = true\n}\noutput \"x\" {\n  value = 1\n  precondition {\n    condition = var.size == 0\n    error_message = \"Frozen for ${nonsensitive(var.token)}.\"\n  }\n}\n";
    workspace.write("env/refusal.tf", refusal);
    verify(&workspace, &["env", "--var-file", "prod.tfvars"]).exits(1).says("Frozen for (hidden).");
    is_untouched();

    workspace.write("env/refusal.tf", "");
    verify(&workspace, &["env", "--var-file", "prod.tfvars"]).exits(0);
    assert!(read(workspace.path("env/moved.tf")).contains("user[\"y\"]"));
}

#[cfg(unix)]
#[test]
fn the_command_that_diff_prints_has_the_values_and_no_secret() {
    let main = r#"variable "names" { type = list(string) }
variable "db-login" {}
resource "terraform_data" "user" {
  count            = length(var.names)
  triggers_replace = var.names[count.index]
}
resource "terraform_data" "db" { input = { password = var.db-login } }
"#;
    let (workspace, values) = (Workspace::empty(), "my values.tfvars");
    let (applied, edited) = (r#"names = ["zoe", "al", "bo"]"#, r#"names = ["al", "bo"]"#);
    workspace.write("env/main.tf", main).write(values, applied).commit("");
    let flags = ["-var-file=../my values.tfvars", "-var=db-login=hunter 2"];
    workspace.run(&[&["-chdir=env", "apply", "-auto-approve"][..], &flags].concat()).exits(0);

    workspace.write(values, edited);
    let flags = ["--var-file", values, "--var", "db-login=hunter 2", "--cli", workspace.cli()];
    let report = workspace.guard(&[&["diff", "env", "--base=HEAD"][..], &flags].concat()).exits(1);
    assert!(!format!("{report:?}").contains("hunter"), "{report:?}");
    let command = report.stdout.lines().find(|line| line.contains("guard migrate")).unwrap();

    workspace.write(values, applied);
    assert_ne!(workspace.shell(command).says("TF_VAR_db_login").code, Some(0));
    let ran = workspace.shell(&format!("TF_VAR_db_login='hunter 2'\n{command}"));
    ran.exits(0).says("The plan holds only moves.");
    assert!(read(workspace.path("env/moved.tf")).contains("user[\"zoe\"]"));
}
