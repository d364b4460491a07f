//! A temporary root module with a home of its own, and a real CLI to run in it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use tempfile::TempDir;

use super::{GUARD, Outcome, Ran, read, repository, tool};

pub const REQUIRED_PROVIDERS: &str = r#"
terraform {
  required_providers {
    guard = { source = "terraform.local/local/guard" }
  }
}
"#;

/// Set by `scripts/test --quick`.
fn is_quick() -> bool {
    env::var_os("GUARD_TEST_QUICK").is_some()
}

/// The CLI under test.
fn cli() -> &'static Path {
    assert!(
        !is_quick(),
        "A quick test asked for the CLI. Move it into a module named tools or real_cli."
    );
    static CLI: LazyLock<PathBuf> =
        LazyLock::new(|| env::var_os("GUARD_TEST_CLI").map_or_else(|| tool("cli"), PathBuf::from));
    &CLI
}

/// One copy of the provider for all tests.
static MIRROR: LazyLock<PathBuf> = LazyLock::new(|| {
    let mirror = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mirror");
    Ran::from(Command::new(GUARD).args(["install", "--force", "--dir"]).arg(&mirror)).exits(0);
    mirror
});

pub struct Workspace {
    temporary: TempDir,
    /// In place of the CLI under test.
    cli: Option<PathBuf>,
}

impl Workspace {
    /// Nothing is installed or configured, as for a new user.
    pub fn empty() -> Self {
        let temporary = tempfile::tempdir().unwrap();
        for folder in ["home", "module"] {
            fs::create_dir(temporary.path().join(folder)).unwrap();
        }
        Self { temporary, cli: None }
    }

    pub fn new() -> Self {
        Self::with_mirrors(&[])
    }

    /// The CLI finds providers in these folders and guard's, and never on the network.
    pub fn with_mirrors(others: &[PathBuf]) -> Self {
        let workspace = Self::empty();
        workspace.use_only_mirrors(&[others, std::slice::from_ref(&MIRROR)].concat());
        workspace.write("versions.tf", REQUIRED_PROVIDERS);
        workspace
    }

    /// With real providers too, such as `local=2.9.0`.
    pub fn with_providers(specs: &[&str]) -> Self {
        let mirror = |spec| tool(&format!("terraform-provider-{spec}")).join("plugins");
        let workspace = Self::with_mirrors(&specs.iter().map(mirror).collect::<Vec<_>>());
        for (name, _) in specs.iter().filter_map(|spec| spec.split_once('=')) {
            let entry =
                format!("{name} = {{ source = \"registry.terraform.io/hashicorp/{name}\" }}");
            workspace.edit("versions.tf", "    guard =", &format!("    {entry}\n    guard ="));
        }
        workspace
    }

    pub fn use_only_mirrors(&self, folders: &[PathBuf]) {
        let mirrors: String = folders
            .iter()
            .map(|folder| format!("filesystem_mirror {{ path = {folder:?} }}\n"))
            .collect();
        fs::write(
            self.home().join(".terraformrc"),
            format!("provider_installation {{\n{mirrors}}}\n"),
        )
        .unwrap();
    }

    /// For a feature that the CLI under test may predate: the test then runs on a newer one.
    pub fn since(mut self, minor_version: u32) -> Self {
        let version = self.run(&["version", "-json"]).json();
        let minor = version["terraform_version"].as_str().unwrap().split('.').nth(1).unwrap();
        if minor.parse::<u32>().unwrap() < minor_version {
            self.cli = Some(tool("terraform=1.15.5").join("bin/terraform"));
        }
        self
    }

    /// For a feature that Terraform lacks.
    pub fn on_opentofu(self) -> Self {
        Self { cli: Some(tool("opentofu=1.11.5").join("bin/tofu")), ..self }
    }

    pub fn cli(&self) -> &str {
        self.cli.as_deref().unwrap_or_else(|| cli()).to_str().unwrap()
    }

    pub fn home(&self) -> PathBuf {
        self.temporary.path().join("home")
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.temporary.path().join("module").join(file)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), content).unwrap();
        self
    }

    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) -> &Self {
        let text = read(self.path(file));
        assert!(text.contains(old), "no {old:?} in:\n{text}");
        self.write(file, text.replace(old, new))
    }

    /// Copies a folder of the repository in. It brings its own `required_providers`.
    pub fn copy(&self, folder: &str) -> &Self {
        fs::remove_file(self.path("versions.tf")).ok();
        Ran::from(
            Command::new("cp").arg("-R").arg(repository(folder).join(".")).arg(self.path("")),
        )
        .exits(0);
        self
    }

    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.path("")).env_clear();
        command.env("PATH", env::var_os("PATH").unwrap()).env("HOME", self.home());
        command.env("CHECKPOINT_DISABLE", "1");
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(self.cli());
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::from(&mut self.command(arguments))
    }

    /// Runs a user's commands, with guard on the path and the CLI under test as `terraform`.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Ran {
        let bin = self.temporary.path().join("bin");
        if fs::create_dir(&bin).is_ok() {
            let cli = if is_quick() {
                repository("tests/suite/support/no_cli")
            } else {
                self.cli().into()
            };
            // guard calls `tofu` where the lock file is OpenTofu's.
            if cli.ends_with("tofu") {
                std::os::unix::fs::symlink(&cli, bin.join("tofu")).unwrap();
            }
            std::os::unix::fs::symlink(cli, bin.join("terraform")).unwrap();
            std::os::unix::fs::symlink(GUARD, bin.join("terraform-provider-guard")).unwrap();
        }
        let path = format!("{}:{}", bin.display(), env::var("PATH").unwrap());
        Ran::from(
            self.program("bash")
                .args(["-euo", "pipefail", "-c", script])
                .env("PATH", path)
                .env("TF_CLI_ARGS", "-no-color"),
        )
    }

    /// Commits all that is in a folder, which becomes a git repository if it is none.
    #[track_caller]
    pub fn commit(&self, folder: &str) -> &Self {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"];
        for arguments in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "test"]] {
            Ran::from(
                self.program("git").current_dir(self.path(folder)).args(identity).args(arguments),
            )
            .exits(0);
        }
        self
    }

    pub fn guard(&self, arguments: &[&str]) -> Ran {
        Ran::from(self.program(GUARD).args(arguments))
    }

    #[track_caller]
    pub fn init(&self) -> &Self {
        self.run(&["init", "-no-color"]).exits(0);
        self
    }

    pub fn validate(&self) -> Outcome {
        self.run(&["validate", "-json"]).into()
    }

    pub fn plan(&self) -> Outcome {
        self.plan_with(&[], &[])
    }

    /// Saves the plan as `tfplan`.
    pub fn plan_with(&self, flags: &[&str], variables: &[(&str, &str)]) -> Outcome {
        let mut command = self.command(&["plan", "-json", "-out=tfplan"]);
        Ran::from(command.args(flags).envs(variables.iter().copied())).into()
    }

    /// Applies the last plan, which must work, since it passed.
    #[track_caller]
    pub fn apply_plan(&self) -> Outcome {
        Outcome::from(self.run(&["apply", "-json", "tfplan"])).passes()
    }

    /// Initialises and applies a first configuration.
    #[track_caller]
    pub fn start(self, main: impl AsRef<[u8]>) -> Self {
        self.write("main.tf", main).init().apply();
        self
    }

    #[track_caller]
    pub fn apply(&self) -> Outcome {
        Outcome::from(self.run(&["apply", "-json", "-auto-approve"])).passes()
    }

    pub fn state(&self) -> String {
        read(self.path("terraform.tfstate"))
    }

    pub fn output(&self, name: &str) -> serde_json::Value {
        self.run(&["output", "-json", name]).exits(0).json()
    }
}
