//! The disk, as Terraform reads it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::disk::read_regular_file;
use crate::lang::load::{Entry, Files};

/// Unlike [`crate::host::disk::Disk`] it follows every link, since modules often share a file by one.
/// That is safe for what only parses code and never calls `file()`.
pub struct WorkingFiles;

impl Files for WorkingFiles {
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let paths = fs::read_dir(folder)?.map(|entry| entry.map(|entry| entry.path()));
        paths.map(|path| path.map(|path| Entry { is_folder: path.is_dir(), path })).collect()
    }

    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        read_regular_file(file)
    }

    fn enter_module(&self, folder: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(folder)
    }
}
