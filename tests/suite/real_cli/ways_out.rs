//! Plain losses, and each way to let one through.

use super::fleet::FLEET;
use crate::support::{REQUIRED_PROVIDERS, Workspace};

const TWO: &str = r#"["alice", "bob"]"#;
const SHIFTED: &str = r#"["alice", "carol"]"#;

#[test]
fn the_replace_flag_needs_an_approval() {
    let workspace = FLEET.applied();
    let replace = || workspace.plan_with(&["-replace=terraform_data.b[1]"], &[]);
    let refusal = replace().is_refused_by(&["destroy"]).says("replaced, or already deleted");
    FLEET.with(&refusal.paste("allow_destroy")).written_to(&workspace);
    replace().is_silent().changes(&["replace terraform_data.b[1]"]);
    workspace.apply_plan();
}

#[test]
fn an_emptied_collection_is_beyond_max_destroy() {
    let workspace = FLEET.applied();
    let refusal = FLEET.of("[]").with("max_destroy = 9").written_to(&workspace).plan();
    let approval = refusal.is_refused_by(&["destroy"]).paste("allow_destroy");
    FLEET.of("[]").with(&approval).written_to(&workspace).plan().is_silent();
    workspace.apply_plan();
    workspace.write("main.tf", "").plan().is_silent();
}

#[test]
fn too_many_losses_to_list_get_a_shorter_way_out() {
    let workspace = FLEET.of("range(60)").applied();
    for (items, setting) in [("range(30)", "max_destroy = 30"), ("[]", "mode = \"warn\"")] {
        let refusal = FLEET.of(items).written_to(&workspace).plan().is_refused_by(&["destroy"]);
        FLEET.of(items).with(&refusal.paste(setting)).written_to(&workspace).plan().passes();
        workspace.apply_plan();
    }
}

#[test]
fn max_destroy_lets_a_scale_down_through_but_no_shift() {
    let workspace = FLEET.applied();
    let fleet = FLEET.with("max_destroy = 2");
    fleet.of(SHIFTED).written_to(&workspace).plan().is_refused_by(&["index_shift"]);
    fleet.of(TWO).written_to(&workspace).plan().is_silent();
    workspace.apply_plan();
}

#[test]
fn a_shift_passes_when_everyone_it_hits_is_approved() {
    let workspace = FLEET.applied();
    FLEET
        .of(SHIFTED)
        .with(r#"allow_destroy = ["bob", "carol"]"#)
        .written_to(&workspace)
        .plan()
        .is_silent();
    workspace.apply_plan();
}

#[test]
fn warn_and_silent_let_it_through_and_still_remember() {
    for (mode, rules) in [("warn", &["index_shift"][..]), ("silent", &[])] {
        let workspace = FLEET.applied();
        FLEET
            .of(SHIFTED)
            .with(&format!("mode = {mode:?}"))
            .written_to(&workspace)
            .plan()
            .is_warned_by(rules);
        workspace.apply_plan();
        workspace.run(&["plan", "-detailed-exitcode"]).exits(0);
        FLEET.of(SHIFTED).written_to(&workspace).plan().is_silent();
    }
}

#[test]
fn the_outputs_give_the_verdict_in_silent_mode() {
    let workspace = FLEET.applied();
    workspace.write("out.tf", r#"output "g" { value = guard_instances.g }"#);
    FLEET.of(TWO).with(r#"mode = "silent""#).written_to(&workspace).apply().is_silent();
    let guard = workspace.output("g");
    assert_eq!(guard["ok"], false);
    assert!(guard["message"].as_str().unwrap().contains("carol"));
}

#[test]
fn the_provider_loosens_a_guard_but_never_tightens_one() {
    let workspace = FLEET.applied();
    for (provider, own) in [("warn", "enforce"), ("enforce", "warn")] {
        workspace.write("provider.tf", format!("provider \"guard\" {{ mode = {provider:?} }}"));
        FLEET
            .of(TWO)
            .with(&format!("mode = {own:?}"))
            .written_to(&workspace)
            .plan()
            .is_warned_by(&["destroy"]);
    }
}

#[test]
fn a_caller_approves_in_the_provider_block_by_name_but_not_by_key() {
    let workspace = Workspace::new();
    let module = |items| FLEET.keyed_by(items).hcl() + REQUIRED_PROVIDERS;
    workspace.write("m/main.tf", module(r#"{ a = "alice", b = "bob" }"#));
    let workspace = workspace.start(r#"module "m" { source = "./m" }"#);
    workspace.write("m/main.tf", module(r#"{ a = "alice" }"#));
    workspace
        .write("provider.tf", r#"provider "guard" { allow_destroy = ["b"] }"#)
        .plan()
        .is_refused_by(&["destroy"]);
    workspace.edit("provider.tf", r#""b""#, r#""bob", "stale""#).plan().is_silent();
    workspace.apply_plan();
}

#[test]
fn an_unknown_mode_or_approval_counts_as_absent() {
    let workspace = FLEET.applied();
    let pending = r#"mode = terraform_data.later.id == "" ? "silent" : "warn"
                     allow_destroy = [terraform_data.later.id == "" ? "" : "carol"]"#;
    workspace.write(
        "later.tf",
        format!("resource \"terraform_data\" \"later\" {{}}\nprovider \"guard\" {{\n{pending}\n}}"),
    );
    FLEET.of(TWO).with(pending).written_to(&workspace).plan().is_refused_by(&["destroy"]);
    FLEET.with(pending).written_to(&workspace).plan().is_silent();
    workspace.apply_plan();
}

#[test]
fn a_single_instance_passes_its_first_apply_and_is_protected_from_then_on() {
    let single = r#"resource "terraform_data" "b" { triggers_replace = "one" }
                    resource "guard_instances" "g" {
                      address = "terraform_data.b"
                      ids     = terraform_data.b.id
                    }"#;
    let workspace = Workspace::new().start(single);
    let refusal = workspace.edit("main.tf", "one", "two").plan().is_refused_by(&["destroy"]);
    workspace
        .edit("main.tf", "address", &(refusal.paste("allow_destroy") + "address"))
        .plan()
        .is_silent();
    workspace.apply_plan();
}

#[test]
fn wholly_unknown_ids_pass_only_while_nothing_is_remembered() {
    let line = "ids = try(terraform_data.b[0].id, null)\n";
    let switched = format!(
        "resource \"terraform_data\" \"b\" {{\ncount = 1\ntriggers_replace = \"one\"\n}}\n\
         resource \"guard_instances\" \"g\" {{\naddress = \"terraform_data.b\"\n{line}}}"
    );
    let workspace = Workspace::new().start(switched);
    workspace.edit("main.tf", "count = 1", "count = 0").plan().is_refused_by(&["destroy"]);
    workspace.edit("main.tf", "count = 0", "count = 1").edit("main.tf", "one", "two");
    let refusal = workspace.plan().is_refused_by(&["unverifiable"]);
    workspace.edit("main.tf", line, &refusal.paste("ids")).plan().is_refused_by(&["destroy"]);
    workspace.edit("main.tf", "two", "one").plan().is_silent();
    workspace.apply_plan();
}

#[test]
fn a_computed_name_cannot_be_verified() {
    let workspace = Workspace::new().start(FLEET.hcl().replace("v.input", "v.output"));
    workspace
        .edit("main.tf", "\"bob\", ", "")
        .plan()
        .is_refused_by(&["unverifiable"])
        .says("names[1]");
}

#[test]
fn a_name_that_fits_several_types_approves_none() {
    let workspace = Workspace::with_providers(&["local=2.9.0"]).start(
        r#"provider "guard" { allow_destroy = ["orders"] }
           resource "terraform_data" "log" { input = "orders" }
           resource "local_file" "table" {
             filename = "orders"
             content  = "x"
           }
           resource "guard_instances" "log" {
             address = "terraform_data.log"
             ids     = terraform_data.log.id
             names   = terraform_data.log.input
           }
           resource "guard_instances" "table" {
             address = "local_file.table"
             ids     = local_file.table.id
             names   = local_file.table.filename
           }"#,
    );
    let both = ["-replace=terraform_data.log", "-replace=local_file.table"];
    workspace.plan_with(&both[..1], &[]).passes();
    workspace.plan_with(&both, &[]).is_refused_by(&["destroy"]).says("objects of several types");
}
