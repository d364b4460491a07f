//! Opens a plan: JSON from a file or standard input, or a saved plan through `show -json`.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{anyhow, bail};

use crate::plan::{self, Fault, Plan};

/// A saved plan is a zip file.
const ZIP: &[u8] = b"PK\x03\x04";

pub fn load(path: &Path, cli: Option<&Path>) -> anyhow::Result<Plan> {
    let is_stdin = path == Path::new("-");
    let mut input: Box<dyn Read + Send> =
        if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut start = Vec::new();
    input.by_ref().take(ZIP.len() as u64).read_to_end(&mut start)?;
    if start != ZIP {
        return match plan::read(start.chain(input)) {
            Err(Fault::Encrypted) if !is_stdin => show(path, &[cli.unwrap_or(Path::new("tofu"))]),
            result => result.map_err(|fault| anyhow!("{fault}")),
        };
    }
    if is_stdin {
        bail!("this is a saved plan. Pass its path, or the output of `terraform show -json`.");
    }
    show(path, &cli.map_or_else(|| vec![Path::new("terraform"), Path::new("tofu")], |it| vec![it]))
}

/// Only the CLI that wrote a plan can read it, so each is tried in turn.
fn show(path: &Path, clis: &[&Path]) -> anyhow::Result<Plan> {
    let path = std::path::absolute(path)?;
    // `show` needs the providers of the folder that was planned, where a plan usually lies.
    let folder =
        path.parent().filter(|it| it.join(".terraform").is_dir()).unwrap_or(Path::new("."));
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
                let plan = child.stdout.take().map_or(Err(Fault::Empty), plan::read);
                match (child.wait()?.success(), plan) {
                    (true, Ok(plan)) => return Ok(plan),
                    (_, Ok(_) | Err(Fault::Empty | Fault::Cut | Fault::NotJson)) => {
                        first_error(&fs::read(errors.path())?)
                    }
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
    error.map_or("it printed no plan", |it| it.1).to_owned()
}
