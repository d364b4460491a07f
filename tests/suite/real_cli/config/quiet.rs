//! What is harmless raises no alarm.

use super::super::fleet::{FLEET, THREE, moved};
use super::places::{counted, install, keyed, sites};
use super::{HOLDS_DATA, guarded, has_nothing_to_plan};
use crate::support::REQUIRED_PROVIDERS;

fn sized(size: &str) -> String {
    counted("b")
        .replace("triggers_replace", &format!("input = {{ size = {size:?} }}\ntriggers_replace"))
}

#[test]
fn appends_edits_in_place_and_correct_moves_pass_and_a_second_plan_is_empty() {
    let workspace = guarded(&[], HOLDS_DATA);
    let [append, edit, block, keys] = ["append", "edit", "block", "keys"].map(sites);
    for site in [append, edit, block, keys].concat() {
        site.write_module(&workspace, &sized("small")).write_call(&workspace, THREE, "");
    }
    install(&workspace).apply().is_silent();
    has_nothing_to_plan(&workspace);

    let mut moves = String::new();
    for site in append {
        site.write_call(&workspace, r#"["alice", "bob", "carol", "dave"]"#, "");
    }
    for site in edit {
        site.write_module(&workspace, &sized("large"));
    }
    for site in block {
        let renamed = sized("small").replace("\"b\"", "\"c\"");
        site.write_module(&workspace, &(renamed + &moved("terraform_data.b", "terraform_data.c")));
    }
    for site in keys {
        let address = site.write_module(&workspace, &keyed("b")).address("terraform_data.b");
        for (index, name) in ["alice", "bob", "carol"].iter().enumerate() {
            moves += &moved(&format!("{address}[{index}]"), &format!("{address}[{name:?}]"));
        }
    }
    let changes = install(workspace.write("moved.tf", moves)).plan().is_silent().changes;
    let count = |action| changes.iter().filter(|change| change.starts_with(action)).count();
    assert_eq!((count("create"), count("update"), changes.len()), (3, 18, 21));
    workspace.apply_plan().is_silent();
    has_nothing_to_plan(&workspace);

    for site in edit {
        site.write_module(&workspace, &format!("# A comment.\n\n{}", sized("large")));
    }
    has_nothing_to_plan(install(workspace.edit("guard.tf", "data \"", "# A comment.\ndata   \"")));
}

#[test]
fn a_removed_block_passes() {
    let workspace = guarded(&[], HOLDS_DATA).since(10);
    let removed =
        |from: &str| format!("removed {{\nfrom = {from}\nlifecycle {{ destroy = false }}\n}}\n");
    let [inside, outside, call] = ["inside", "outside", "call"].map(sites);
    for site in [inside, outside, call].concat() {
        site.write_module(&workspace, &keyed("b")).write_call(&workspace, THREE, "");
    }
    install(&workspace).apply().is_silent();

    for site in inside {
        site.write_module(&workspace, &removed("terraform_data.b"));
    }
    for site in outside {
        let block = site.write_module(&workspace, "").address("terraform_data.b");
        workspace.write(&format!("{}_removed.tf", site.name()), removed(&block));
    }
    for site in call {
        workspace.write(&format!("{}.tf", site.name()), removed(&site.call()));
    }
    // The CLI has a warning of its own for what it forgets.
    let plan = install(&workspace).plan().passes();
    assert!(!plan.text().contains("Rule:"), "{}", plan.text());
    assert!(plan.changes.len() == 27 && !plan.changes.concat().contains("delete"), "{plan:?}");
    workspace.apply_plan().is_silent();
}

#[test]
fn a_deferred_data_source_and_a_failed_apply_raise_no_alarm() {
    let code = r#"
        resource "terraform_data" "path" { input = "first.json" }
        data "terraform_remote_state" "other" {
          backend = "local"
          config  = { path = terraform_data.path.output }
        }
        resource "terraform_data" "reader" {
          count = 2
          input = { name = "${data.terraform_remote_state.other.outputs.names[0]}-${count.index}" }
        }
        resource "terraform_data" "fragile" {
          for_each = toset(["old"])
          input    = each.key
          provisioner "local-exec" { command = "test ! -e broken" }
        }
    "#;
    let other = super::other_state(THREE);
    let workspace = guarded(&[], "");
    workspace.write("first.json", &other).write("second.json", other);
    let workspace = workspace.start(FLEET.resource() + code);

    workspace.edit("main.tf", "first.json", "second.json");
    let plan = workspace.run(&["plan", "-no-color", "-out=tfplan"]).exits(0);
    let plan = plan.says("data.terraform_remote_state.other will be read during apply");
    assert!(!plan.stdout.contains("Warning") && !plan.stdout.contains("this will be read"));
    workspace.apply_plan().is_silent();

    workspace.edit("main.tf", "[\"old\"]", "[\"old\", \"new\"]").edit("main.tf", "\"b\"", "\"c\"");
    workspace.write("moved.tf", moved("terraform_data.b", "terraform_data.c")).write("broken", "");
    workspace.run(&["apply", "-no-color", "-auto-approve"]).exits(1).says("local-exec");
    std::fs::remove_file(workspace.path("broken")).unwrap();
    workspace.plan().is_silent().changes(&["replace terraform_data.fragile[\"new\"]"]);
    workspace.apply_plan().is_silent();
    has_nothing_to_plan(&workspace);
}

#[test]
fn a_symbol_that_gains_or_loses_a_value_is_no_change() {
    let code = r#"
        data "terraform_remote_state" "other" {
          backend = "local"
          config  = { path = "other.json" }
        }
        locals { names = data.terraform_remote_state.other.outputs.names }
        resource "terraform_data" "counted" {
          count            = length(local.names)
          triggers_replace = { name = local.names[count.index] }
        }
        resource "terraform_data" "keyed" {
          for_each         = toset(local.names)
          triggers_replace = { name = each.key }
        }
        resource "terraform_data" "named" {
          count            = 2
          triggers_replace = { name = "${terraform.workspace}-${local.names[count.index]}" }
        }
        resource "terraform_data" "switched" {
          count = terraform.workspace == "prod" ? 1 : 0
          input = { name = "only-in-prod" }
        }
    "#;
    let workspace = guarded(&[], HOLDS_DATA);
    workspace.write("other.json", super::other_state(THREE)).write("main.tf", code).init();
    workspace.apply().is_silent();
    let given = ["terraform.workspace", "data.terraform_remote_state.other.outputs.names"];
    for references in [&given[..], &[]] {
        super::write_pair(&workspace, references, HOLDS_DATA).apply().is_silent().changes(&[]);
    }
}

#[test]
fn a_test_run_raises_no_alarm() {
    let workspace = guarded(&["var.names"], HOLDS_DATA).since(6);
    let runs = r#"
        provider "guard" { mode = "silent" }
        run "plans" {
          command = plan
          assert {
            condition     = guard_config.this.ok
            error_message = guard_config.this.message
          }
        }
        run "applies" {}
        run "sets_up" {
          module { source = "./setup" }
        }
        run "appends" {
          variables { names = ["alice", "bob", "carol", "dave"] }
          assert {
            condition     = guard_config.this.ok
            error_message = guard_config.this.message
          }
        }
    "#;
    let wraps = "run \"wraps\" {\nmodule { source = \"./example\" }\n}\n";
    workspace
        .write(
            "main.tf",
            format!("variable \"names\" {{ default = {THREE} }}\n")
                + &FLEET.of("var.names").resource(),
        )
        .write("setup/main.tf", FLEET.resource() + REQUIRED_PROVIDERS)
        .write(
            "example/main.tf",
            "module \"root\" { source = \"../\" }\n".to_owned() + REQUIRED_PROVIDERS,
        )
        .write("a.tftest.hcl", runs)
        .write(
            "b.tftest.hcl",
            runs.replace("provider \"guard\" { mode = \"silent\" }", "") + wraps,
        );
    let ran = workspace.init().run(&["test", "-no-color"]).exits(0).says("9 passed");
    assert_eq!(ran.stderr, "");
}
