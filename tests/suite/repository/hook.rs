//! `diff --pre-commit`.

use crate::support::Workspace;

fn bucket(label: &str) -> String {
    format!(
        "provider \"aws\" {{}}\nresource \"aws_s3_bucket\" \"{label}\" {{ bucket = \"data\" }}\n"
    )
}

#[test]
fn the_hook_judges_what_is_committed() {
    let workspace = Workspace::empty();
    workspace.write("main.tf", bucket("a")).shell("git init -q && git add .").exits(0);
    workspace.guard(&["diff", "--pre-commit"]).exits(0).says("first commit");
    workspace.commit("").write("main.tf", bucket("b"));
    workspace.write("moved.tf", "moved {\nfrom = aws_s3_bucket.a\nto = aws_s3_bucket.b\n}\n");
    workspace.guard(&["diff", "--pre-commit"]).exits(1);
    workspace.guard(&["diff", "--pre-commit", "--all"]).exits(1);
    workspace.shell("git add moved.tf").exits(0);
    workspace.guard(&["diff", "--pre-commit"]).exits(0);
    workspace.shell("git rm -qf moved.tf").exits(0);
    workspace.commit("");
    workspace
        .shell("PRE_COMMIT_FROM_REF=HEAD~ terraform-provider-guard diff --pre-commit")
        .exits(1);
}
