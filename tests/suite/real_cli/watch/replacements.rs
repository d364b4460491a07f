//! Each replacement is refused, with one error.

use super::{guards, protect, protected};
use crate::support::{Workspace, read, undated};

const ESTATE: &str = r#"
variable "engines" {
  type    = map(string)
  default = {}
}
variable "seed" { default = 1 }
resource "terraform_data" "db" { triggers_replace = lookup(var.engines, "root", "one") }
module "ours" {
  source = "./ours"
  count  = 2
}
module "theirs" {
  source = "git::file://THEIRS"
  name   = "orders"
  engine = "one"
}
module "each" {
  source   = "git::file://THEIRS"
  for_each = toset(["a", "b"])
  name     = each.key
  engine   = lookup(var.engines, each.key, "one")
}
resource "terraform_data" "seed" { input = var.seed }
data "terraform_remote_state" "other" {
  backend    = "local"
  config     = { path = "other.json" }
  depends_on = [terraform_data.seed]
}
module "looked_up" {
  source = "git::file://THEIRS"
  name   = "looked-up"
  engine = data.terraform_remote_state.other.outputs.engine
}
"#;

fn other_state(engine: &str) -> String {
    format!(
        r#"{{"version":4,"serial":1,"lineage":"x","outputs":{{"engine":{{"value":"{engine}","type":"string"}}}}}}"#
    )
}

#[test]
fn in_any_module_and_for_any_reason() {
    let other = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&other, other_state("hunter2")).unwrap();
    let workspace = protected(&ESTATE.replace("other.json", other.path().to_str().unwrap()));
    insta::assert_snapshot!(
        "written",
        guards(&workspace) + "---\n" + &read(workspace.path("ours/guards.tf"))
    );
    let refused = |flag: &str, object: &str| {
        workspace
            .plan_with(&[flag], &[])
            .is_refused_by(&["stateful_destroy"])
            .says(&format!("{object} would be replaced"))
    };
    refused(r#"-var=engines={root="two"}"#, "terraform_data.db");
    refused(r#"-var=engines={b="two"}"#, r#"module.each["b"].terraform_data.db[0]"#);
    refused("-var=seed=2", "module.looked_up.terraform_data.db[0]");
    for object in
        ["module.ours[1].terraform_data.db", "module.ours[0].module.inner.terraform_data.db[0]"]
    {
        refused(&format!("-replace={object}"), object);
    }

    workspace.edit("main.tf", "engine = \"one\"", "engine = \"two\"");
    insta::assert_snapshot!(
        "edited",
        undated(&refused("-lock=true", "module.theirs.terraform_data.db[0]").text())
    );
    workspace.edit("main.tf", "engine = \"two\"", "engine = \"one\"");

    std::fs::write(&other, other_state("other")).unwrap();
    insta::assert_snapshot!(
        "unexplained",
        undated(&refused("-lock=true", "module.looked_up.terraform_data.db[0]").text())
    );
    std::fs::write(&other, other_state("hunter2")).unwrap();

    let state: serde_json::Value = serde_json::from_str(&workspace.state()).unwrap();
    let resources = state["resources"].as_array().unwrap();
    let of_guard = String::from_iter(
        resources
            .iter()
            .filter(|one| one["type"].as_str().unwrap().starts_with("guard_"))
            .map(|one| one.to_string()),
    );
    let ids = resources.iter().filter_map(|one| one["instances"][0]["attributes"]["id"].as_str());
    assert!(ids.chain(["hunter2"]).all(|value| !of_guard.contains(value)));

    workspace.run(&["taint", "module.theirs.terraform_data.db[0]"]).exits(0);
    refused("-lock=true", "module.theirs.terraform_data.db[0]");
}

#[test]
fn a_shift_and_a_switch_are_told_once_and_the_guard_refuses_its_own_removal() {
    let workspace = protected(
        r#"variable "names" {
             type    = list(string)
             default = ["a", "b", "c"]
           }
           variable "on" { default = true }
           resource "terraform_data" "db" {
             count            = length(var.names)
             triggers_replace = { name = var.names[count.index] }
           }
           module "theirs" {
             source = "git::file://THEIRS"
             name   = "orders"
             create = var.on
           }"#,
    );
    workspace.plan_with(&[r#"-var=names=["a","c"]"#], &[]).is_refused_by(&["index_shift"]);
    workspace.plan_with(&["-var=on=false"], &[]).is_refused_by(&["stateful_destroy"]);
    workspace
        .plan_with(&["-destroy", "-target=module.theirs"], &[])
        .is_refused_by(&["guard_removed"])
        .says("destroy -target");
    workspace.plan_with(&["-destroy"], &[("GUARD_ALLOW_TEARDOWN", "1")]).passes();
}

#[test]
fn a_module_that_roots_share_shows_its_objects_to_each() {
    let workspace = Workspace::new();
    workspace.write(
        "../shared/main.tf",
        "resource \"terraform_data\" \"db\" { for_each = toset([\"a\"]) }",
    );
    workspace.write("main.tf", "module \"shared\" { source = \"../shared\" }").commit("..");
    protect(&workspace);
    assert!(!read(workspace.path("../shared/guards.tf")).contains("required_providers"));
    workspace.init().apply().is_silent();
    workspace
        .plan_with(&[r#"-replace=module.shared.terraform_data.db["a"]"#], &[])
        .is_refused_by(&["stateful_destroy"]);
}

#[test]
fn a_frozen_state_still_protects() {
    let workspace = Workspace::new();
    workspace.copy("tests/fixtures/state/watch-v0");
    workspace.write("terraform.tfstate", read(workspace.path("state.json"))).init();
    workspace
        .plan_with(&[r#"-replace=terraform_data.db["a"]"#], &[])
        .is_refused_by(&["stateful_destroy"]);
    workspace.plan().is_silent().changes(&[]);
}

#[test]
fn the_memory_lasts_whether_the_snapshot_is_shown_or_not() {
    let workspace = protected("resource \"terraform_data\" \"db\" { triggers_replace = \"one\" }");
    let shown = "= data.guard_config.this.snapshot # shown";
    let hidden = "= sensitive(data.guard_config.this.snapshot)";
    for (before, after, is_packed) in [(hidden, shown, true), (shown, hidden, false)] {
        assert_eq!(read(workspace.path("terraform.tfstate")).contains("\"packed\":"), is_packed);
        workspace.edit("guards.tf", before, after).edit("main.tf", "one", "two");
        workspace.plan().is_refused_by(&["stateful_destroy"]).says("triggers_replace");
        workspace.edit("main.tf", "two", "one").plan().is_silent().changes(&[]);
        workspace.apply_plan();
    }
}

#[test]
fn an_object_goes_by_a_count_that_the_code_does_not_tell() {
    for block in [
        "resource \"terraform_data\" \"db\" { count = var.size }",
        "resource \"terraform_data\" \"db\" { count = var.size > 0 ? 1 : 0 }",
        "module \"m\" {\nsource = \"git::file://THEIRS\"\nname = \"orders\"\ncreate = var.size > 0\n}",
    ] {
        let size = "variable \"size\" {\ntype = number\ndefault = 1\nsensitive = true\n}";
        let workspace = protected(&format!("{size}\n{block}"));
        workspace.plan_with(&["-var=size=2"], &[]).is_silent();
        workspace
            .plan_with(&["-var=size=0"], &[])
            .is_refused_by(&["stateful_destroy"])
            .says("db[0]");
    }
}
