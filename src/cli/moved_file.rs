//! `--moved FILE`.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use crate::address::moved_blocks;
use crate::report::words::{count, shown, visible};
use crate::report::{Failure, Finding, Rule};

/// The file appears whole or not at all, and never in place of another.
pub fn write(path: &Path, findings: &[Finding]) -> Result<(), Failure> {
    let moves = |it: &'_ Finding| it.ready_moves().count();
    let section = |finding: &Finding| {
        let blocks = moved_blocks(finding.ready_moves());
        let note = if finding.rule == Rule::WrongMove {
            "# Delete the other moved blocks from these addresses.\n"
        } else {
            ""
        };
        format!("{note}{blocks}")
    };
    let text =
        findings.iter().filter(|it| moves(it) > 0).map(section).collect::<Vec<_>>().join("\n");
    let name = visible(&shown(path));
    if text.is_empty() {
        eprintln!("No moved blocks can be pasted as they are, so {name} was not written.");
        return Ok(());
    }
    let cause = match create(path, &text) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => error.to_string(),
        Err(_) if std::fs::read(path).ok().as_deref() != Some(text.as_bytes()) => {
            "it exists already, and guard never overwrites a file. Give --moved a new name."
                .to_owned()
        }
        _ => {
            eprintln!(
                "Wrote {} to {name}.",
                count(findings.iter().map(moves).sum(), "moved block")
            );
            return Ok(());
        }
    };
    Err(Failure::of(name, cause))
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(path.parent().unwrap_or(&path))?;
    file.write_all(text.as_bytes())?;
    file.persist_noclobber(path)?;
    Ok(())
}
