//! The advice on keeping an object outside Terraform, followed as it is printed.

use super::fleet::{FLEET, moved};
use crate::support::{REQUIRED_PROVIDERS, Workspace};

const STORE: &str = "resource \"terraform_data\" \"store\" {}\n";

fn call(name: &str, keys: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"./m\"\n  for_each = toset({keys})\n}}\n")
}

fn disks(keys: &str) -> String {
    format!("resource \"terraform_data\" \"disk\" {{\n  for_each = toset({keys})\n}}\n")
}

/// The `moved` and `removed` blocks in a report.
fn blocks_in(report: &str) -> String {
    let is_a_block = |text: &&str| text.starts_with("  moved {") || text.starts_with("  removed {");
    report.split("\n\n").filter(is_a_block).map(|block| format!("{block}\n")).collect()
}

#[test]
fn a_block_an_instance_and_a_key_of_a_module_call_are_each_kept() {
    let workspace = Workspace::empty().since(10);
    let (three, one) = (r#"["a", "b", "c"]"#, r#"["a"]"#);
    let gone = "resource \"terraform_data\" \"gone\" {}\n";
    let old = [&call("m", three), &disks(three), STORE].concat();
    for folder in ["old", "."] {
        workspace.write(&format!("{folder}/m/main.tf"), [STORE, gone].concat());
    }
    workspace.write("old/main.tf", &old);
    let workspace = workspace.start(old);
    workspace.write("main.tf", call("m", one) + &disks(one)).write("m/main.tf", STORE);
    workspace.plan().passes();

    let judge = |command: &[&str]| {
        let flags = ["--protect=terraform_data", "--cli", workspace.cli()];
        workspace.guard(&[command, &flags].concat())
    };
    let commands = [&["check", "tfplan"][..], &["diff", "--old=old", "--root"]];
    let reports = commands.map(|command| judge(command).exits(1).stdout);
    for (command, report) in commands.into_iter().zip(reports) {
        workspace.write("kept.tf", blocks_in(&report));
        let changes = workspace.plan().passes().changes;
        assert_eq!(changes.len(), 8, "{changes:?}");
        assert!(changes.iter().all(|change| change.starts_with("remove ")), "{changes:?}");
        judge(command).exits(0);
    }
}

#[test]
fn a_guard_in_one_key_of_a_module_call_is_let_go() {
    let workspace = Workspace::new().since(10);
    workspace.write("m/main.tf", FLEET.hcl() + REQUIRED_PROVIDERS);
    let workspace = workspace.start(call("m", r#"["a", "b"]"#));
    let refusal = workspace.write("main.tf", call("m", r#"["a"]"#)).plan();
    refusal.is_refused_by(&["guard_removed"]).says("move that key to an unused module name");

    let removed = "removed {\n  from = module.kept\n  lifecycle { destroy = false }\n}\n";
    workspace.write("kept.tf", moved("module.m[\"b\"]", "module.kept") + removed);
    let changes = workspace.plan().passes().changes;
    assert_eq!(changes.len(), 3, "{changes:?}");
    assert!(changes.iter().all(|change| change.starts_with("remove ")), "{changes:?}");
}
