//! Changes several of the user's files: all of them, or none.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use encoding_rs::{Encoding, UTF_8};
use tempfile::TempPath;

use super::new_file;
use crate::config::read_regular_file;
use crate::report::words::shown;

const CHANGED: &str = "it changed while guard was at work. Run the command again.";

#[derive(Clone)]
pub struct Change {
    pub path: PathBuf,
    /// What the file must hold now. `None` if it must not exist.
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
}

/// Changes that were made, each under its path with links followed.
pub struct Written(Vec<Change>);

impl Change {
    /// From text as the parser saw it. The file keeps its byte order mark.
    pub fn of_text(path: &Path, old: Option<&str>, new: &str) -> anyhow::Result<Self> {
        let Some(old) = old else {
            return Ok(Self { path: path.to_owned(), old: None, new: new.into() });
        };
        let bytes = read_regular_file(path).with_context(|| shown(path))?;
        let (encoding, mark_length) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
        let (mark, content) = bytes.split_at(mark_length);
        if encoding != UTF_8 || str::from_utf8(content).is_err() {
            let found = if encoding == UTF_8 { "not UTF-8" } else { "UTF-16" };
            bail!("{}: it is {found}, so guard does not edit it. Save it as UTF-8.", shown(path));
        }
        if content != old.as_bytes() {
            bail!("{}: {CHANGED}", shown(path));
        }
        let new = [mark, new.as_bytes()].concat();
        Ok(Self { path: path.to_owned(), old: Some(bytes), new })
    }
}

/// Permissions stay, and a link still leads to its file, which is what changes.
pub fn write_all(changes: &[Change]) -> anyhow::Result<Written> {
    let mut drafts: Vec<(Change, TempPath)> = Vec::new();
    for change in changes {
        let name = || shown(&change.path);
        let real = Change { path: real_path(change).with_context(name)?, ..change.clone() };
        match drafts.iter().find(|(other, _)| other.path == real.path) {
            Some((other, _)) if other.new == real.new => continue,
            Some(_) => bail!("{}: it is linked to another file that needs other changes", name()),
            None => {}
        }
        expect(&real.path, real.old.as_deref()).with_context(name)?;
        let draft = draft(&real.path, &real.new).with_context(name)?;
        drafts.push((real, draft));
    }
    let mut written = Written(Vec::new());
    for (change, draft) in drafts {
        let renamed = match change.old {
            Some(_) => draft.persist(&change.path),
            None => draft.persist_noclobber(&change.path),
        };
        if let Err(failure) = renamed {
            let cause = format!("{}: {}", shown(&change.path), failure.error);
            written.restore().context(cause.clone())?;
            bail!(cause);
        }
        written.0.push(change);
    }
    Ok(written)
}

impl Written {
    /// Puts back every file that nobody has changed since, and names the others.
    pub fn restore(self) -> anyhow::Result<()> {
        let put_back = |Change { path, old, new }: &Change| {
            expect(path, Some(new))?;
            match old {
                Some(old) => draft(path, old)?.persist(path).map_err(|failure| failure.error),
                None => fs::remove_file(path),
            }
        };
        let failures = self.0.iter().filter_map(|change| {
            Some(format!("{}: {}", shown(&change.path), put_back(change).err()?))
        });
        match failures.collect::<Vec<_>>().join("; ") {
            failures if failures.is_empty() => Ok(()),
            failures => Err(anyhow!("could not put back {failures}")),
        }
    }
}

fn real_path(change: &Change) -> io::Result<PathBuf> {
    match change.old {
        Some(_) => fs::canonicalize(&change.path),
        None => std::path::absolute(&change.path),
    }
}

fn expect(path: &Path, content: Option<&[u8]>) -> io::Result<()> {
    match (content, fs::symlink_metadata(path)) {
        (None, Err(error)) if error.kind() == ErrorKind::NotFound => Ok(()),
        (_, Err(error)) => Err(error),
        (None, Ok(_)) => Err(io::Error::other("something else has this name already")),
        (Some(content), Ok(_)) if fs::read(path)? == content => Ok(()),
        _ => Err(io::Error::other(CHANGED)),
    }
}

/// A temporary file beside `path`, with its permissions.
fn draft(path: &Path, content: &[u8]) -> io::Result<TempPath> {
    const PRIVATE: u32 = 0o600;
    let existing = fs::metadata(path).ok();
    let mode = if existing.is_some() { PRIVATE } else { new_file::PLAIN };
    let draft = new_file::draft(path.parent().unwrap_or(path), content, mode)?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file().sync_all()?;
    Ok(draft.into_temp_path())
}

#[test]
fn files_change_together_and_can_be_put_back() {
    let folder = tempfile::tempdir().unwrap();
    let [old, new] = ["old.tf", "new.tf"].map(|name| folder.path().join(name));
    fs::write(&old, "\u{feff}a").unwrap();
    let edit = Change::of_text(&old, Some("a"), "b").unwrap();
    let create = Change::of_text(&new, None, "c").unwrap();
    let stale = Change { old: Some(b"z".into()), ..edit.clone() };
    let files = || (fs::read_to_string(&old).unwrap(), fs::read_dir(&folder).unwrap().count());

    assert!(write_all(&[create.clone(), stale]).is_err());
    assert_eq!(files(), ("\u{feff}a".into(), 1));
    let written = write_all(&[create, edit]).unwrap();
    assert_eq!(files(), ("\u{feff}b".into(), 2));
    written.restore().unwrap();
    assert_eq!(files(), ("\u{feff}a".into(), 1));
}
