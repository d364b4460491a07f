//! Changes several of the user's files: all of them, or none.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use encoding_rs::{Encoding, UTF_8};
use tempfile::TempPath;

use super::disk::read_regular_file;
use super::new_file;
use crate::base::words::shown;

const CHANGED: &str = "it changed while guard was at work. Run the command again.";
const PARTLY: &str = "Only some files hold the change: undo it there before you plan";

#[derive(Clone)]
pub struct FileChange {
    pub path: PathBuf,
    /// What the file must hold now. `None` if it must not exist.
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
}

/// Changes that were made, each under its path with links followed.
pub struct Written(Vec<FileChange>);

/// How much was put back. `edited` are the files that someone else has saved since.
#[derive(Debug, PartialEq)]
pub enum Restored {
    All { edited: Vec<PathBuf> },
    Nothing { edited: Vec<PathBuf> },
}

/// What a file holds, some time after it was changed.
#[derive(Clone, Copy, PartialEq)]
enum Found {
    AsWritten,
    /// The change, or a part of it, and someone's edits.
    Edited,
    /// None of the change, as when an editor saves the text that it had opened before.
    Overwritten,
}

impl FileChange {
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

    fn found(&self) -> Found {
        let now = match fs::read(&self.path) {
            Ok(now) if now == self.new => return Found::AsWritten,
            Ok(now) => now,
            Err(error) if error.kind() == ErrorKind::NotFound && self.old.is_none() => Vec::new(),
            Err(_) => return Found::Edited,
        };
        let [old, new, now] = [self.old.as_deref().unwrap_or_default(), &self.new, &now].map(lines);
        let mut differing = old.symmetric_difference(&new);
        let is_old = old != new && differing.all(|line| now.contains(line) == old.contains(line));
        if is_old { Found::Overwritten } else { Found::Edited }
    }

    fn take_back(&self) -> io::Result<()> {
        let draft = self.old.as_ref().map(|old| draft(&self.path, old)).transpose()?;
        expect(&self.path, Some(&self.new))?;
        match draft {
            Some(draft) => Ok(draft.persist(&self.path)?),
            None => fs::remove_file(&self.path),
        }
    }
}

/// Without their white space, which an editor may change as it saves.
fn lines(content: &[u8]) -> BTreeSet<String> {
    String::from_utf8_lossy(content).lines().map(|line| line.split_whitespace().collect()).collect()
}

/// In the given order. Owners and permissions stay, and a link still leads to its file, which is what changes.
pub fn write_all(changes: &[FileChange]) -> anyhow::Result<Written> {
    let mut drafts: Vec<(FileChange, TempPath)> = Vec::new();
    for change in changes {
        let name = || shown(&change.path);
        let real = FileChange { path: real_path(change).with_context(name)?, ..change.clone() };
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
        let renamed = expect(&change.path, change.old.as_deref()).and_then(|()| match change.old {
            Some(_) => Ok(draft.persist(&change.path)?),
            None => Ok(draft.persist_noclobber(&change.path)?),
        });
        if let Err(error) = renamed {
            let cause = format!("{}: {error}", shown(&change.path));
            match written.restore().context(cause.clone())? {
                Restored::All { .. } => bail!(cause),
                Restored::Nothing { .. } => bail!("{cause}. {PARTLY}"),
            }
        }
        written.0.push(change);
    }
    Ok(written)
}

impl Written {
    /// Fails if a file has lost its change, so that the others no longer fit it.
    pub fn check_kept(&self) -> anyhow::Result<()> {
        match self.0.iter().find(|change| change.found() == Found::Overwritten) {
            Some(change) => bail!("{} was saved without the rewrite.", shown(&change.path)),
            None => Ok(()),
        }
    }

    /// The changes work only together. So if one cannot be taken back without losing someone's
    /// edit, all of them stay.
    pub fn restore(self) -> anyhow::Result<Restored> {
        let files: Vec<(&FileChange, Found)> =
            self.0.iter().map(|change| (change, change.found())).collect();
        let edited = (files.iter().filter(|(_, found)| *found != Found::AsWritten))
            .map(|(change, _)| change.path.clone())
            .collect();
        if files.iter().any(|(_, found)| *found == Found::Edited) {
            return Ok(Restored::Nothing { edited });
        }
        // Backwards, and no further than a failure: what is left is then a stage of the writing.
        for (change, _) in files.iter().rev().filter(|(_, found)| *found == Found::AsWritten) {
            let failure = || format!("{PARTLY}. Could not put back {}", shown(&change.path));
            change.take_back().with_context(failure)?;
        }
        Ok(Restored::All { edited })
    }
}

fn real_path(change: &FileChange) -> io::Result<PathBuf> {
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

/// A temporary file beside `path`, with its owner and permissions.
fn draft(path: &Path, content: &[u8]) -> io::Result<TempPath> {
    const PRIVATE: u32 = 0o600;
    let existing = fs::metadata(path).ok();
    let mode = if existing.is_some() { PRIVATE } else { new_file::PLAIN };
    let draft = new_file::draft(path.parent().unwrap_or(path), content, mode)?;
    if let Some(existing) = existing {
        #[cfg(unix)]
        copy_owner(&existing, draft.as_file())?;
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file().sync_all()?;
    Ok(draft.into_temp_path())
}

#[cfg(unix)]
fn copy_owner(existing: &fs::Metadata, draft: &fs::File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let owner = |file: &fs::Metadata| (file.uid(), file.gid());
    if owner(&draft.metadata()?) == owner(existing) {
        return Ok(());
    }
    fchown(draft, Some(existing.uid()), Some(existing.gid())).map_err(|_| {
        io::Error::other(
            "it belongs to another user or group, and would not keep them. Run the command as its owner.",
        )
    })
}

#[test]
fn files_change_together_and_can_be_put_back() {
    let folder = tempfile::tempdir().unwrap();
    let [old, new] = ["old.tf", "new.tf"].map(|name| folder.path().join(name));
    fs::write(&old, "\u{feff}a").unwrap();
    let edit = FileChange::of_text(&old, Some("a"), "b").unwrap();
    let create = FileChange::of_text(&new, None, "c").unwrap();
    let stale = FileChange { old: Some(b"z".into()), ..edit.clone() };
    let files = || (fs::read_to_string(&old).unwrap(), fs::read_dir(&folder).unwrap().count());

    assert!(write_all(&[create.clone(), stale]).is_err());
    assert_eq!(files(), ("\u{feff}a".into(), 1));
    let written = write_all(&[create, edit]).unwrap();
    assert_eq!(files(), ("\u{feff}b".into(), 2));
    written.restore().unwrap();
    assert_eq!(files(), ("\u{feff}a".into(), 1));
}

#[test]
fn a_write_that_fails_after_the_first_file_takes_that_back() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    // Two spellings of one new file: the second finds its name taken only when its turn comes.
    let changes = ["new.tf", "sub/../new.tf"]
        .map(|name| FileChange::of_text(&folder.path().join(name), None, name).unwrap());
    assert!(write_all(&changes).is_err());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
