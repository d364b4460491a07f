//! Opens a plan: JSON from a file or standard input, or a saved plan through `show -json`.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::bail;

use crate::base::failure::Failure;
use crate::change::model::Plan;
use crate::change::plan::{self, Fault, Problem};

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
        return show(path, planned_folder(path), &[cli.unwrap_or(Path::new(writer))]);
    }
    if is_stdin {
        bail!("this is a saved plan. Pass its path, or the output of `terraform show -json`.");
    }
    show(
        path,
        planned_folder(path),
        &cli.map_or_else(|| vec![Path::new("terraform"), Path::new("tofu")], |cli| vec![cli]),
    )
}

/// Only the CLI that wrote a plan can read it, so each is tried in turn.
pub fn show(path: &Path, folder: &Path, clis: &[&Path]) -> anyhow::Result<Plan> {
    let path = std::path::absolute(path)?;
    let mut complaints = Vec::new();
    for cli in clis {
        let program =
            if cli.components().count() > 1 { std::path::absolute(cli)? } else { cli.into() };
        let errors = tempfile::NamedTempFile::new()?;
        let mut command = Command::new(program);
        command
            .args(["show", "-json", "-no-color"])
            .arg(&path)
            .current_dir(folder)
            .env("CHECKPOINT_DISABLE", "1");
        let complaint = match command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(errors.reopen()?)
            .spawn()
        {
            Err(error) => error.to_string(),
            Ok(mut child) => {
                let plan = child.stdout.take().map_or(Err(Problem::Empty.into()), plan::read);
                match (child.wait()?.success(), plan) {
                    (true, Ok(plan)) => return Ok(plan),
                    (
                        _,
                        Ok(_)
                        | Err(Fault {
                            cause: Problem::Empty | Problem::Cut | Problem::NotJson, ..
                        }),
                    ) => first_error(&fs::read(errors.path())?),
                    // A position would be in the output, not in the file.
                    (_, Err(fault)) => bail!("{fault}"),
                }
            }
        };
        complaints.push(format!("{}: {complaint}", cli.display()));
    }
    bail!(
        "this is a saved plan, and `show -json` failed ({}). Run guard in the folder that was planned, and name the CLI that planned it with --cli.",
        complaints.join("; ")
    )
}

fn first_error(output: &[u8]) -> String {
    let output = String::from_utf8_lossy(output);
    let error = output.lines().find_map(|line| line.split_once("Error: "));
    error.map_or("it printed no plan", |parts| parts.1).to_owned()
}

/// `show` needs the providers of the folder that was planned, where a plan usually lies.
fn planned_folder(plan: &Path) -> &Path {
    plan.parent()
        .filter(|folder| folder.join(".terraform").is_dir() && !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}
