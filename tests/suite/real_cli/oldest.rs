//! What runs on Terraform 1.3, which has no `terraform_data`.

use crate::support::{Workspace, tool};

#[test]
fn a_shift_is_refused_and_its_fix_works() {
    let workspace =
        Workspace::with_mirrors(&[tool("terraform-provider-null=3.3.0").join("plugins")]);
    workspace.edit(
        "versions.tf",
        "guard =",
        "null = { source = \"registry.terraform.io/hashicorp/null\" }\nguard =",
    );
    let workspace = workspace.start(
        r#"locals { names = ["alice", "bob", "carol"] }
           resource "null_resource" "b" {
             count    = length(local.names)
             triggers = { name = local.names[count.index] }
           }
           resource "guard_instances" "g" {
             address = "null_resource.b"
             ids     = { for k, v in null_resource.b : k => v.id }
             names   = { for k, v in null_resource.b : k => v.triggers.name }
           }"#,
    );
    workspace.plan_with(&["-destroy"], &[]).is_refused_by(&["guard_removed"]);
    workspace.edit("main.tf", "\"bob\", ", "").plan().is_refused_by(&["index_shift"]);
    workspace.edit("main.tf", "count    = length", "for_each = toset");
    let refusal = workspace.edit("main.tf", "local.names[count.index]", "each.key").plan();
    workspace.write("moved.tf", refusal.paste("moved"));
    workspace.edit("main.tf", "address", &(refusal.paste("allow_destroy") + "address"));
    workspace.plan().changes(&["delete null_resource.b[1]"]);
    workspace.apply_plan();
}
