use crate::support::{GUARD, Ran, Workspace, repository};

#[test]
fn the_demo_saves_the_database_ends_with_one_destroy_and_leaves_home_alone() {
    let workspace = Workspace::empty();
    let mut demo = workspace.program(repository("scripts/demo"));
    demo.env("GUARD_BINARY", GUARD).env("GUARD_TEST_CLI", workspace.command(&[]).get_program());
    Ran::from(&mut demo)
        .exits(0)
        .says("git::file://")
        .says(r#"resource "guard_plan" "this" {}"#)
        .says("module.orders.terraform_data.database would be replaced, with its data")
        .says("still listed, but destroyed and created again as [1]")
        .says("module.audit.terraform_data.bucket[\"bob\"] will be destroyed")
        .says("1 to destroy")
        .says("0 added, 0 changed, 1 destroyed");
    for folder in [workspace.home(), workspace.path("")] {
        assert_eq!(std::fs::read_dir(folder).unwrap().count(), 0);
    }
}
