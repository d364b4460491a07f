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
}
