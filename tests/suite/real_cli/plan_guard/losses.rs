//! Each loss is refused, with one error.

use super::super::fleet::{FLEET, Fleet, THREE, moved};
use super::{
    BLOCK, DATABASES, HOLDS_DATA, NOTHING, applied, guarded, other_state, steady_error,
    write_estate,
};
use crate::support::{REQUIRED_PROVIDERS, Workspace};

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
module "shared" { source = "../shared" }
module "theirs" {
  source = "THEIRS"
  name   = "orders"
  engine = "one"
}
module "tainted" {
  source = "THEIRS"
  name   = "tainted"
}
module "each" {
  source   = "THEIRS"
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
  source = "THEIRS"
  name   = "looked-up"
  engine = data.terraform_remote_state.other.outputs.names[0]
}
"#;

fn lost(objects: &[&str]) -> Vec<String> {
    objects.iter().map(|object| format!("stateful_destroy {object}")).collect()
}

#[test]
fn a_replacement_in_any_module_and_for_any_reason() {
    let workspace = guarded(DATABASES);
    let shared = r#"resource "terraform_data" "db" { for_each = toset(["a"]) }"#;
    workspace.write("../shared/main.tf", shared).write("other.json", other_state(r#"["one"]"#));
    write_estate(&workspace, ESTATE).init().apply_unjudged();

    let requested = [
        "module.ours[1].terraform_data.db",
        "module.ours[0].module.inner.terraform_data.db[0]",
        r#"module.shared.terraform_data.db["a"]"#,
    ];
    let [first, second, third] = requested.map(|object| format!("-replace={object}"));
    let flags = [&first, &second, &third, r#"-var=engines={root="two",b="two"}"#, "-var=seed=2"];
    let by_variables =
        ["terraform_data.db", r#"module.each["b"].terraform_data.db"#, "module.looked_up"];
    workspace.gets_with(&flags, &[], &lost(&[requested, by_variables].concat()));

    workspace.run(&["taint", "module.tainted.terraform_data.db[0]"]).exits(0);
    workspace.write("other.json", other_state(r#"["two"]"#));
    workspace.edit("main.tf", "engine = \"one\"", "engine = \"two\"");
    let refusal = workspace.gets(&lost(&["module.tainted", "module.looked_up", "module.theirs"]));
    insta::assert_snapshot!("edited", steady_error(&refusal, "module.theirs"));
}

#[test]
fn an_upgrade_of_a_downloaded_module_and_blocks_that_came_after_the_guard() {
    let workspace = applied(DATABASES, "module \"m\" {\nsource = \"THEIRS\"\nname = \"orders\"\n}");
    workspace.write("new.tf", "resource \"terraform_data\" \"db\" {}").apply_unjudged();

    workspace.edit("../theirs/main.tf", "\"one\"", "\"two\"").commit("../theirs");
    workspace.edit("new.tf", "{}", "{ count = 2 }").run(&["get", "-update"]).exits(0);
    workspace
        .gets_with(&["-replace=terraform_data.db[0]"], &[], &lost(&["module.m", "terraform_data"]))
        .says("triggers_replace");

    workspace.write("main.tf", "").gets(&lost(&["module.m"]));
    let whole_module = "[[approval]]\naddress = 'module.m'\nuntil = 2999-01-01";
    workspace.write(".guard.toml", [DATABASES, whole_module].concat()).gets_silence();
}

#[test]
fn an_object_goes_by_a_count_that_the_code_does_not_tell() {
    let workspace = applied(
        DATABASES,
        r#"variable "size" {
             type      = number
             default   = 1
             sensitive = true
           }
           resource "terraform_data" "db_sized" { count = var.size }
           resource "terraform_data" "db_switched" { count = var.size > 0 ? 1 : 0 }
           resource "terraform_data" "other" {}
           module "m" {
             source = "THEIRS"
             name   = "orders"
             create = var.size > 0
           }"#,
    );
    workspace.gets_with(&["-var=size=2"], &[], NOTHING).is_silent();
    let all = ["terraform_data.db_sized", "terraform_data.db_switched", "module.m"];
    workspace.gets_with(&["-var=size=0"], &[], &lost(&all));
}

#[test]
fn an_emptied_list_is_refused_and_an_ignored_swap_is_not() {
    let workspace = applied(
        "",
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
    workspace.gets_with(&["-var=u=[]"], &[], &["mass_destroy terraform_data.a"]);
    workspace.edit("main.tf", r#""ann", "bob""#, r#""bob", "ann""#).gets_silence().changes(&[]);
}

#[test]
fn an_object_of_a_real_provider_is_refused_exactly_when_it_is_replaced() {
    let workspace = Workspace::with_providers(&["random=3.9.0"]);
    let code = r#"
        variable "size" { default = 4 }
        resource "random_id" "suffix" { byte_length = var.size }
        resource "random_pet" "db" {
          prefix = "orders-${random_id.suffix.hex}"
        }"#;
    workspace.write(".guard.toml", "protect = ['random_pet']").write("guard.tf", BLOCK);
    workspace.write("main.tf", code).init().apply_unjudged();
    workspace.gets_with(&["-var=size=8"], &[], &lost(&["random_pet.db"])).says("random_id.suffix");
    workspace.edit("main.tf", "prefix =", "length = 2\nprefix =").gets_silence().changes(&[]);
    workspace.edit("main.tf", "length = 2", "length = 3").gets(&lost(&["random_pet.db"]));
}

#[test]
fn a_shift_that_no_reading_of_the_code_could_find() {
    let workspace = guarded("");
    let main = r#"
        resource "terraform_data" "seed" { input = "other.json" }
        data "terraform_remote_state" "other" {
          backend = "local"
          config  = { path = terraform_data.seed.input }
        }
        locals {
          outside   = yamldecode(file("${path.module}/../names.yaml"))
          looked_up = data.terraform_remote_state.other.outputs.names
        }
        resource "terraform_data" "outside" {
          count = length(local.outside)
          input = { name = local.outside[count.index] }
        }
        module "deep" { source = "./deep" }"#;
    let behind_a_resource = FLEET.of("local.looked_up").resource();
    workspace.write("../names.yaml", "[ann, ben, cyd]").write("other.json", other_state(THREE));
    workspace.write("deep/main.tf", FLEET.of(r#"["di", "ed", "flo"]"#).resource());
    workspace.write("main.tf", main).commit("").init().apply_unjudged();
    workspace.write("later.tf", behind_a_resource).apply_unjudged();

    // The CLI reads this, but it is nested deeper than guard's limit.
    let deep = format!("locals {{ deep = {}1{} }}", "[".repeat(600), "]".repeat(600));
    workspace.write("deep/deep.tf", deep).edit("deep/main.tf", "\"ed\", ", "");
    workspace.write("../names.yaml", "[ben, cyd]").edit("other.json", "\"bob\", ", "").gets(&[
        "index_shift terraform_data.outside",
        "index_shift terraform_data.b",
        "index_shift module.deep",
    ]);
}

#[test]
fn one_mistake_gives_one_error_beside_guard_instances() {
    let workspace = applied(HOLDS_DATA, &FLEET.hcl());
    let shifted = FLEET.of(r#"["alice", "carol"]"#);
    shifted.written_to(&workspace).plan().is_refused_by(&["index_shift"]);

    let renamed = Fleet { block: "c", ..FLEET };
    renamed.written_to(&workspace).write("moved.tf", moved("terraform_data.b", "terraform_data.c"));
    workspace
        .plan_with(&["-replace=terraform_data.c[1]"], &[])
        .is_refused_by(&["stateful_destroy"]);
    workspace.gets_silence().changes(&[]);
}

#[test]
fn in_a_called_module_it_judges_nothing_and_warns() {
    let workspace = Workspace::new();
    workspace.write("m/main.tf", [BLOCK, REQUIRED_PROVIDERS, &FLEET.resource()].concat());
    let workspace = workspace.start(r#"module "m" { source = "./m" }"#);
    let plan = workspace.edit("m/main.tf", "\"bob\", ", "").plan().passes().says("root module");
    assert_eq!(plan.warnings.len(), 1, "{}", plan.text());
    workspace.write("main.tf", "").plan().is_silent();
}

#[test]
fn a_destroy_is_judged_like_any_plan_and_taking_the_block_out_is_refused() {
    let workspace = applied("", &FLEET.resource());
    let refusal = workspace.gets_with(&["-destroy"], &[], &["mass_destroy"]);
    workspace.approve_all("", &refusal).gets_with(&["-destroy"], &[], NOTHING).is_silent();

    workspace.write(".guard.toml", "").write("guard.tf", "");
    workspace.plan().is_refused_by(&["guard_removed"]);
    let teardown = workspace.plan_with(&[], &[("GUARD_ALLOW_TEARDOWN", "1")]).changes(&[]);
    assert_eq!(teardown.warnings.len(), 1, "{}", teardown.text());
    let check = workspace.guard(&["check", "tfplan", "--format=json", "--cli", workspace.cli()]);
    assert_eq!(check.exits(1).each("rule"), ["guard_removed"]);
}
