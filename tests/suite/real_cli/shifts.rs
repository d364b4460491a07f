//! Edits that shift, rename or move guarded objects, and the fixes that guard prints for them.

use super::fleet::{FLEET, Fleet, THREE, moved};
use crate::support::{REQUIRED_PROVIDERS, Workspace};

/// Follows the advice for a shift to its end, and returns what is still changed.
fn migrate(workspace: &Workspace, fleet: Fleet<'_>, loses_one: bool) -> Vec<String> {
    let set = format!("toset({})", fleet.items);
    let keyed = fleet.keyed_by(&set);
    let rules: &[&str] =
        if loses_one { &["destroy", "unmoved_rename"] } else { &["unmoved_rename"] };
    let refusal = keyed.written_to(workspace).plan().is_refused_by(rules);
    let approval = if loses_one { refusal.paste("allow_destroy") } else { String::new() };
    keyed.with(&approval).written_to(workspace).write("moved.tf", refusal.paste("moved"));
    let changes = workspace.plan().is_silent().changes;
    workspace.apply_plan();
    keyed.written_to(workspace).plan().is_silent().changes(&[]);
    changes
}

fn shift_is_refused_and_its_fix_works(items: &str, cause: &str, expected: &[&str]) {
    for in_place in [false, true] {
        let fleet = Fleet { in_place, ..FLEET };
        let workspace = fleet.applied();
        let state = workspace.state();
        fleet.of(items).written_to(&workspace).plan().is_refused_by(&["index_shift"]).says(cause);
        assert_eq!(workspace.state(), state);
        let loses_one = expected.iter().any(|action| action.starts_with("delete"));
        assert_eq!(migrate(&workspace, fleet.of(items), loses_one), expected);
    }
}

#[test]
fn removal_at_the_head() {
    shift_is_refused_and_its_fix_works(
        r#"["bob", "carol"]"#,
        r#""alice" left"#,
        &["delete terraform_data.b[0]"],
    );
}

#[test]
fn removal_in_the_middle() {
    shift_is_refused_and_its_fix_works(
        r#"["alice", "carol"]"#,
        r#""bob" left"#,
        &["delete terraform_data.b[1]"],
    );
}

#[test]
fn prepend() {
    let items = r#"["zed", "alice", "bob", "carol"]"#;
    shift_is_refused_and_its_fix_works(
        items,
        r#""zed" joined"#,
        &[r#"create terraform_data.b["zed"]"#],
    );
}

#[test]
fn sort() {
    shift_is_refused_and_its_fix_works(r#"["carol", "bob", "alice"]"#, "another order", &[]);
}

#[test]
fn removal_at_the_tail_is_a_plain_destroy() {
    for in_place in [false, true] {
        let workspace = Fleet { in_place, ..FLEET }.applied();
        let shorter = Fleet { in_place, ..FLEET }.of(r#"["alice", "bob"]"#);
        let refusal = shorter.written_to(&workspace).plan().is_refused_by(&["destroy"]);
        shorter.with(&refusal.paste("allow_destroy")).written_to(&workspace);
        workspace.plan().is_silent().changes(&["delete terraform_data.b[2]"]);
        workspace.apply_plan();
        workspace.plan().is_warned_by(&["unused_approval"]);
    }
}

#[test]
fn an_append_and_a_fresh_name_are_silent() {
    let fleet = Fleet { in_place: true, ..FLEET };
    let workspace = fleet.applied();
    fleet.of(r#"["alice", "rob", "carol", "dan"]"#).written_to(&workspace);
    workspace
        .plan()
        .is_silent()
        .changes(&["create terraform_data.b[3]", "update terraform_data.b[1]"]);
    workspace.apply_plan().is_silent();
    workspace.run(&["plan", "-detailed-exitcode"]).exits(0);
}

fn pasted_blocks_plan_clean(workspace: &Workspace, rule: &str) {
    let refusal = workspace.plan().is_refused_by(&[rule]);
    workspace.write("fix.tf", refusal.paste("moved")).plan().is_silent().changes(&[]);
    workspace.apply_plan().is_silent();
}

#[test]
fn key_rename() {
    let workspace = FLEET.keyed_by(r#"{ a = "alice", b = "bob" }"#).applied();
    FLEET.keyed_by(r#"{ a = "alice", z = "bob" }"#).written_to(&workspace);
    pasted_blocks_plan_clean(&workspace, "unmoved_rename");
}

#[test]
fn block_rename() {
    let workspace = FLEET.applied();
    Fleet { block: "renamed", ..FLEET }.written_to(&workspace);
    pasted_blocks_plan_clean(&workspace, "unmoved_rename");
}

#[test]
fn odd_keys_and_names_come_out_as_valid_hcl() {
    // In two halves, so that the blocks fit the screen.
    for odd in [
        r#""q\"uo\\te", "new\nline\t", "$${x} %%{y}""#,
        r#""\u0024$${z}", "größe 😀", "\u001b[31m""#,
    ] {
        let workspace = FLEET.of(&format!(r#"[{odd}, "gone \"$${{x}}\"\n"]"#)).applied();
        let kept = format!("[{odd}]");
        assert_eq!(migrate(&workspace, FLEET.of(&kept), true), ["delete terraform_data.b[3]"]);
    }
}

const BY_NAME: &str = r#"toset(["alice", "bob", "carol"])"#;

fn index_to_name(index: usize, name: &str) -> String {
    moved(&format!("terraform_data.b[{index}]"), &format!("terraform_data.b[\"{name}\"]"))
}

#[test]
fn partial_moved_blocks_get_the_missing_ones() {
    let workspace = FLEET.applied();
    FLEET.keyed_by(BY_NAME).written_to(&workspace).write("moved.tf", index_to_name(0, "alice"));
    assert_eq!(workspace.plan().paste("moved").matches("moved {").count(), 2);
    pasted_blocks_plan_clean(&workspace, "unmoved_rename");
}

#[test]
fn crossed_moved_blocks_get_their_replacements() {
    for (in_place, rule) in [(true, "wrong_move"), (false, "unmoved_rename")] {
        let fleet = Fleet { in_place, ..FLEET };
        let workspace = fleet.applied();
        fleet.keyed_by(BY_NAME).written_to(&workspace).write("moved.tf", index_to_name(0, "alice"));
        workspace.write("fix.tf", index_to_name(1, "carol") + &index_to_name(2, "bob"));
        pasted_blocks_plan_clean(&workspace, rule);
    }
}

#[test]
fn a_whole_block_move_that_hides_a_shift() {
    let fleet = Fleet { in_place: true, ..FLEET };
    let workspace = fleet.applied();
    Fleet { block: "c", ..fleet }.of(r#"["alice", "carol", "bob"]"#).written_to(&workspace);
    workspace.write("fix.tf", moved("terraform_data.b", "terraform_data.c"));
    pasted_blocks_plan_clean(&workspace, "wrong_move");
}

#[test]
fn keys_that_look_like_indexes() {
    let workspace = FLEET.applied();
    let by_position = format!("{{ for i, name in {THREE} : i => name }}");
    FLEET.keyed_by(&by_position).with("keyed = true").written_to(&workspace);
    pasted_blocks_plan_clean(&workspace, "unmoved_rename");
}

#[test]
fn duplicate_names_are_no_error_and_get_no_guess() {
    let workspace = FLEET.of(r#"["w", "w"]"#).applied();
    FLEET.of(r#"["w", "w", "w"]"#).written_to(&workspace).plan().is_silent();
    FLEET.of(r#"["w"]"#).written_to(&workspace).plan().is_refused_by(&["destroy"]);
    FLEET.keyed_by(r#"{ x = "w", y = "w" }"#).written_to(&workspace);
    assert!(!workspace.plan().is_refused_by(&["unmoved_rename"]).text().contains("moved {"));
}

#[test]
fn a_module_call_is_guarded_through_its_outputs() {
    let call = |repeat: &str| {
        format!(
            r#"module "m" {{
                 source = "./m"
                 {repeat}
               }}
               resource "guard_instances" "g" {{
                 address = "module.m"
                 ids     = {{ for k, m in module.m : k => m.id }}
                 names   = {{ for k, m in module.m : k => m.name }}
               }}"#
        )
    };
    let counted =
        |items: &str| call(&format!("count = length({items})\nname = {items}[count.index]"));
    let workspace = Workspace::new();
    workspace.write(
        "m/main.tf",
        r#"variable "name" {}
           resource "terraform_data" "b" { triggers_replace = var.name }
           output "id" { value = terraform_data.b.id }
           output "name" { value = var.name }"#,
    );
    let workspace = workspace.start(counted(THREE));
    workspace
        .write("main.tf", counted(r#"["alice", "carol"]"#))
        .plan()
        .is_refused_by(&["index_shift"]);
    workspace.write("main.tf", call(&format!("for_each = {BY_NAME}\nname = each.key")));
    pasted_blocks_plan_clean(&workspace, "unmoved_rename");
}

#[test]
fn inside_a_child_module_the_blocks_are_relative_to_it() {
    let workspace = Workspace::new();
    workspace.write("m/versions.tf", REQUIRED_PROVIDERS).write("m/main.tf", FLEET.hcl());
    let workspace = workspace.start(r#"module "m" { source = "./m" }"#);
    let refusal = workspace.write("m/main.tf", FLEET.keyed_by(BY_NAME).hcl()).plan();
    workspace.write("m/moved.tf", refusal.paste("moved")).plan().is_silent().changes(&[]);
    workspace.apply_plan();
}
