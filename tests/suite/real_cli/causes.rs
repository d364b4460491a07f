//! Each kind of cause on a real plan, with its fix applied and planned again.

use crate::support::{Ran, Workspace};

const OTHER_STATE: &str = r#"{"version":4,"serial":1,"lineage":"x","outputs":{"zone":{"value":"north","type":"string"}}}"#;

#[track_caller]
fn check(workspace: &Workspace, flags: &[&str], more: &[&str]) -> Ran {
    workspace.plan_with(flags, &[]).passes();
    workspace
        .guard(&[&["check", "tfplan", "--cli", workspace.cli(), "--format", "json"], more].concat())
}

/// The message, if the only cause is this one.
#[track_caller]
fn caused_by(workspace: &Workspace, flags: &[&str], kind: &str, address: &str) -> String {
    let report = check(workspace, flags, &["--protect", "*.db"]).exits(1).json();
    let causes = report["findings"][0]["causes"].as_array().unwrap();
    assert_eq!(
        (causes.len(), &causes[0]["kind"], &causes[0]["address"]),
        (1, &kind.into(), &address.into()),
        "{report:#}"
    );
    report["findings"][0]["message"].as_str().unwrap().to_owned()
}

#[track_caller]
fn replaces_nothing(workspace: &Workspace) {
    let changes = workspace.plan().passes().changes;
    assert!(changes.iter().all(|change| !change.starts_with("replace")), "{changes:?}");
}

#[track_caller]
fn line_of<'a>(message: &'a str, start: &str) -> &'a str {
    let (_, rest) =
        message.split_at(message.find(start).unwrap_or_else(|| panic!("no {start} in {message}")));
    rest.lines().next().unwrap()
}

#[test]
fn a_late_read_is_followed_through_modules_and_both_fixes_work() {
    let workspace = Workspace::with_providers(&["random=3.9.0"]);
    workspace.write("other.json", OTHER_STATE).write(
        "look/main.tf",
        r#"data "terraform_remote_state" "other" {
             backend = "local"
             config  = { path = "other.json" }
           }
           locals { place = { zone = data.terraform_remote_state.other.outputs.zone, name = "x" } }
           output "zone" { value = local.place.zone }"#,
    );
    let workspace = workspace.start(
        r#"resource "terraform_data" "tag" { input = 1 }
           module "look" {
             source     = "./look"
             depends_on = [terraform_data.tag]
           }
           resource "random_pet" "db" { prefix = module.look.zone }
           resource "terraform_data" "hook" { triggers_replace = module.look.zone }"#,
    );
    workspace.edit("main.tf", "input = 1", "input = 2");
    let message = caused_by(
        &workspace,
        &[],
        "deferred_read",
        "module.look.data.terraform_remote_state.other",
    );
    assert!(message.contains("through local.place and module.look.zone"), "{message}");
    let needless = check(&workspace, &[], &[]).exits(1);
    assert_eq!(
        (needless.each("rule"), needless.each("address")),
        (vec!["needless_replacement".to_owned()], vec!["random_pet.db".to_owned()])
    );

    replaces_nothing(workspace.edit("main.tf", "depends_on =", "# depends_on ="));
    workspace
        .edit("main.tf", "# depends_on =", "depends_on =")
        .shell(&format!("{} -auto-approve", line_of(&message, "terraform apply")))
        .exits(0);
    replaces_nothing(&workspace);
}

#[test]
fn a_value_a_trigger_a_taint_and_a_request_are_told_apart_and_mended() {
    let workspace = Workspace::with_providers(&["random=3.9.0"]).start(
        r#"variable "size" { default = 4 }
           variable "secret" {
             default   = "hunter2"
             sensitive = true
           }
           resource "terraform_data" "tag" { input = 1 }
           resource "random_id" "suffix" {
             byte_length = var.size
             prefix      = var.secret
           }
           resource "random_pet" "db" {
             prefix = random_id.suffix.id
             lifecycle { replace_triggered_by = [terraform_data.tag] }
           }"#,
    );
    assert!(
        caused_by(&workspace, &["-var=size=8"], "value", "random_id.suffix")
            .contains("made from var.size")
    );
    let message = caused_by(&workspace, &["-var=secret=swordfish"], "value", "random_id.suffix");
    assert!(!message.contains("hunter2") && !message.contains("swordfish"), "{message}");
    workspace.edit("main.tf", "= var.size", "= 4").plan_with(&["-var=size=8"], &[]).changes(&[]);

    caused_by(&workspace, &["-replace=random_id.suffix"], "requested", "random_id.suffix");
    workspace.run(&["taint", "random_pet.db"]).exits(0);
    workspace
        .shell(line_of(
            &caused_by(&workspace, &[], "tainted", "random_pet.db"),
            "terraform untaint",
        ))
        .exits(0);
    replaces_nothing(&workspace);

    caused_by(
        workspace.edit("main.tf", "input = 1", "input = 2"),
        &[],
        "trigger",
        "terraform_data.tag",
    );
    replaces_nothing(workspace.edit("main.tf", "[terraform_data.tag]", "[terraform_data.tag.id]"));
}

#[test]
fn a_function_and_an_import_are_mended_by_the_printed_line() {
    let workspace = Workspace::with_providers(&["random=3.9.0"]);
    workspace.write("main.tf", "resource \"random_pet\" \"db\" {\nprefix = uuid()\n}\n");
    workspace
        .guard(&["protect", "--protect", "random_pet"])
        .says("random_pet.db: prefix comes from uuid()");
    workspace.guard(&["lint"]).exits(0).says("unstable_argument");
    workspace.init().apply();
    let message = caused_by(&workspace, &[], "unstable_function", "random_pet.db");
    replaces_nothing(workspace.edit(
        "main.tf",
        "uuid()",
        &format!("uuid()\nlifecycle {{ {} }}", line_of(&message, "ignore_changes =")),
    ));
    workspace.guard(&["lint"]).says("no findings");

    workspace.write("more.tf", "import {\nto = random_string.db\nid = \"abc\"\n}\nresource \"random_string\" \"db\" {\nlength = 9\n}");
    let message = caused_by(&workspace, &[], "import", "random_string.db");
    replaces_nothing(workspace.edit("more.tf", "length = 9", line_of(&message, "length = ")));
}
