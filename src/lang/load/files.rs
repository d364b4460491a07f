//! Where code is read from: a folder, or a git revision.

use std::io;
use std::path::{Path, PathBuf};

pub const MAX_FILE_BYTES: u64 = 8 << 20;

/// Paths are as the user would give them, from the working directory. What lies outside the
/// repository, or outside the root module and its modules if there is none, is refused with
/// [`io::ErrorKind::PermissionDenied`]: code under review is not trusted.
pub trait Files: Send + Sync {
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>>;

    fn read(&self, file: &Path) -> io::Result<Vec<u8>>;

    /// A file that the user named, and which may therefore lie anywhere.
    fn read_named(&self, file: &Path) -> io::Result<Vec<u8>> {
        self.read(file)
    }

    /// Lets a called module's folder count as inside, and gives its path with links followed.
    fn enter_module(&self, folder: &Path) -> io::Result<PathBuf> {
        Ok(folder.to_owned())
    }
}

pub struct Entry {
    pub path: PathBuf,
    pub is_folder: bool,
}

pub fn too_large() -> io::Error {
    io::Error::other("it is larger than 8 MiB, which is guard's limit")
}

pub fn not_regular() -> io::Error {
    io::Error::other("it is not a regular file")
}

pub fn outside() -> io::Error {
    let cause = "it lies outside the repository and the modules, where guard does not read";
    io::Error::new(io::ErrorKind::PermissionDenied, cause)
}
