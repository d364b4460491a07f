//! Each way to get guard outside a checkout ends in a refused plan. The builds are unoptimised
//! and reuse the compiled dependencies of the tests, which keeps them quick.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use crate::support::{Ran, Workspace, code_blocks, read, repository};

const NAME: &str = "terraform-provider-guard";
const VERSION: &str = env!("CARGO_PKG_VERSION");

fn output_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("packaging")
}

/// One at a time, since each build leaves its program at the same path.
fn build(command: &mut Command) {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap();
    // Cargo sets these for a test. ring's build script watches them, and would build again.
    for (name, _) in std::env::vars_os() {
        let prefixes = ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR"];
        if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command.env("CARGO_BUILD_BUILD_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join(".."));
    let ran =
        Ran::from(command.current_dir(repository("")).env("CARGO_TARGET_DIR", output_folder()));
    drop(turn);
    ran.exits(0);
}

fn refuses_a_shift(workspace: &Workspace) {
    workspace.copy("examples/resources/guard_instances").init().apply();
    workspace.edit("resource.tf", "\"bob\", ", "").plan().is_refused_by(&["index_shift"]);
}

fn installs_and_refuses(workspace: &Workspace, cargo_arguments: &[&str]) {
    build(
        Command::new(env!("CARGO"))
            .args(cargo_arguments)
            .args(["--debug", "--root"])
            .arg(workspace.home()),
    );
    Ran::from(workspace.program(workspace.home().join("bin").join(NAME)).arg("install")).exits(0);
    workspace.use_only_mirrors(&[workspace.home().join(".terraform.d/plugins")]);
    refuses_a_shift(workspace);
}

#[test]
fn from_the_crate() {
    let workspace = Workspace::empty();
    build(Command::new(env!("CARGO")).args([
        "package",
        "--locked",
        "--no-verify",
        "--allow-dirty",
    ]));
    let archive = output_folder().join(format!("package/{NAME}-{VERSION}.crate"));
    Ran::from(workspace.program("tar").arg("-xmf").arg(archive).current_dir(workspace.home()))
        .exits(0);
    let unpacked = workspace.home().join(format!("{NAME}-{VERSION}"));
    installs_and_refuses(
        &workspace,
        &["install", "--locked", "--path", unpacked.to_str().unwrap()],
    );
}

#[test]
fn from_git_by_the_readmes_command() {
    // A repository of its own, so that what is not yet committed is tested too. It has every file,
    // since Cargo searches all of a git repository for packages.
    let (workspace, origin) = (Workspace::empty(), Workspace::empty());
    let git = |arguments: &[&str]| Ran::from(origin.program("git").args(arguments)).exits(0);
    git(&["init", "-q"]);
    git(&["--work-tree", repository("").to_str().unwrap(), "add", "--all"]);
    git(&["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-qm", "test"]);

    let blocks = code_blocks("README.md", "sh");
    let mut lines = blocks.iter().flat_map(|block| block.lines());
    let command = lines.find(|line| line.starts_with("cargo install")).unwrap();
    let url = format!("file://{}", origin.path("").display());
    let words = command.split(' ').skip(1).map(|word| if word == "URL" { &url } else { word });
    let arguments: Vec<&str> = words.collect();
    assert!(arguments.contains(&url.as_str()), "{command}");
    installs_and_refuses(&workspace, &arguments);
}

#[test]
fn from_a_signed_release() {
    let workspace = Workspace::empty();
    let (mirror, keyring) = (workspace.home().join("mirror"), workspace.home().join(".gnupg"));
    let folder = mirror.join("terraform.local/local/guard");
    workspace
        .shell("gpg --batch --passphrase '' --quick-generate-key release-test rsa2048 sign")
        .exits(0);
    let mut release = Command::new(repository("scripts/release.py"));
    build(
        release
            .args(["--profile=dev", "--key=release-test", "--out"])
            .arg(&folder)
            .env("GNUPGHOME", keyring),
    );

    let sums = format!("{NAME}_{VERSION}_SHA256SUMS");
    let verify = format!(
        "cd {folder:?}; gpgconf --kill gpg-agent; gpg --verify {sums}.sig {sums}; sha256sum -c {sums}"
    );
    workspace.shell(&verify).exits(0).says(".zip: OK").says("_manifest.json: OK");
    assert!(!std::fs::read(folder.join(format!("{sums}.sig"))).unwrap().starts_with(b"-----"));
    assert!(read(folder.join(format!("{NAME}_{VERSION}_manifest.json"))).contains("\"6.0\""));

    workspace.use_only_mirrors(&[mirror]);
    refuses_a_shift(&workspace);
    if cfg!(target_os = "linux") {
        workspace
            .shell(&format!("ldd .terraform/providers/*/*/*/*/*/{NAME}_v{VERSION}"))
            .says("statically linked");
    }
}
