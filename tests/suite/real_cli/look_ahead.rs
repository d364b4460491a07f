//! How `guard_plan` makes its own plan: arguments, pipes, signals, and what keeps it from doing so.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Outcome, Ran, Workspace, read};

pub const GUARD_PLAN: &str = "resource \"guard_plan\" \"this\" {}\n";
pub const DATABASE: &str = r#"
variable "name" { default = "orders" }
resource "terraform_data" "database" { triggers_replace = var.name }
"#;
/// Notes each plan in the file `plans`, and waits while the file `slow` exists.
const COUNTER: &str = r#"
data "external" "counter" {
  program = ["sh", "-c", "echo >> plans; while [ -f slow ]; do sleep 0.1; done; echo {}"]
}
"#;

pub fn guarded(workspace: Workspace, more: &str) -> Workspace {
    workspace.write(".guard.toml", "protect = [\"*database*\"]\n").write("guards.tf", GUARD_PLAN);
    workspace.start(format!("{DATABASE}{more}"))
}

pub fn counting() -> Workspace {
    let workspace = guarded(Workspace::with_providers(&["external=2.4.0"]), COUNTER);
    plans(&workspace);
    workspace
}

/// Since this was last asked.
pub fn plans(workspace: &Workspace) -> usize {
    let plans = read(workspace.path("plans")).len();
    workspace.write("plans", "");
    plans
}

#[test]
fn no_spelling_of_a_flag_lets_a_loss_through() {
    let workspace = guarded(Workspace::new(), "");
    workspace.write("new values", "name = \"new\"").write("x", "");
    let state = workspace.state();
    let refused = [
        "terraform apply -auto-approve --var name=new -backup x",
        "terraform apply --auto-approve=T -var-file 'new values' -state-out x -lock-timeout 1s --",
        "terraform apply -auto-approve -refresh-only -refresh-only=0 -replace terraform_data.database",
        "TF_CLI_ARGS_plan=-refresh-only TF_CLI_ARGS_apply='-var-file new\\ values' terraform apply -auto-approve",
        "TF_CLI_ARGS_apply='-var name=orders' TF_CLI_ARGS='-var \"name=#new\"' terraform apply -auto-approve",
        "terraform destroy -auto-approve -destroy=false -target terraform_data.database",
        "(cd / && terraform -chdir=\"$OLDPWD\" apply -auto-approve -input=false -var=name=new)",
    ];
    for line in refused {
        workspace.shell(line).exits(1).says("stateful_destroy");
    }
    // The CLI takes -no-color out first, so x is the backup and no saved plan.
    workspace
        .shell("terraform apply -auto-approve -replace=terraform_data.database -backup -no-color x")
        .exits(1)
        .says("-backup=VALUE");
    // The CLI drops what follows the semicolon, or refuses it.
    workspace
        .shell("TF_CLI_ARGS='-var name=new ; -var name=orders' terraform apply -auto-approve")
        .exits(1);
    assert_eq!(workspace.state(), state);
}

#[test]
fn no_pipe_lets_a_loss_through() {
    let workspace = guarded(Workspace::new(), "");
    workspace.write("new", "name = \"new\"");
    let state = workspace.state();
    let piped = [
        "terraform apply -auto-approve -var-file=<(cat new)",
        "terraform apply -auto-approve -var-file /dev/stdin < new",
        "ln -s /dev/stdin link; terraform apply -auto-approve -var-file=link < new",
        "mkfifo a.auto.tfvars; cat new > a.auto.tfvars & terraform apply -auto-approve",
    ];
    for line in piped {
        workspace
            .shell(line)
            .exits(1)
            .says("cannot look ahead: a file is a pipe")
            .says("terraform-provider-guard run --");
    }
    std::fs::remove_file(workspace.path("a.auto.tfvars")).unwrap();
    workspace.edit("main.tf", "= var.name", "= coalesce(file(\"/dev/stdin\"), var.name)");
    workspace.shell("terraform apply -auto-approve < new").exits(1).says("The plan itself fails");
    assert_eq!(workspace.state(), state);
}

#[test]
fn it_looks_ahead_once_and_only_before_a_plan() {
    let workspace = counting();
    workspace.write("more.tf", "provider \"guard\" { alias = \"b\" }\nresource \"guard_plan\" \"b\" { provider = guard.b }");
    workspace.plan().is_silent();
    assert_eq!(plans(&workspace), 2);
    workspace.apply_plan().is_silent();
    workspace.validate().is_silent();
    assert_eq!(plans(&workspace), 0);
    workspace.plan_with(&["-refresh-only", "-var=name=new"], &[]).is_silent();
    workspace
        .plan_with(&["-var=name=new"], &[("GUARD_LOOK_AHEAD", "0")])
        .passes()
        .says("did not judge");
    assert_eq!(plans(&workspace), 2);
    // The mark of another run, as a provisioner would inherit it.
    workspace
        .plan_with(&["-var=name=new"], &[("GUARD_RUN_OUT", "-out=other")])
        .is_refused_by(&["stateful_destroy"]);
    assert_eq!(plans(&workspace), 1);

    workspace.write("more.tf", "provider \"guard\" { alias = \"b\" }");
    workspace.edit("guards.tf", "{}", "{ refresh = false }");
    workspace.plan().is_silent();
    assert_eq!(plans(&workspace), 2);
    workspace.plan_with(&["-var=name=new"], &[]).is_refused_by(&["stateful_destroy"]);
    assert_eq!(plans(&workspace), 2);
}

#[test]
fn the_mode_comes_from_the_code_of_the_root() {
    let workspace = guarded(Workspace::new(), "");
    let plan = |code: &str| workspace.write("guards.tf", code).plan_with(&["-var=name=new"], &[]);
    plan("resource \"guard_plan\" \"this\" { mode = \"warn\" }")
        .is_warned_by(&["stateful_destroy"]);
    plan(&format!("provider \"guard\" {{ mode = \"silent\" }}\n{GUARD_PLAN}")).is_silent();
    plan("locals { mode = \"warn\" }\nresource \"guard_plan\" \"this\" { mode = local.mode }")
        .fails()
        .says("must be a literal");
}

#[test]
fn a_called_module_cannot_impose_it() {
    let workspace = Workspace::new();
    workspace.write(".guard.toml", "protect = [\"*database*\"]\n");
    workspace.write("inner/main.tf", format!("{}{GUARD_PLAN}", crate::support::REQUIRED_PROVIDERS));
    let workspace =
        workspace.start(format!("{DATABASE}module \"inner\" {{ source = \"./inner\" }}"));
    workspace.plan_with(&["-var=name=new"], &[]).passes().says("does nothing in a called module");
    workspace.write("main.tf", DATABASE).plan().is_silent();
}

#[test]
fn taking_the_block_out_is_refused_everywhere() {
    let workspace = guarded(Workspace::new(), "");
    workspace
        .write(".gitignore", ".terraform*\n*.tfstate*\ntfplan")
        .commit("")
        .write("guards.tf", "");
    insta::assert_snapshot!(workspace.plan().is_refused_by(&["guard_removed"]).text());
    workspace.plan_with(&["-destroy"], &[]).is_refused_by(&["guard_removed"]);
    for flags in [&["-destroy"][..], &[]] {
        workspace.plan_with(flags, &[("GUARD_ALLOW_TEARDOWN", "1")]).passes().says("did not judge");
        workspace
            .guard(&["check", "tfplan", "--cli", workspace.cli()])
            .exits(1)
            .says("guard_removed");
    }
    let approval =
        workspace.guard(&["diff", "--base", "HEAD"]).exits(1).says("guard_removed").stdout;
    workspace
        .shell("terraform-provider-guard run -- terraform plan -target=terraform_data.database")
        .exits(1)
        .says("guard_removed");
    workspace
        .write(".guard.toml", approval.lines().find(|line| line.contains("approve =")).unwrap());
    workspace.shell("terraform-provider-guard run -- terraform apply -auto-approve").exits(0);
    assert!(!workspace.state().contains("guard_plan"));
}

#[test]
fn a_destroy_needs_only_the_approval_of_its_losses() {
    let workspace = guarded(Workspace::new(), "resource \"terraform_data\" \"other\" {}");
    let refusal = workspace.plan_with(&["-destroy"], &[]).is_refused_by(&["mass_destroy"]);
    assert!(!refusal.text().contains("guard_plan.this"), "{}", refusal.text());
    workspace.write(".guard.toml", refusal.paste("[[approval]]"));
    Outcome::from(workspace.run(&["destroy", "-auto-approve", "-json"])).is_silent();
}

#[test]
fn what_stops_a_look_ahead_is_named() {
    let workspace = guarded(Workspace::new(), "");
    workspace.write("more.tf", "\nvariable \"asked\" {}\n");
    let prompted = workspace.shell("echo value | terraform plan -var name=secret -out=x").exits(1);
    let prompted = prompted
        .says("typed at the prompt")
        .says("more.tf:2")
        .says(r#"plan -var name="${TF_VAR_name?}""#);
    assert!(!prompted.stderr.contains("secret") && !prompted.stderr.contains("GUARD_LOOK_AHEAD"));

    workspace.write("more.tf", "output \"x\" { value = tonumber(var.name) }");
    insta::assert_snapshot!(
        workspace.plan().fails().text().split("\n\n").take(2).collect::<Vec<_>>().join("\n\n")
    );

    workspace.write("more.tf", "").write(".guard.toml", "protect = 1");
    workspace.plan().fails().says("cannot judge").says(".guard.toml: line 1");
}

#[test]
fn path_cwd_is_that_of_the_real_plan() {
    let workspace = Workspace::new();
    workspace.write(".guard.toml", "protect = [\"*database*\"]\n").write("guards.tf", GUARD_PLAN);
    workspace.write("main.tf", DATABASE.replace("= var.name", "= path.cwd")).init();
    workspace
        .shell(
            "cd ..; terraform -chdir=module apply -auto-approve; terraform -chdir=$PWD/module plan",
        )
        .exits(0);
    workspace
        .shell("cd ../home; terraform -chdir=../module plan")
        .exits(1)
        .says("stateful_destroy");
    // No shell has started these, so PWD is wrong.
    let from = |folder: &str, chdir: &str| {
        let mut command = workspace.command(&[chdir, "plan", "-json"]);
        Outcome::from(Ran::from(
            command.current_dir(workspace.path(folder)).env("PWD", workspace.path("")),
        ))
    };
    from("..", "-chdir=module").is_silent();
    from("../home", "-chdir=../module").fails().says("cannot tell where the CLI started");
}

#[test]
fn generated_code_is_written_by_the_real_plan_alone() {
    let workspace = guarded(Workspace::with_providers(&["random=3.9.0"]), "");
    let import = "import {\n  to = random_integer.n\n  id = \"2,1,3\"\n  provider = random\n}";
    workspace.write("import.tf", import).init();
    workspace.plan_with(&["-generate-config-out", "made.tf"], &[]).passes();
    assert!(read(workspace.path("made.tf")).contains("random_integer"));
}

#[test]
fn a_targeted_plan_that_cannot_be_shown_is_judged_by_its_actions() {
    let more = "resource \"random_string\" \"old\" { length = 4 }";
    let workspace = guarded(Workspace::with_providers(&["random=3.9.0"]), more);
    let state = workspace.state().replace("\": ", "\":");
    workspace.write("terraform.tfstate", state);
    workspace.edit("terraform.tfstate", "\"schema_version\":2", "\"schema_version\":1");
    let refusal = workspace.plan_with(&["-var=name=new", "-target=terraform_data.database"], &[]);
    refusal.is_refused_by(&["stateful_destroy"]).says("addresses and actions alone");
}

/// Those whose home is the workspace's.
#[cfg(target_os = "linux")]
fn processes(workspace: &Workspace) -> Vec<String> {
    let home = format!("HOME={}\0", workspace.home().display());
    let text =
        |path| String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned();
    let all = std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    all.filter(|folder| text(folder.join("environ")).contains(&home))
        .map(|folder| text(folder.join("cmdline")))
        .collect()
}

#[track_caller]
fn eventually(holds: impl Fn() -> bool, otherwise: impl Fn() -> String) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "{}", otherwise());
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Sends a signal to the command, or to its whole group, in the middle of a plan.
#[cfg(target_os = "linux")]
pub fn assert_nothing_is_left(
    workspace: &Workspace,
    mut command: std::process::Command,
    signal: &str,
    to_group: bool,
) {
    use std::os::unix::process::CommandExt;
    let temporary = tempfile::tempdir().unwrap();
    workspace.write("slow", "").write("plans", "");
    command
        .env("TMPDIR", temporary.path())
        .process_group(0)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let (state, mut child): (_, Child) = (workspace.state(), command.spawn().unwrap());
    eventually(|| !read(workspace.path("plans")).is_empty(), || "no plan began".to_owned());
    let target = format!("{}{}", if to_group { "-" } else { "" }, child.id());
    workspace.shell(&format!("kill -{signal} -- {target}")).exits(0);
    assert!(!child.wait().unwrap().success());
    eventually(
        || processes(workspace).is_empty(),
        || format!("after {signal}: {:?}", processes(workspace)),
    );
    // A provider that is killed leaves its socket, with or without guard.
    let files = workspace.shell(&format!("find {} -type f", temporary.path().display()));
    assert_eq!(files.stdout, "", "after {signal}");
    assert_eq!(workspace.state(), state);
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_leaves_no_process_and_no_file() {
    let workspace = counting();
    for (signal, to_group) in [("INT", true), ("TERM", true), ("KILL", false), ("KILL", true)] {
        let command = workspace.command(&["apply", "-auto-approve", "-var=name=new"]);
        assert_nothing_is_left(&workspace, command, signal, to_group);
    }
}

mod tools {
    use super::*;

    #[test]
    fn an_encrypted_plan_is_shown_with_its_variables() {
        let workspace = Workspace::new().on_opentofu();
        let encryption = r#"
variable "phrase" {}
terraform {
  encryption {
    key_provider "pbkdf2" "key" {
      passphrase = var.phrase
      iterations = 200000
    }
    method "aes_gcm" "method" { keys = key_provider.pbkdf2.key }
    plan { method = method.aes_gcm.method }
  }
}"#;
        workspace.write(".guard.toml", "protect = [\"*database*\"]\n");
        workspace.write("main.tf", format!("{DATABASE}{GUARD_PLAN}{encryption}"));
        let script = "with='-var phrase=sixteen-characters'; terraform init $with
        terraform-provider-guard run -- terraform apply -auto-approve $with
        terraform plan $with -var name=new";
        workspace.shell(script).exits(1).says("Apply complete").says("stateful_destroy");
    }
}
