//! `install`, then a plain `init`.

use std::fs;

use super::fleet::FLEET;
use crate::support::{Ran, Workspace};

/// The paragraph of the printed steps that begins with `start`.
fn printed(ran: &Ran, start: &str) -> String {
    ran.stdout.split("\n\n").find(|paragraph| paragraph.starts_with(start)).unwrap().to_owned()
        + "\n"
}

fn installed_file(ran: &Ran) -> &str {
    ran.stdout.lines().next().unwrap().strip_prefix("Installed ").unwrap()
}

#[test]
fn plain_init_finds_it_under_any_source() {
    for source in [&[][..], &["--source", "Example.test/acme/safety"], &["--source", "acme/guard"]]
    {
        let workspace = Workspace::empty();
        let steps = workspace.guard(&[&["install"], source].concat()).exits(0);
        workspace
            .write("versions.tf", printed(&steps, "terraform {"))
            .write("main.tf", FLEET.hcl())
            .init()
            .apply();
        FLEET.of(r#"["carol"]"#).written_to(&workspace).plan().is_refused_by(&["index_shift"]);
    }
}

#[test]
fn the_printed_cli_configuration_finds_another_folder() {
    let workspace = Workspace::empty();
    let steps = workspace.guard(&["install", "--dir", "my plugins"]).exits(0);
    fs::write(workspace.home().join(".terraformrc"), printed(&steps, "provider_installation"))
        .unwrap();
    workspace
        .write("versions.tf", printed(&steps, "terraform {"))
        .write("main.tf", FLEET.hcl())
        .init()
        .apply();
}

#[test]
fn other_bytes_need_force_and_the_printed_command_mends_the_lock_file() {
    let workspace = Workspace::empty();
    let first = workspace.guard(&["install"]).exits(0);
    workspace.guard(&["install"]).exits(0).says("Already installed");
    let file = installed_file(&first);
    let older = file.replace(env!("CARGO_PKG_VERSION"), "0.0.1");
    let other_build = [fs::read(file).unwrap(), vec![0]].concat();
    workspace.write(file, &other_build).write(&older, "old");
    workspace
        .write("versions.tf", printed(&first, "terraform {"))
        .write("main.tf", FLEET.hcl())
        .init()
        .apply();

    workspace.guard(&["install"]).exits(2).says("--force");
    assert!(fs::read(file).unwrap() == other_build);
    let steps = workspace.guard(&["install", "--force"]).exits(0);
    workspace.plan().fails();
    let lock = printed(&steps, "terraform providers lock");
    workspace.run(&lock.split_whitespace().skip(1).collect::<Vec<_>>()).exits(0);
    workspace.plan().is_silent();
    assert_eq!(fs::read(older).unwrap(), b"old");
}

#[test]
fn a_malformed_source_installs_nothing() {
    let workspace = Workspace::empty();
    for source in ["guard", "../../guard", "a/b/c/d", "a.b//guard", "a.b/c d/guard"] {
        workspace.guard(&["install", "--source", source]).exits(2).says("--source");
    }
    assert_eq!(fs::read_dir(workspace.home()).unwrap().count(), 0);
}
