//! `--get`, with git sources on disk.

use super::{BUCKETS, all, verdicts};
use crate::support::Workspace;

mod tools {
    use super::*;

    #[test]
    fn an_upgrade_and_a_deleted_call_are_judged_inside_and_the_tree_stays_as_it_was() {
        let workspace = Workspace::new();
        let aliases = "terraform {\nrequired_providers {\naws = { source = \"hashicorp/aws\", configuration_aliases = [aws.west] }\n}\n}";
        workspace.write("../theirs/providers.tf", aliases);
        workspace
            .write("../theirs/main.tf", BUCKETS)
            .commit("../theirs")
            .shell("git -C ../theirs tag v1")
            .exits(0);
        workspace
            .edit("../theirs/main.tf", "\"b\"", "\"c\"")
            .commit("../theirs")
            .shell("git -C ../theirs tag v2")
            .exits(0);
        let source = format!(
            "git::file://{}",
            workspace.path("../theirs").canonicalize().unwrap().display()
        );
        let call = format!(
            "module \"m\" {{\nsource = \"{source}?ref=v1\"\nenv = \"a\"\nnames = [\"ann\"]\n}}\n"
        );
        workspace.write("app/main.tf", "provider \"aws\" {}").write("app/call.tf", call);
        workspace.write("unit/terragrunt.hcl", format!("terraform {{ source = \"{source}?ref=v1\" }}\ninputs = {{ env = \"u\", names = [\"ann\"] }}")).commit("");
        let get = ["--get", "--cli", workspace.cli()];

        workspace.edit("app/call.tf", "v1", "v2").edit("unit/terragrunt.hcl", "v1", "v2");
        assert_eq!(verdicts(&workspace, &[], 0), ["unverifiable app", "unverifiable unit"]);
        assert_eq!(verdicts(&workspace, &get, 1), ["unmoved_rename app", "unmoved_rename unit"]);
        assert_eq!(
            workspace.shell("git status --short --ignored").stdout,
            " M app/call.tf\n M unit/terragrunt.hcl\n"
        );

        let opentofu = Workspace::empty().on_opentofu();
        assert_eq!(verdicts(&workspace, &["--get", "--cli", opentofu.cli()], 1).len(), 2);

        all(workspace.edit("app/call.tf", "v2", "v3"), &get)
            .exits(2)
            .says("module.m could not be downloaded")
            .says("unmoved_rename");
        workspace
            .write("app/call.tf", "")
            .guard(&[&["diff", "app", "--base", "HEAD"][..], &get].concat())
            .exits(1)
            .says("module.m.aws_s3_bucket.b[0] would be destroyed");
    }

    #[test]
    fn a_download_may_import_and_read_files_and_no_finding_points_into_it() {
        let workspace = Workspace::new();
        let code = r#"resource "aws_s3_bucket" "b" {
            for_each = toset(jsondecode(file("${path.module}/names.json")))
            bucket   = each.key
        }"#;
        let import = "import {\nto = aws_s3_bucket.b[\"a\"]\nid = \"a\"\n}";
        workspace.write("../theirs/root/import.tf", import);
        for (tag, names) in [("v1", r#"["a", "b"]"#), ("v2", r#"["a"]"#)] {
            for folder in ["../theirs/root", "../theirs/child"] {
                workspace.write(&format!("{folder}/main.tf"), code);
                workspace.write(&format!("{folder}/names.json"), names);
            }
            workspace.commit("../theirs").shell(&format!("git -C ../theirs tag {tag}")).exits(0);
        }
        let theirs = workspace.path("../theirs").canonicalize().unwrap();
        let source =
            |folder| format!("source = \"git::file://{}//{folder}?ref=v1\"", theirs.display());
        workspace.write(
            "app/main.tf",
            format!("provider \"aws\" {{}}\nmodule \"m\" {{ {} }}", source("child")),
        );
        workspace
            .write("unit/terragrunt.hcl", format!("terraform {{ {} }}", source("root")))
            .commit("");
        workspace.edit("app/main.tf", "=v1", "=v2").edit("unit/terragrunt.hcl", "=v1", "=v2");
        for cli in [workspace.cli(), Workspace::empty().on_opentofu().cli()] {
            let ran = all(&workspace, &["--get", "--cli", cli]).exits(1);
            ran.says("--> app/main.tf:2").says("--> unit/terragrunt.hcl:1");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_no_download_behind() {
    let workspace = Workspace::empty();
    let call = "provider \"aws\" {}\nmodule \"m\" { source = \"a/b/c\" }";
    workspace.write("cli", "#!/bin/sh\nkill -TERM $PPID\nexec sleep 5").commit("");
    workspace.write("app/main.tf", call).shell("chmod +x cli && mkdir ../scratch").exits(0);
    let mut guard = workspace.program(crate::support::GUARD);
    guard.env("TMPDIR", workspace.path("../scratch"));
    guard.args(["diff", "app", "--base", "HEAD", "--get", "--cli", "./cli"]);
    crate::support::Ran::from(&mut guard).exits(2);
    assert_eq!(std::fs::read_dir(workspace.path("../scratch")).unwrap().count(), 0);
}
