//! Shifts, renames and wrong moves in each kind of module, and the fixes that the plan prints.

use super::super::fleet::{FLEET, THREE, moved};
use super::places::{Place, Site, counted, each, install, keyed, sites};
use super::{
    DATABASES, HOLDS_DATA, NOTHING, OTHER, applied, error_about, guarded, on_any_cli, other_state,
    steady_error,
};
use crate::support::read;

const TWO: &str = r#"["alice", "carol"]"#;
const LOOKED_UP: &str = "data.terraform_remote_state.other.outputs.names";

/// The command that a refusal prints with this flag.
#[track_caller]
fn command_with(error: &str, flag: &str) -> String {
    let command = error.lines().find(|line| line.starts_with("  ") && line.contains(flag));
    on_any_cli(command.unwrap_or_else(|| panic!("no command with {flag} in:\n{error}")))
}

fn lists(names: &str, of_other_workspace: &str) -> String {
    format!(
        r#"variable "names" {{ type = list(string) }}
           locals {{
             names        = {names}
             by_workspace = {{ default = {of_other_workspace}, prod = {names} }}
           }}
           {OTHER}"#
    )
}

#[cfg(unix)]
#[test]
fn a_shift_is_refused_wherever_the_list_comes_from_and_the_printed_script_undoes_it() {
    let workspace = guarded("");
    let mut all: Vec<Site> = Vec::new();
    for (scenario, list) in [
        ("literal", "local.names"),
        ("variable", "var.names"),
        ("workspace", "local.by_workspace[terraform.workspace]"),
        ("data", LOOKED_UP),
    ] {
        all.extend(sites(scenario).map(|site| {
            site.write_module(&workspace, &counted("b")).write_call(&workspace, list, "")
        }));
    }
    let write = |names: &str, of_other_workspace: &str| {
        workspace
            .write("main.tf", lists(names, of_other_workspace))
            .write("other.json", other_state(names))
            .write("terraform.tfvars", format!("names = {names}"))
    };
    install(write(THREE, THREE)).run(&["workspace", "new", "prod"]).exits(0);
    workspace.apply_unjudged();
    write(THREE, TWO).gets_silence().changes(&[]);

    let refusal = write(TWO, THREE).gets(&each("index_shift", &all));
    for site in all.iter().filter(|site| site.place == Place::Git) {
        let error = error_about(&refusal, &site.call());
        assert!(!error.contains("migrate"), "a downloaded module cannot be edited:\n{error}");
    }
    insta::assert_snapshot!("shift", steady_error(&refusal, "module.variable_local"));
    insta::assert_snapshot!("downloaded_shift", steady_error(&refusal, "module.variable_git"));

    std::fs::remove_file(workspace.path("tfplan")).unwrap();
    let command = command_with(error_about(&refusal, "module.variable_git"), "--state-mv");
    workspace.shell(&command).exits(1).says("Wrote a script");
    workspace.shell("./fix.sh").exits(0);
    let changes = workspace.gets_silence().changes;
    assert!(changes.iter().all(|change| change.starts_with("delete")), "{changes:?}");
    assert_eq!(changes.len(), all.len());
    workspace.apply_plan().is_silent();
    let state = read(workspace.path("terraform.tfstate.d/prod/terraform.tfstate"));
    assert!(state.contains("-carol") && !state.contains("-bob"));
}

fn moves(site: Site, keys: &[&str]) -> String {
    let block = site.address("terraform_data.b");
    let step = |(index, key)| moved(&format!("{block}[{index}]"), &format!("{block}[{key:?}]"));
    keys.iter().enumerate().map(step).collect()
}

#[test]
fn new_addresses_are_refused_until_the_printed_blocks_are_pasted() {
    let workspace = guarded("");
    let [block, call, rekeyed, cross, upgrade] =
        ["block", "call", "rekeyed", "cross", "upgrade"].map(sites);
    for site in [block, call, rekeyed, cross, upgrade].concat() {
        let names = if site.scenario == "rekeyed" { LOOKED_UP } else { THREE };
        site.write_module(&workspace, &counted("b")).write_call(&workspace, names, "");
    }
    workspace.write("main.tf", OTHER).write("other.json", other_state(THREE));
    install(&workspace).apply_unjudged();

    // The module's author can move the block, but only its caller knows the keys.
    let upgraded = keyed("c") + &moved("terraform_data.b", "terraform_data.c");
    for (sites, code) in
        [(block, counted("c")), (rekeyed, keyed("b")), (cross, keyed("b")), (upgrade, upgraded)]
    {
        for site in sites {
            site.write_module(&workspace, &code);
        }
    }
    for site in call {
        site.write_call(&workspace, THREE, "_new");
    }
    workspace.write("moved.tf", cross.map(|site| moves(site, &["alice", "carol", "bob"])).concat());
    let expected = [
        each("unmoved_rename", &[block, call, rekeyed].concat()),
        each("wrong_move", &[cross, upgrade].concat()),
    ];
    let refusal = install(&workspace).gets(&expected.concat());
    insta::assert_snapshot!("renamed_call", steady_error(&refusal, "module.call_nested"));

    let right = cross.map(|site| moves(site, &["alice"])).concat();
    workspace.write("moved.tf", right + &refusal.paste("moved")).gets_silence().changes(&[]);
    workspace.apply_plan().is_silent();
    workspace.run(&["plan", "-detailed-exitcode"]).exits(0);
}

#[cfg(unix)]
#[test]
fn a_long_fix_gives_way_to_the_command_that_writes_it() {
    let names = r#"formatlist("n%d", range(30))"#;
    let workspace = applied("", &FLEET.of(names).resource());
    workspace.write("main.tf", FLEET.keyed_by(&format!("toset({names})")).resource());
    let refusal = workspace.plan().is_refused_by(&["unmoved_rename"]);
    assert!(refusal.text().lines().count() <= 60, "{}", refusal.text());
    let command = command_with(&refusal.errors[0], "--moved");
    workspace.shell(&command).exits(1).says("Wrote 30 moved blocks");
    workspace.gets_silence().changes(&[]);
}

#[test]
fn after_migrate_the_block_needs_no_edit_and_guards_the_new_keys() {
    let workspace = applied(
        DATABASES,
        r#"variable "names" { default = ["a", "b"] }
           resource "terraform_data" "db" {
             count = length(var.names)
             input = { name = var.names[count.index] }
           }"#,
    );
    workspace.guard(&["migrate", "--write"]).exits(0);
    workspace.gets_with(&[r#"-replace=terraform_data.db["b"]"#], &[], &["stateful_destroy"]);
    workspace.gets_silence().changes(&[]);
}

#[test]
fn the_printed_blocks_keep_what_the_code_drops() {
    let workspace = guarded(HOLDS_DATA).since(10);
    let all = sites("lost");
    for site in all {
        site.write_module(&workspace, &keyed("b")).write_call(&workspace, THREE, "");
    }
    install(&workspace).apply_unjudged();
    for site in all {
        site.write_call(&workspace, TWO, "");
    }
    let refusal = workspace.plan().is_refused_by(&["stateful_destroy"; 3]);
    workspace.write("kept.tf", refusal.paste("moved") + &refusal.paste("removed"));
    let changes = workspace.gets(NOTHING).changes;
    assert!(changes.iter().all(|change| change.starts_with("remove ")), "{changes:?}");
    assert_eq!(changes.len(), 3);
}
