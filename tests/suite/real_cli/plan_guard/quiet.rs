//! What is harmless passes in silence, with no edit to the guard.

use super::super::fleet::{FLEET, THREE, moved};
use super::places::{counted, install, keyed, sites};
use super::{DATABASES, HOLDS_DATA, NOTHING, UNJUDGED, applied, guarded, other_state};
use crate::support::{Outcome, REQUIRED_PROVIDERS, Ran};

fn sized(size: &str) -> String {
    counted("b")
        .replace("triggers_replace", &format!("input = {{ size = {size:?} }}\ntriggers_replace"))
}

#[test]
fn appends_edits_in_place_correct_moves_and_new_modules() {
    let workspace = guarded(HOLDS_DATA);
    let [append, edit, block, keys] = ["append", "edit", "block", "keys"].map(sites);
    for site in [append, edit, block, keys].concat() {
        site.write_module(&workspace, &sized("small")).write_call(&workspace, THREE, "");
    }
    install(&workspace).apply().is_silent();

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
    for site in sites("new") {
        site.write_module(&workspace, &keyed("b")).write_call(&workspace, THREE, "");
    }
    let changes = install(workspace.write("moved.tf", moves)).gets_silence().changes;
    let count = |action| changes.iter().filter(|change| change.starts_with(action)).count();
    assert_eq!((count("create"), count("update"), changes.len()), (12, 18, 30));
    workspace.apply_plan().is_silent();
    // Not even the guard has anything to update.
    workspace.run(&["plan", "-no-color", "-detailed-exitcode"]).exits(0);
}

#[test]
fn a_removed_block() {
    let workspace = guarded(HOLDS_DATA).since(10);
    let removed =
        |from: &str| format!("removed {{\nfrom = {from}\nlifecycle {{ destroy = false }}\n}}\n");
    let [inside, outside, call] = ["inside", "outside", "call"].map(sites);
    for site in [inside, outside, call].concat() {
        site.write_module(&workspace, &keyed("b")).write_call(&workspace, THREE, "");
    }
    install(&workspace).apply_unjudged();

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
    let plan = install(&workspace).gets(NOTHING);
    assert!(plan.changes.len() == 27 && !plan.changes.concat().contains("delete"), "{plan:?}");
}

const ESTATE: &str = r#"
variable "names" { default = ["a", "b"] }
variable "note" { default = "" }
variable "on" { default = false }
module "each" {
  source   = "THEIRS"
  for_each = toset(var.names)
  name     = each.key
  note     = var.note
}
module "switched" {
  source = "THEIRS"
  name   = "switched"
  create = var.on
}
module "ours" {
  source = "./ours"
  count  = var.on ? 1 : 0
}
module "called" {
  source = "THEIRS"
  name   = "called"
}
resource "terraform_data" "db_renamed" { input = { name = "renamed" } }
resource "terraform_data" "db_moved" { input = { name = "moved" } }
resource "terraform_data" "db_grown" { count = 1 }
"#;

#[test]
fn switches_renames_an_import_state_mv_and_state_rm_from_any_folder() {
    let workspace = applied(DATABASES, ESTATE);
    let forgotten =
        r#"resource "terraform_data" "db_forgotten" { input = { name = "forgotten" } }"#;
    workspace.write("more.tf", forgotten).apply_unjudged();
    workspace.run(&["state", "rm", "terraform_data.db_forgotten"]).exits(0);
    workspace.run(&["state", "mv", "terraform_data.db_moved", "terraform_data.db_there"]).exits(0);
    for (old, new) in [
        ("db_moved", "db_there"),
        ("db_renamed", "db_new"),
        ("module \"called\"", "module \"now\""),
        ("count = 1", "count = 2"),
    ] {
        workspace.edit("main.tf", old, new);
    }
    let import = "import {\nto = terraform_data.db_found\nid = \"found\"\n}\n\
                  resource \"terraform_data\" \"db_found\" {}\n";
    let moves = moved("terraform_data.db_renamed", "terraform_data.db_new")
        + &moved("module.called", "module.now");
    workspace.write("more.tf", moves + import).run(&["get"]).exits(0);
    workspace.write("terraform.tfvars", "note = \"new\"\nnames = [\"a\", \"b\", \"c\"]\non = true");
    workspace.gets_silence();

    let from_above = |arguments: &[&str]| {
        let mut command = workspace.command(&["-chdir=module"]);
        Outcome::from(Ran::from(command.args(arguments).current_dir(workspace.path(".."))))
    };
    from_above(&["plan", "-json", "-replace=module.now.terraform_data.db[0]"])
        .is_refused_by(&["stateful_destroy"]);
    from_above(&["apply", "-json", "-auto-approve"]).is_silent();
}

#[cfg(unix)]
#[test]
fn a_deferred_read_and_the_retry_or_rollback_of_a_failed_apply() {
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
        resource "terraform_data" "db" {
          for_each = toset(["old"])
          input    = { name = each.key }
          provisioner "local-exec" { command = "test ! -e broken" }
        }
    "#;
    let workspace = guarded("");
    workspace.write("first.json", other_state(THREE)).write("second.json", other_state(THREE));
    workspace.write("main.tf", FLEET.resource() + code).init().apply_unjudged();

    workspace.edit("main.tf", "first.json", "second.json").edit("main.tf", "\"b\"", "\"c\"");
    workspace.edit("main.tf", "[\"old\"]", "[\"old\", \"new\"]").write("broken", "");
    workspace.write("moved.tf", moved("terraform_data.b", "terraform_data.c")).gets_silence();
    workspace.run(&["apply", "-no-color", "tfplan"]).exits(1).says("local-exec");

    std::fs::remove_file(workspace.path("broken")).unwrap();
    workspace.gets_silence().changes(&[r#"replace terraform_data.db["new"]"#]);
    workspace.edit("main.tf", "[\"old\", \"new\"]", "[\"old\"]");
    workspace.gets_silence().changes(&[r#"delete terraform_data.db["new"]"#]);

    // A plan does not say how an object was tainted, so one that holds data may have some.
    workspace.write(".guard.toml", DATABASES).edit("main.tf", "[\"old\"]", "[\"old\", \"new\"]");
    let refusal = workspace.gets(&[r#"stateful_destroy terraform_data.db["new"]"#]);
    workspace.shell(&refusal.paste("terraform untaint")).exits(0);
    workspace.gets_silence().changes(&[]);
}

#[test]
fn the_rollback_of_an_edit_whose_apply_failed_before_it_got_there() {
    let gate = "resource \"terraform_data\" \"gate\" {\n\
                provisioner \"local-exec\" { command = \"false\" }\n}\n";
    let code = |names: &str| FLEET.of(names).resource();
    let workspace = applied("protect = ['terraform_data.b']", &code(THREE));

    let longer = code(r#"["alice", "bob", "carol", "dave"]"#);
    let waiting = longer.replace("input =", "depends_on = [terraform_data.gate]\ninput =");
    let mut apply = workspace.write("main.tf", waiting + gate).command(&["apply", "-auto-approve"]);
    Ran::from(apply.envs([UNJUDGED])).exits(1).says("local-exec");
    workspace.write("main.tf", code(THREE)).gets_silence().changes(&["delete terraform_data.gate"]);
}

#[test]
fn a_test_run() {
    let workspace = guarded(HOLDS_DATA).since(6);
    let runs = r#"
        run "plans" { command = plan }
        run "applies" {}
        run "sets_up" {
          module { source = "./setup" }
        }
        run "appends" {
          variables { names = ["alice", "bob", "carol", "dave"] }
        }
        run "wraps" {
          module { source = "./example" }
        }
    "#;
    let names = format!("variable \"names\" {{ default = {THREE} }}\n");
    let wrapper = "module \"root\" { source = \"../\" }\n";
    workspace
        .write("main.tf", names + &FLEET.of("var.names").resource())
        .write("setup/main.tf", FLEET.resource() + REQUIRED_PROVIDERS)
        .write("example/main.tf", [wrapper, REQUIRED_PROVIDERS].concat())
        .write("a.tftest.hcl", runs);
    let ran = workspace.init().run(&["test", "-no-color"]).exits(0).says("5 passed");
    assert_eq!(ran.stderr, "");
}
