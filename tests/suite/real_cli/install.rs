//! `install`, then a plain `init`.

use std::fs;

use super::fleet::FLEET;
use crate::support::{Ran, Workspace, code_blocks, read};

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

#[test]
fn a_committed_copy_serves_a_fresh_clone_and_locks_every_platform() {
    let author = Workspace::empty();
    let version = env!("CARGO_PKG_VERSION");
    let other = format!(
        "terraform.d/plugins/terraform.local/local/guard/{version}/windows_amd64/terraform-provider-guard_v{version}.exe"
    );
    author
        .write(&other, "a colleague's program")
        .write(".gitignore", ".terraform\n")
        .write(".guard.toml", "protect = ['terraform_data']")
        .write("main.tf", "module \"m\" { source = \"./m\" }")
        .write("m/main.tf", "resource \"terraform_data\" \"a\" {}");
    let guide = code_blocks("docs/guides/platforms.md", "sh");
    let steps = author.shell(guide.iter().find(|block| block.contains("--dir")).unwrap()).exits(0);
    assert!(!steps.stdout.contains("provider_installation"));
    author.shell(&printed(&steps, "terraform get")).exits(0);
    assert_eq!(read(author.path(".terraform.lock.hcl")).matches("h1:").count(), 2);
    // A second root shares the copy. Git need not spend time on compressing it.
    let second_root =
        "mkdir stage; cp guards.tf .terraform.lock.hcl stage; ln -s ../terraform.d stage
        git config --global core.compression 0";
    author.shell(second_root).exits(0);
    author.commit("");

    let colleague = Workspace::empty();
    colleague.shell(&format!("git clone -q {:?} .", author.path(""))).exits(0);
    colleague.shell("terraform init -lockfile=readonly; cd stage; terraform init").exits(0);
    colleague.apply();
    colleague.write("m/main.tf", "").plan().is_refused_by(&["stateful_destroy"]);
}

#[test]
fn protect_writes_the_source_that_it_is_given_and_never_a_second_one() {
    let workspace = Workspace::empty();
    workspace.write("main.tf", "provider \"aws\" {}\n");
    let protect = |source| workspace.guard(&["protect", "--write", "--source", source]);
    for source in ["guard", "https://a.b/c/guard", "a.b:x/c/guard", "a.b/c-/guard", "a.b/${c}/d"] {
        protect(source).exits(2).says("--source");
    }
    protect("a.b/c/terraform-provider-guard").exits(2).says("the name alone");
    workspace.guard(&["protect", "--source=a.b/c/guard"]).exits(0).says("\"a.b/c/guard\"");
    assert!(!workspace.path("guards.tf").exists());

    protect("Example.test:8443/acme/guard").exits(0);
    let written = read(workspace.path("guards.tf"));
    assert!(written.contains("source = \"example.test:8443/acme/guard\""));
    protect("example.test:8443/acme/guard").exits(0).says("nothing to add");
    protect("example.test/other/guard").exits(2).says("replace-provider");
    assert_eq!(read(workspace.path("guards.tf")), written);
}
