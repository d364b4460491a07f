//! Wrong arguments get a diagnostic on their own line, at `validate`.

use crate::support::Workspace;

#[test]
fn guard_instances() {
    let workspace = Workspace::new();
    workspace.write("data.tf", r#"resource "terraform_data" "one" { input = "hunter2" }"#).init();
    let mut said = String::new();
    for (attribute, arguments) in [
        ("ids", "ids = true"),
        ("ids", r#"ids = toset(["a"])"#),
        ("ids", r#"ids = { a = ["hunter2"] }"#),
        ("ids", "ids = terraform_data.one"),
        ("ids", "ids = [terraform_data.one]"),
        ("names", "ids = { a = \"1\", b = \"2\" }\nnames = { a = \"x\", c = \"y\" }"),
        ("names", "ids = \"1\"\nnames = [\"x\"]"),
        ("mode", "ids = []\nmode = \"Warn\""),
        ("max_destroy", "ids = []\nnames = []\nmax_destroy = -1"),
        ("max_destroy", "ids = []\nnames = []\nmax_destroy = 1.5"),
        ("max_destroy", "ids = []\nmax_destroy = 1"),
        ("address", "ids = []\naddress = \"t.n[0]\""),
        ("address", "ids = []\naddress = \"t.n.id\""),
        ("address", "ids = []\naddress = \"data.t.n\""),
    ] {
        let address = if attribute == "address" { "" } else { "address = \"t.n\"" };
        workspace.write(
            "main.tf",
            format!("resource \"guard_instances\" \"g\" {{\n{arguments}\n{address}\n}}"),
        );
        // Only newer CLIs know a resource's type at validate.
        let needs_plan = arguments.contains("terraform_data");
        let outcome = if needs_plan { workspace.plan() } else { workspace.validate() };
        said += &(outcome.fails().says(&format!("at: {attribute} =")).text() + "\n");
    }
    insta::assert_snapshot!(said);
}

#[test]
fn the_provider_block() {
    let workspace = Workspace::new();
    workspace.write("main.tf", super::fleet::FLEET.hcl() + r#"provider "guard" { mode = "off" }"#);
    workspace.init().validate().fails().says(r#"There is no mode "off""#);
}

#[test]
fn odd_but_valid_ids_are_accepted() {
    let workspace = Workspace::new();
    workspace.init();
    for arguments in [
        "ids = null",
        "ids = [null, \"a\"]\nnames = [null, null]",
        "ids = { id = \"a\", us = \"b\" }",
        "ids = [1, 1.5, 123456789012345678901234567890.25]\nnames = [1, 2, 3]\nmax_destroy = 1e30",
    ] {
        std::fs::remove_file(workspace.path("terraform.tfstate")).ok();
        workspace.write(
            "main.tf",
            format!("resource \"guard_instances\" \"g\" {{\naddress = \"t.n\"\n{arguments}\n}}"),
        );
        workspace.apply().is_silent();
        workspace.run(&["plan", "-detailed-exitcode"]).exits(0);
    }
}
