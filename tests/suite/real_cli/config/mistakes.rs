//! Renames, wrong moves and losses in each kind of module, and the fixes that the plan prints.

use super::super::fleet::{FLEET, THREE, moved};
use super::places::{Site, counted, install, keyed, sites};
use super::{
    HOLDS_DATA, approve, error_about, guarded, has_nothing_to_plan, rule_about, write_pair,
};
use crate::support::Workspace;

fn crossed(site: Site) -> String {
    let step = |(index, key): (u8, &str)| {
        let block = site.address("terraform_data.b");
        moved(&format!("{block}[{index}]"), &format!("{block}[{key:?}]"))
    };
    [(0, "alice"), (1, "carol"), (2, "bob")].map(step).concat()
}

#[test]
fn new_addresses_are_refused_until_the_printed_blocks_are_pasted() {
    let workspace = guarded(&[], "");
    let [block, call, cross, upgrade] = ["block", "call", "cross", "upgrade"].map(sites);
    for site in [block, call, cross, upgrade].concat() {
        site.write_module(&workspace, &counted("b")).write_call(&workspace, THREE, "");
    }
    install(&workspace).apply().is_silent();

    for site in block {
        site.write_module(&workspace, &counted("c"));
    }
    for site in call {
        site.write_call(&workspace, THREE, "_new");
    }
    for site in cross {
        site.write_module(&workspace, &keyed("b"));
    }
    // The module's author can move the block, but only its caller knows the keys.
    for site in upgrade {
        site.write_module(
            &workspace,
            &(keyed("c") + &moved("terraform_data.b", "terraform_data.c")),
        );
    }
    workspace.write("moved.tf", cross.map(crossed).concat());
    let refusal = install(&workspace).plan().fails();
    for site in [block, call].concat() {
        assert_eq!(rule_about(&refusal, &site.call()), "unmoved_rename");
    }
    for site in [cross, upgrade].concat() {
        assert_eq!(rule_about(&refusal, &site.call()), "wrong_move");
    }
    assert_eq!(refusal.errors.len(), 12, "{}", refusal.text());
    insta::assert_snapshot!("renamed_call", error_about(&refusal, "module.call_nested"));
    insta::assert_snapshot!("upgrade", error_about(&refusal, "module.upgrade_git"));
    insta::assert_snapshot!("crossed_move", error_about(&refusal, "module.cross_local"));

    let right = |site: Site| {
        let block = site.address("terraform_data.b");
        moved(&format!("{block}[0]"), &format!("{block}[\"alice\"]"))
    };
    assert!(!error_about(&refusal, "module.upgrade_git").contains("Replace"));
    workspace.write("moved.tf", cross.map(right).concat() + &refusal.paste("moved"));
    workspace.plan().is_silent().changes(&[]);
    workspace.apply_plan().is_silent();
    has_nothing_to_plan(&workspace);
}

#[test]
fn a_loss_is_refused_until_the_printed_line_is_pasted() {
    let workspace = guarded(&[], HOLDS_DATA);
    let [lost, emptied] = ["lost", "emptied"].map(sites);
    for site in [lost, emptied].concat() {
        site.write_module(&workspace, &keyed("b")).write_call(&workspace, THREE, "");
    }
    install(&workspace).apply().is_silent();

    for site in lost {
        site.write_call(&workspace, r#"["alice", "carol"]"#, "");
    }
    for site in emptied {
        site.write_call(&workspace, "[]", "");
    }
    let refusal = workspace.plan().fails();
    for (sites, rule) in [(lost, "stateful_destroy"), (emptied, "mass_destroy")] {
        sites.iter().for_each(|site| assert_eq!(rule_about(&refusal, &site.call()), rule));
    }
    insta::assert_snapshot!("lost_data", error_about(&refusal, "module.lost_git"));
    insta::assert_snapshot!("emptied", error_about(&refusal, "module.emptied_local"));

    assert_eq!(approve(&workspace, &refusal).plan().is_silent().changes.len(), 12);
    workspace.apply_plan().is_silent();

    for site in lost {
        site.write_call(&workspace, r#"["alice"]"#, "");
    }
    let allowing = |entries: &[&str]| {
        write_pair(&workspace, &[], &format!("{HOLDS_DATA}\nallow_destroy = {entries:?}")).plan()
    };
    allowing(&["lost_local-carol", &lost[1].address("terraform_data.b[\"carol\"]")])
        .is_refused_by(&["stateful_destroy"])
        .says("lost_nested-carol");
    allowing(&["carol"]).is_silent();
    workspace.apply_plan().is_silent();
    workspace.plan().is_warned_by(&["unused_approval"]);
}

#[test]
fn a_module_that_is_emptied_is_refused_even_if_it_holds_no_data() {
    let workspace = guarded(&[], "");
    let write = |names: &str| {
        sites("emptied").map(|site| {
            site.write_module(&workspace, &keyed("b")).write_call(&workspace, names, "")
        })
    };
    write(THREE);
    install(workspace.write("main.tf", FLEET.resource())).apply();
    write("[]");
    let refusal = workspace.plan().is_refused_by(&["mass_destroy"; 3]);
    approve(&workspace, &refusal).plan().is_silent();
    let check = workspace.guard(&["check", "tfplan", "--format=json", "--cli", workspace.cli()]);
    assert_eq!(check.each("rule"), ["mass_destroy"; 3]);
}

#[test]
fn where_the_keys_are_unknown_the_printed_command_writes_the_blocks() {
    let names = "data.terraform_remote_state.other.outputs.names";
    let source = "data \"terraform_remote_state\" \"other\" {\nbackend = \"local\"\nconfig = { path = \"other.json\" }\n}\n";
    let workspace = guarded(&[], "");
    workspace.write("other.json", super::other_state(THREE)).write("main.tf", source);
    let [renamed, rekeyed] = ["renamed", "rekeyed"].map(|scenario| sites(scenario)[0]);
    for site in [renamed, rekeyed] {
        site.write_module(&workspace, &counted("b")).write_call(&workspace, names, "");
    }
    workspace.init().apply().is_silent();
    renamed.write_module(&workspace, &counted("c"));
    rekeyed.write_module(&workspace, &keyed("b"));
    let refusal = workspace.plan().is_refused_by(&["changed_keys", "unmoved_rename"]);
    insta::assert_snapshot!("unknown_keys", error_about(&refusal, &rekeyed.call()));

    workspace.write("pasted.tf", refusal.paste("moved")).plan().is_refused_by(&["changed_keys"]);
    workspace.guard(&["check", "tfplan", "--cli", workspace.cli(), "--moved", "moved.tf"]);
    workspace.plan().is_silent().changes(&[]);
    workspace.apply_plan().is_silent();
}

#[test]
fn the_guards_own_removal_is_refused() {
    let workspace = guarded(&[], "").start(FLEET.resource());
    workspace.plan_with(&["-destroy"], &[]).is_refused_by(&["guard_removed"]);
    workspace.plan_with(&["-destroy"], &[("GUARD_ALLOW_TEARDOWN", "1")]).is_silent();

    let refusal = workspace.write("guard.tf", "").plan().is_refused_by(&["guard_removed"]);
    insta::assert_snapshot!("guard_removed", refusal.text());
    approve(&workspace, &refusal).plan().is_silent().changes(&[]);
    workspace.apply_plan().is_silent();
}

#[test]
fn one_mistake_gives_one_screen_beside_guard_instances() {
    let workspace = guarded(&[], "").start(FLEET.hcl());
    let refusal = workspace.edit("main.tf", "\"bob\", ", "").plan().fails();
    let tables = refusal.errors.iter().filter(|error| error.contains("[2]"));
    assert_eq!(tables.count(), 1, "{}", refusal.text());
    let brief = error_about(&refusal, "resource \"guard_instances\"");
    assert!(brief.contains("See guard_config's finding") && brief.lines().count() < 10, "{brief}");

    approve(&workspace, &refusal).plan().is_silent();
    workspace.apply_plan().is_silent();
}

#[test]
fn an_emptied_list_is_refused_and_an_ignored_swap_is_not() {
    let workspace = guarded(&["var.u"], "").start(
        r#"variable "u" {
             type    = list(string)
             default = ["ann", "bob", "cyd"]
           }
           resource "terraform_data" "a" {
             count = length(var.u)
             input = { name = var.u[count.index] }
             lifecycle { ignore_changes = [input] }
           }
           resource "terraform_data" "other" {}"#,
    );
    workspace.plan_with(&["-var=u=[]"], &[]).is_refused_by(&["mass_destroy"]);
    workspace.edit("main.tf", r#""ann", "bob""#, r#""bob", "ann""#).plan().is_silent().changes(&[]);
}

#[test]
fn a_name_that_fits_several_types_approves_none() {
    let workspace = Workspace::with_providers(&["local=2.9.0"]);
    let settings = |entry: &str| {
        format!("protect = [\"terraform_data\", \"local_file\"]\nallow_destroy = [{entry:?}]")
    };
    write_pair(&workspace, &[], &settings("orders"));
    let log = "resource \"terraform_data\" \"log\" { input = { name = \"orders\" } }\n";
    let table = "resource \"local_file\" \"table\" {\nfilename = \"orders\"\ncontent = \"x\"\n}\n";
    // Without this, the loss of both would be a mass_destroy too.
    workspace.write("other.tf", "resource \"terraform_data\" \"other\" {}\n");
    let workspace = workspace.start([log, table].concat());
    workspace.write("main.tf", table).plan().is_silent();
    workspace
        .write("main.tf", "")
        .plan()
        .is_refused_by(&["stateful_destroy"; 2])
        .says("fits objects of several types");
    write_pair(&workspace, &[], &settings("terraform_data.log"))
        .plan()
        .is_refused_by(&["stateful_destroy"]);

    let guard = |block: &str, name: &str, label: &str| {
        format!(
            "resource \"guard_instances\" \"{label}\" {{\naddress = \"{block}\"\nids = {block}.id\nnames = {block}.{name}\n}}\n"
        )
    };
    let provider = "provider \"guard\" { allow_destroy = [\"orders\"] }";
    workspace
        .write(
            "main.tf",
            [
                log,
                table,
                &guard("terraform_data.log", "input.name", "a"),
                &guard("local_file.table", "filename", "b"),
                provider,
            ]
            .concat(),
        )
        .apply();
    workspace.plan_with(&["-replace=terraform_data.log"], &[]).passes();
    let both = ["-replace=terraform_data.log", "-replace=local_file.table"];
    workspace
        .plan_with(&both, &[])
        .is_refused_by(&["destroy"])
        .says("fits objects of several types");
}
