//! Each fix that `check` prints is pasted, and the next plan must keep every object.

use super::fleet::{FLEET, Fleet, THREE, moved};
use crate::support::{Ran, Workspace, read};

const SET: &str = r#"toset(["alice", "bob", "carol"])"#;
const TWO: &str = r#"["alice", "carol"]"#;
/// It has no name, and its one argument is unknown whenever its parent is new.
const DEPENDENT: &str = "resource \"terraform_data\" \"d\" {\nREPEAT\ntriggers_replace = \"of ${terraform_data.b[KEY].id}\"\n}\n";
const CHILD: &str = r#"
    variable "name" {}
    resource "terraform_data" "named" { triggers_replace = var.name }
    resource "terraform_data" "nameless" { count = 2 }
"#;

fn started(main: impl AsRef<[u8]>) -> Workspace {
    let workspace = Workspace::empty();
    workspace.use_only_mirrors(&[workspace.home()]);
    workspace.write("child/main.tf", CHILD);
    workspace.start(main)
}

fn check(workspace: &Workspace, flags: &[&str]) -> Ran {
    workspace.init().plan().passes();
    workspace
        .guard(&[&["check", "tfplan", "--format=json", "--cli", workspace.cli()], flags].concat())
}

/// Returns the number of blocks.
#[track_caller]
fn fixed_by_the_file(workspace: &Workspace, rule: &str) -> usize {
    assert_eq!(check(workspace, &["--moved=moved.tf"]).exits(1).each("rule"), [rule]);
    std::fs::remove_file(workspace.path("wrong.tf")).ok();
    workspace.run(&["fmt", "-check", "moved.tf"]).exits(0);
    assert!(check(workspace, &["--refactor"]).exits(0).each("rule").is_empty());
    read(workspace.path("moved.tf")).matches("moved {").count()
}

#[track_caller]
fn fixed_by_renaming(workspace: &Workspace, lost: &[&str]) {
    let ran = check(workspace, &[]).exits(1);
    assert_eq!(ran.each("rule"), ["index_shift"]);
    let mut main = read(workspace.path("main.tf"));
    for rename in ran.fix("rename_blocks")["renames"].as_array().unwrap() {
        let [old, new] = ["block", "to"].map(|field| rename[field].as_str().unwrap());
        let header = |address: &str| format!("\"{}\" {{", address.rsplit('.').next().unwrap());
        main = main
            .replace(&format!("{old}["), &format!("{new}["))
            .replace(&header(old), &header(new));
    }
    let blocks = ran.fix("moves_after_renaming");
    workspace.write("main.tf", main).write("moved.tf", blocks["code"].as_str().unwrap());
    workspace.init().plan().is_silent().changes(lost);
    assert!(check(workspace, &[]).exits(0).each("rule").is_empty());
}

fn with_dependent(fleet: Fleet<'_>) -> String {
    let (repeat, key) = if fleet.keyed {
        ("for_each = terraform_data.b".to_owned(), "each.key")
    } else {
        (format!("count = length({})", fleet.items), "count.index")
    };
    fleet.resource() + &DEPENDENT.replace("REPEAT", &repeat).replace("KEY", key)
}

fn call(name: &str, arguments: &str) -> String {
    format!("module \"{name}\" {{\nsource = \"./child\"\n{}\n}}\n", arguments.replace("; ", "\n"))
}

#[test]
fn a_migration_with_dependents() {
    let workspace = started(with_dependent(FLEET));
    workspace.write("main.tf", with_dependent(FLEET.keyed_by(SET)));
    assert_eq!(fixed_by_the_file(&workspace, "unmoved_rename"), 6);
}

#[test]
fn a_key_rename() {
    let workspace = started(with_dependent(FLEET.keyed_by(r#"{ a = "alice", b = "bob" }"#)));
    workspace.edit("main.tf", "b = ", r#""é \"$${x}\"\n" = "#);
    assert_eq!(fixed_by_the_file(&workspace, "unmoved_rename"), 2);
}

#[test]
fn a_block_rename_takes_one_block() {
    let workspace = started(FLEET.resource());
    workspace.write("main.tf", Fleet { block: "c", ..FLEET }.resource());
    assert_eq!(fixed_by_the_file(&workspace, "unmoved_rename"), 1);
}

#[test]
fn a_dependent_that_is_renamed_with_its_parent() {
    let workspace = started(with_dependent(FLEET));
    workspace
        .edit("main.tf", "\"b\"", "\"c\"")
        .edit("main.tf", ".b[", ".c[")
        .edit("main.tf", "\"d\"", "\"e\"");
    assert_eq!(fixed_by_the_file(&workspace, "unmoved_rename"), 2);
}

#[test]
fn a_nameless_parent_on_the_same_list_shifts_along() {
    let main = |list: &str| {
        format!(
            "locals {{ l = {list} }}\nresource \"terraform_data\" \"p\" {{\ncount = length(local.l)\n}}\n\
             resource \"terraform_data\" \"b\" {{\ncount = length(local.l)\n\
             triggers_replace = {{ name = local.l[count.index] }}\ninput = terraform_data.p[count.index].id\n}}\n"
        )
    };
    let workspace = started(main(THREE));
    fixed_by_renaming(workspace.write("main.tf", main(r#"["carol", "alice", "bob"]"#)), &[]);
}

#[test]
fn a_move_into_a_module_takes_one_block() {
    let workspace = started(FLEET.resource());
    workspace.write("child/main.tf", FLEET.resource()).write("main.tf", call("m", ""));
    assert_eq!(fixed_by_the_file(&workspace, "unmoved_rename"), 1);
}

#[test]
fn a_module_that_gains_for_each_or_a_new_name_takes_one_block() {
    for after in [
        call("m", r#"for_each = { x = "alice" }; name = each.value"#),
        call("n", r#"name = "alice""#),
    ] {
        let workspace = started(call("m", r#"name = "alice""#));
        workspace.write("main.tf", after);
        assert_eq!(fixed_by_the_file(&workspace, "unmoved_rename"), 1);
    }
}

#[test]
fn a_counted_module_migrates_or_shifts_as_a_whole() {
    let counted =
        |list: &str| call("m", &format!("count = length({list}); name = {list}[count.index]"));
    let workspace = started(counted(THREE));
    workspace.write("main.tf", call("m", &format!("for_each = {SET}; name = each.key")));
    assert_eq!(fixed_by_the_file(&workspace, "unmoved_rename"), 3);

    workspace.write("moved.tf", "").write("main.tf", counted(TWO));
    let lost = ["named", "nameless[0]", "nameless[1]"]
        .map(|name| format!("delete module.m[1].terraform_data.{name}"));
    fixed_by_renaming(&workspace, &lost.each_ref().map(String::as_str));
}

#[test]
fn crossed_blocks() {
    for in_place in [false, true] {
        let fleet = Fleet { in_place, ..FLEET };
        let workspace = started(fleet.resource());
        let block = |(at, name)| {
            moved(&format!("terraform_data.b[{at}]"), &format!("terraform_data.b[\"{name}\"]"))
        };
        workspace.write("main.tf", fleet.keyed_by(SET).resource() + &block((0, "alice")));
        workspace.write("wrong.tf", [(1, "carol"), (2, "bob")].map(block).concat());
        assert_eq!(fixed_by_the_file(&workspace, "wrong_move"), 2);
    }
}

#[test]
fn a_shift_by_replacement_or_in_place() {
    for in_place in [false, true] {
        let fleet = Fleet { in_place, ..FLEET };
        let workspace = started(with_dependent(fleet));
        workspace.write("main.tf", with_dependent(fleet.of(TWO)));
        fixed_by_renaming(
            &workspace,
            &["delete terraform_data.b[1]", "delete terraform_data.d[1]"],
        );

        workspace
            .write("moved.tf", "")
            .write("main.tf", with_dependent(fleet.of(r#"["carol", "alice", "bob"]"#)));
        fixed_by_renaming(&workspace, &[]);
    }
}

#[test]
fn values_that_come_from_a_position_are_pinned() {
    let main = |zones: &str, range: &str| {
        format!(
            "locals {{ zones = {zones} }}\nresource \"terraform_data\" \"s\" {{\nfor_each = toset(local.zones)\n\
             input = each.key\ntriggers_replace = {range}\n}}\n"
        )
    };
    let by_position = "cidrsubnet(\"10.0.0.0/16\", 8, index(local.zones, each.key))";
    let workspace = started(main(r#"["a", "c", "d"]"#, by_position));
    let zones = r#"["a", "b", "c", "d"]"#;
    let ran = check(workspace.write("main.tf", main(zones, by_position)), &[]).exits(1);
    assert_eq!(ran.each("rule"), ["value_shift"]);
    let pin = |pin: &serde_json::Value| {
        format!(
            "{} = {}, ",
            pin["address"].as_str().unwrap().split('"').nth(1).unwrap(),
            pin["value"]
        )
    };
    let pins: String = ran.fix("pin_values")["pins"].as_array().unwrap().iter().map(pin).collect();
    let pinned = format!("lookup({{ {pins} b = \"10.0.9.0/24\" }}, each.key, {by_position})");
    workspace
        .write("main.tf", main(zones, &pinned))
        .plan()
        .changes(&["create terraform_data.s[\"b\"]"]);
}

#[test]
fn no_edit_is_advised_inside_a_downloaded_module() {
    let workspace = Workspace::empty();
    workspace.use_only_mirrors(&[workspace.home()]);
    workspace
        .write("published/main.tf", FLEET.of("var.names").resource() + "variable \"names\" {}\n");
    workspace.commit("published");
    let source = workspace.path("published");
    let main = format!(
        "module \"m\" {{\nsource = \"git::file://{}\"\nnames = {THREE}\n}}\n",
        source.display()
    );
    let workspace = workspace.start(main);
    let ran = check(workspace.edit("main.tf", THREE, TWO), &[]).exits(1).says("--state-mv");
    assert_eq!(
        (ran.each("rule"), ran.each("fixes")),
        (vec!["index_shift".into()], vec!["[]".into()])
    );
}

#[test]
fn harmless_edits_pass() {
    let before = with_dependent(FLEET.keyed_by(SET));
    let workspace = started(&before);
    for after in [
        before.replace("bob", "dave"),
        before.replace(", \"carol\"", ""),
        before.replace("of ", "for "),
    ] {
        assert!(check(workspace.write("main.tf", after), &[]).exits(0).each("rule").is_empty());
    }
}

#[test]
fn the_clis_other_outputs_are_named() {
    let workspace = started(FLEET.resource());
    workspace.write("main.tf", FLEET.of(TWO).resource());
    for (command, cause) in [
        (&["plan", "-json"][..], "event stream"),
        (&["plan"], "text output"),
        (&["show", "-json"], "a state"),
        (&["state", "pull"], "a state"),
    ] {
        workspace
            .write("output", workspace.run(command).stdout)
            .guard(&["check", "output"])
            .exits(2)
            .says(cause);
    }
    workspace.plan_with(&["-destroy"], &[]);
    workspace
        .guard(&["check", "tfplan", "--cli", workspace.cli()])
        .exits(1)
        .says("everything in the state");
    workspace.guard(&["check", "tfplan", "--cli", "no-such-cli"]).exits(2).says("--cli");
}
