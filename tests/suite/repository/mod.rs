//! `diff --all`, `protect --all` and `migrate --all` on a repository of several roots.

mod downloads;
mod fixes;
mod hook;
mod leaks;
mod reach;
mod roots;
mod settings;
mod states;
mod terragrunt;

use crate::support::{Ran, Workspace};

const BUCKETS: &str = r#"
variable "env" { type = string }
variable "names" { type = list(string) }
resource "aws_s3_bucket" "b" {
  count  = length(var.names)
  bucket = "${var.env}-${var.names[count.index]}"
}
"#;

fn root(name: &str) -> String {
    format!(
        r#"terraform {{
             backend "s3" {{ key = "{name}" }}
           }}
           variable "env" {{ default = "{name}" }}
           variable "names" {{ default = ["ann", "bob"] }}
           module "m" {{
             source = "../../modules/buckets"
             env    = var.env
             names  = var.names
           }}
        "#
    )
}

/// `app` has two environments, and `dns` uses no module.
fn estate() -> Workspace {
    let workspace = Workspace::empty();
    workspace.write("modules/buckets/main.tf", BUCKETS).write("modules/unused/main.tf", BUCKETS);
    workspace.write("live/app/main.tf", root("app")).write("live/logs/main.tf", root("logs"));
    workspace
        .write("live/app/config/prod.tfvars", "# Long enough for git to know it again after an edit.\nenv = \"prod\"\nnames = [\"ann\", \"bob\", \"cy\"]");
    workspace.write("live/app/config/test.tfvars.json", r#"{"env": "test"}"#);
    workspace.write("live/dns/main.tf", "provider \"aws\" {}\nresource \"aws_route53_zone\" \"z\" {\nfor_each = toset(yamldecode(file(\"../zones.yaml\")))\nname = each.key\n}");
    workspace.write("live/zones.yaml", "[a.test, b.test]").commit("");
    workspace
}

fn all(workspace: &Workspace, flags: &[&str]) -> Ran {
    workspace.guard(&[&["diff", "--all", "--base", "HEAD"], flags].concat())
}

/// Such as `stateful_destroy live/app prod`.
fn verdicts(workspace: &Workspace, flags: &[&str], code: i32) -> Vec<String> {
    let report = all(workspace, &[&["--format", "json"], flags].concat()).exits(code).json();
    let line = |finding: &serde_json::Value| {
        Vec::from_iter(
            ["rule", "root", "environment"].iter().filter_map(|field| finding[field].as_str()),
        )
        .join(" ")
    };
    report["findings"].as_array().unwrap().iter().map(line).collect()
}

fn undo(workspace: &Workspace) -> &Workspace {
    workspace.shell("git reset -q --hard && git clean -qfd").exits(0);
    workspace
}
