//! Opens a plan: JSON from a file or standard input, or a saved plan through `show -json`.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::Command;

use anyhow::bail;

use crate::base::failure::Failure;
use crate::change::model::Plan;
use crate::change::plan::{self, Fault, Problem};
use crate::host::interrupts::Interrupts;
use crate::host::supervisor;

/// A saved plan is a zip file.
const ZIP: &[u8] = b"PK\x03\x04";

/// Why [`load`] failed, with the position if there is one.
pub fn failure(file: &str, error: &anyhow::Error) -> Failure {
    let position = error.downcast_ref::<Fault>().and_then(|fault| fault.position);
    Failure { position: position.map(|at| (at.line, at.column)), ..Failure::of(file, error) }
}

pub fn load(path: &Path, cli: Option<&Path>) -> anyhow::Result<Plan> {
    let is_stdin = path == Path::new("-");
    let mut input: Box<dyn Read + Send> =
        if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut start = Vec::new();
    input.by_ref().take(ZIP.len() as u64).read_to_end(&mut start)?;
    if start != ZIP {
        // These are saved plans too, though written as JSON, and only one CLI writes each.
        let writer = match plan::read(start.chain(input)) {
            Err(Fault { cause: Problem::Encrypted, .. }) if !is_stdin => "tofu",
            Err(Fault { cause: Problem::Bookmark, .. }) if !is_stdin => "terraform",
            result => return Ok(result?),
        };
        return show_with_any(path, &[cli.unwrap_or(Path::new(writer))]);
    }
    if is_stdin {
        bail!("this is a saved plan. Pass its path, or the output of `terraform show -json`.");
    }
    show_with_any(
        path,
        &cli.map_or_else(|| vec![Path::new("terraform"), Path::new("tofu")], |cli| vec![cli]),
    )
}

/// Only the CLI that wrote a plan can read it, so each is tried in turn.
fn show_with_any(path: &Path, clis: &[&Path]) -> anyhow::Result<Plan> {
    let mut complaints = Vec::new();
    for cli in clis {
        let program =
            if cli.components().count() > 1 { std::path::absolute(cli)? } else { cli.into() };
        let mut command = Command::new(program);
        command.arg("show").current_dir(planned_folder(path)).env("CHECKPOINT_DISABLE", "1");
        match show(command, &std::path::absolute(path)?, None) {
            Ok(plan) => return Ok(plan),
            Err(ShowFailure::Refused(complaint)) => {
                complaints.push(format!("{}: {complaint}", cli.display()))
            }
            Err(other) => return Err(other.into()),
        }
    }
    bail!(
        "this is a saved plan, and `show -json` failed ({}). Run guard in the folder that was planned, and name the CLI that planned it with --cli.",
        complaints.join("; ")
    )
}

#[derive(Debug, thiserror::Error)]
pub enum ShowFailure {
    #[error("`show -json` failed: {0}")]
    Refused(String),
    #[error("{0}")]
    Other(String),
}

impl From<io::Error> for ShowFailure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::Interrupted => Self::Other(error.to_string()),
            _ => Self::Refused(error.to_string()),
        }
    }
}

/// `command` is a CLI's `show`.
pub fn show(
    mut command: Command,
    plan: &Path,
    interrupts: Option<&mut Interrupts>,
) -> Result<Plan, ShowFailure> {
    command.args(["-json", "-no-color"]).arg(plan);
    let ran = supervisor::capture(command, interrupts)?;
    match (ran.status.success(), plan::read(ran.stdout)) {
        (true, Ok(plan)) => Ok(plan),
        (_, Ok(_) | Err(Fault { cause: Problem::Empty | Problem::Cut | Problem::NotJson, .. })) => {
            Err(ShowFailure::Refused(first_error(&ran.stderr)))
        }
        // A position would be in the output, not in the file.
        (_, Err(fault)) => Err(ShowFailure::Other(fault.to_string())),
    }
}

pub fn first_error(stderr: &str) -> String {
    let error = stderr.lines().find_map(|line| line.split_once("Error: "));
    error.map_or("it printed no plan", |parts| parts.1).to_owned()
}

/// `show` needs the providers of the folder that was planned, where a plan usually lies.
fn planned_folder(plan: &Path) -> &Path {
    plan.parent()
        .filter(|folder| folder.join(".terraform").is_dir() && !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}
