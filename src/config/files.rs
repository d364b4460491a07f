//! Where code is read from: a folder, or a git revision.

use std::io;
use std::path::{Path, PathBuf};

/// Paths are as the user would give them, from the working directory. What lies outside the
/// repository, or outside the root module and its modules if there is none, is refused with
/// [`io::ErrorKind::PermissionDenied`]: code under review is not trusted.
pub trait Files: Send + Sync {
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>>;

    fn read(&self, file: &Path) -> io::Result<Vec<u8>>;
}

pub struct Entry {
    pub path: PathBuf,
    pub is_folder: bool,
}
