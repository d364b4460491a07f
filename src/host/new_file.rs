//! Files that appear whole or not at all.

use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Unix permissions, before the user's umask.
pub const PLAIN: u32 = 0o666;
pub const EXECUTABLE: u32 = 0o777;

/// Never in place of another file. One that has this text already is left as it is.
pub fn create(path: &Path, text: &str, mode: u32) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let draft = draft(path.parent().unwrap_or(&path), text.as_bytes(), mode)?;
    match draft.persist_noclobber(&path).map_err(|failure| failure.error) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
        Err(_) if !path.is_file() || fs::read(&path)? != text.as_bytes() => Err(io::Error::other(
            "it exists already, and guard never overwrites a file. Choose a new name.",
        )),
        _ => Ok(()),
    }
}

/// The file is opened and written directly, since tempfile's own errors name the temporary file.
pub fn draft(folder: &Path, content: &[u8], mode: u32) -> io::Result<NamedTempFile> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    #[cfg(not(unix))]
    let _ = mode;
    let mut draft = tempfile::Builder::new().make_in(folder, |path| options.open(path))?;
    draft.as_file_mut().write_all(content)?;
    Ok(draft)
}
