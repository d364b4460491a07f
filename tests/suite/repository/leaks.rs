//! Code under review gets nothing printed that the repository does not hold.

use super::{BUCKETS, all};
use crate::support::{GUARD, Ran, Workspace};

const ROOT: &str = r#"
provider "aws" {}
variable "word" { default = "a" }
resource "aws_s3_bucket" "b" { bucket = "a" }
"#;

fn with(workspace: &Workspace, name: &str, value: &str) -> Ran {
    let arguments = ["diff", "--all", "--base", "HEAD", "--format", "json"];
    Ran::from(workspace.program(GUARD).env(name, value).args(arguments))
}

fn is_silent(ran: &Ran) -> bool {
    let text = format!("{}{}", ran.stdout, ran.stderr).to_lowercase();
    !text.contains("canary") && !text.contains("yranac")
}

#[test]
fn a_value_of_the_environment_decides_the_verdict_and_is_never_printed() {
    let workspace = Workspace::empty();
    workspace.write("live/main.tf", ROOT).commit("");
    for (argument, code) in [
        ("bucket = upper(nonsensitive(sensitive(var.word)))", 1),
        ("for_each = toset([strrev(var.word)])\nbucket = each.key", 1),
        ("bucket = file(var.word)", 0),
    ] {
        workspace.write("live/main.tf", ROOT.replace("bucket = \"a\"", &format!("\n{argument}\n")));
        workspace.write("live/terragrunt.hcl", "inputs = { word = get_env(\"PLAIN\", \"a\") }");
        for name in ["TF_VAR_word", "PLAIN"] {
            let ran = with(&workspace, name, "canary");
            assert!(is_silent(&ran) && ran.code >= Some(code), "{argument}: {}", ran.stdout);
        }
    }
}

#[test]
fn a_value_that_the_old_revision_spells_out_is_used() {
    let workspace = Workspace::empty();
    workspace.write("live/main.tf", BUCKETS).write("ci.yml", "TF_VAR_env: staging");
    workspace.write("live/terraform.tfvars", r#"names = ["ann", "bob"]"#).commit("");
    workspace.edit("live/terraform.tfvars", ", \"bob\"", "");
    with(&workspace, "TF_VAR_env", "staging").exits(1).says("staging-bob");
}

#[cfg(unix)]
#[test]
fn no_call_or_link_opens_a_folder_outside() {
    let workspace = Workspace::empty();
    workspace.write("../outside/word.txt", "canary").write("../outside/modules/modules.json", "{}");
    workspace.write("../outside/x.tf", "canary {").write("live/main.tf", ROOT).commit("");
    for opening in [
        r#"echo 'module "o" { source = "../../outside" }' > live/o.tf"#,
        "ln -s ../../outside live/.terraform",
        "ln -s ../../outside/x.tf live/x.tf",
        "ln -s ../../outside/word.txt live/terraform.tfvars",
        "ln -s ../outside/word.txt .guard.toml",
    ] {
        super::undo(&workspace).shell(opening).exits(0);
        workspace.edit(
            "live/main.tf",
            "bucket = \"a\"",
            "bucket = file(\"../../outside/word.txt\")",
        );
        assert!(is_silent(&all(&workspace, &[])), "{opening}");
    }
}
