mod outcome;
mod workspace;

use std::path::{Path, PathBuf};
use std::process::Command;

pub use outcome::{Outcome, Ran};
pub use workspace::{REQUIRED_PROVIDERS, Workspace};

pub const GUARD: &str = env!("CARGO_BIN_EXE_terraform-provider-guard");

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(&path).unwrap_or_else(|e| panic!("{}: {e}", path.as_ref().display()))
}

/// Installs a tool if need be. One that cannot be had fails the test.
pub fn tool(spec: &str) -> PathBuf {
    Ran::from(Command::new(repository("scripts/tool")).arg(spec)).exits(0).stdout.trim().into()
}
