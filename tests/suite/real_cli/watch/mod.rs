//! `guard_watch`, after nothing but `protect --write`, `init` and an apply.

mod approvals;
mod quiet;
mod repairs;
mod replacements;

use crate::support::{Workspace, read};

/// Someone else's module. Its output has the form that public ones use.
const THEIRS: &str = r#"
variable "name" {}
variable "engine" { default = "one" }
variable "note" { default = "" }
variable "create" { default = true }
resource "terraform_data" "db" {
  count            = var.create ? 1 : 0
  input            = { name = var.name, note = var.note }
  triggers_replace = var.engine
}
output "id" { value = try(terraform_data.db[0].id, null) }
"#;

/// The user's own, with no output.
const OURS: &str = r#"
variable "engine" { default = "one" }
resource "terraform_data" "db" { triggers_replace = var.engine }
module "inner" {
  source = "git::file://THEIRS"
  name   = "inner"
  engine = var.engine
}
"#;

/// `main` calls the modules as `THEIRS` and `./ours`.
fn protected(main: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("../theirs/main.tf", THEIRS).commit("../theirs");
    let theirs = workspace.path("../theirs").canonicalize().unwrap();
    for (file, code) in [("main.tf", main), ("ours/main.tf", OURS)] {
        workspace.write(file, code.replace("THEIRS", theirs.to_str().unwrap()));
    }
    workspace.init();
    protect(&workspace);
    workspace.init().apply().is_silent();
    workspace
}

/// One run is enough, and leaves the files formatted.
#[track_caller]
fn protect(workspace: &Workspace) -> String {
    let write = ["protect", "--write", "--root", "--protect", "*terraform_data.db*"];
    let report = workspace.guard(&write).exits(0).stdout;
    workspace.guard(&["protect", "--check"]).exits(0);
    workspace.run(&["fmt", "-check", "-diff", "guards.tf"]).exits(0);
    report
}

fn guards(workspace: &Workspace) -> String {
    read(workspace.path("guards.tf"))
}
