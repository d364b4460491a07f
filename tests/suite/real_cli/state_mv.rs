//! The scripts of `--state-mv`, run on a real state.

use super::fleet::{FLEET, Fleet, moved};
use crate::support::{REQUIRED_PROVIDERS, Ran, Workspace, code_blocks};

/// A guard may refuse the plan, though Terraform 1.5 does not say so in its JSON.
fn write_script(workspace: &Workspace) -> Ran {
    workspace.plan();
    let errored = workspace.run(&["show", "-json", "tfplan"]).json()["errored"] == true;
    std::fs::remove_file(workspace.path("fix.sh")).ok();
    workspace
        .guard(&["check", "tfplan", "--cli", workspace.cli(), "--state-mv=fix.sh"])
        .exits(if errored { 2 } else { 1 })
}

fn run_script(workspace: &Workspace) -> Ran {
    Ran::from(workspace.program("sh").arg("fix.sh"))
}

fn runs_once(workspace: &Workspace) {
    run_script(workspace).exits(0).says("Saved the state");
    let state = workspace.state();
    run_script(workspace).exits(1).says("Nothing was changed");
    assert_eq!(workspace.state(), state);
}

#[test]
fn a_removal_an_insertion_and_a_reorder() {
    let blocks = |lists: [&str; 3]| -> String {
        let named = ["removal", "insertion", "reorder"].into_iter().zip(lists);
        named.map(|(block, items)| Fleet { block, ..FLEET.of(items) }.resource()).collect()
    };
    let workspace = Workspace::empty().start(blocks([
        r#"["al", "bo", "cy"]"#,
        r#"["di"]"#,
        r#"["ed", "flo"]"#,
    ]));
    workspace.write("main.tf", blocks([r#"["al", "cy"]"#, r#"["new", "di"]"#, r#"["flo", "ed"]"#]));
    let steps = code_blocks("docs/commands/state-mv.md", "sh");
    workspace.shell(&steps[0]).exits(1).says("Wrote a script of 6 moves");
    workspace.shell(&steps[1]).exits(0).says("1 to add, 0 to change, 1 to destroy");
    let state = workspace.state();
    workspace.shell("./fix.sh").exits(1).says("Nothing was changed");
    assert_eq!(workspace.state(), state);
    workspace
        .plan()
        .changes(&["create terraform_data.insertion[0]", "delete terraform_data.removal[3]"]);
    workspace.shell("grep -q '\"cy\"' guard-*.tfstate.backup").exits(0);
}

#[test]
fn a_reorder_alone_refuses_a_second_run_and_satisfies_the_guard_that_refused_it() {
    let workspace = FLEET.applied();
    FLEET.of(r#"["bob", "alice", "carol"]"#).written_to(&workspace);
    write_script(&workspace).says("index_shift");
    runs_once(&workspace);
    workspace.plan().is_silent().changes(&[]);
}

#[test]
fn counted_modules_take_their_guards_along() {
    let module = r#"variable "name" {}
        resource "terraform_data" "b" {
          input            = var.name
          triggers_replace = var.name
        }
        resource "guard_instances" "g" {
          address = "terraform_data.b"
          ids     = terraform_data.b.id
          names   = terraform_data.b.input
        }"#;
    let workspace = Workspace::new();
    workspace.write("m/main.tf", module.to_owned() + REQUIRED_PROVIDERS);
    let workspace = workspace.start(
        r#"locals { names = ["alice", "bob", "carol"] }
           module "m" {
             source = "./m"
             count  = length(local.names)
             name   = local.names[count.index]
           }"#,
    );
    workspace.edit("main.tf", "\"bob\", ", "");
    write_script(&workspace).says("Wrote a script");
    runs_once(&workspace);
    workspace.write("provider.tf", r#"provider "guard" { allow_destroy = ["bob"] }"#);
    workspace.plan().is_silent().changes(&["delete module.m[3].terraform_data.b"]);
}

#[test]
fn awkward_keys_and_a_moved_block_that_is_yet_to_be_applied() {
    let workspace = Workspace::empty().start(FLEET.resource());
    let keys = r#"{ "it's $HOME `x`" = "alice", "a\n\"b\" $${c}\\" = "bob", "-c" = "carol" }"#;
    workspace.write("main.tf", FLEET.keyed_by(keys).resource());
    workspace.write("moved.tf", moved("terraform_data.b[2]", "terraform_data.b[\"-c\"]"));
    write_script(&workspace).says("3 moves");
    runs_once(&workspace);
    workspace.plan().is_silent().changes(&[]);
}

#[test]
fn a_plan_that_leaves_out_a_dependent_gets_no_script() {
    let dependent = "resource \"terraform_data\" \"password\" {\ncount = length(terraform_data.b)\n\
                     input = terraform_data.b[count.index].id\ndepends_on = [guard_instances.g]\n}";
    let workspace = Workspace::new().start(FLEET.hcl() + dependent);
    workspace.edit("main.tf", "\"bob\", ", "");
    write_script(&workspace).says("leaves out terraform_data.password");
    assert!(!workspace.path("fix.sh").exists());
}
