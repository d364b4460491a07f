//! A place for a plan, which holds secrets and must not outlive this process.

use std::io;
use std::path::{Path, PathBuf};

/// On Linux it has no name in any folder, so not even a kill leaves it behind.
pub struct PrivateFile {
    path: PathBuf,
    #[cfg(target_os = "linux")]
    file: std::fs::File,
    #[cfg(not(target_os = "linux"))]
    folder: tempfile::TempDir,
}

impl PrivateFile {
    pub fn path(&self) -> &Path {
        &self.path
    }
}

#[cfg(target_os = "linux")]
impl PrivateFile {
    pub fn new() -> io::Result<Self> {
        use std::os::fd::AsRawFd;
        let file = tempfile::tempfile()?;
        Ok(Self {
            path: format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd()).into(),
            file,
        })
    }

    /// What to remove if this process is killed.
    pub fn folder(&self) -> Option<&Path> {
        None
    }

    /// Keeps the path good for a program that takes this process over.
    pub fn hand_over(&self) -> io::Result<()> {
        Ok(rustix::io::fcntl_setfd(&self.file, rustix::io::FdFlags::empty())?)
    }
}

#[cfg(not(target_os = "linux"))]
impl PrivateFile {
    pub fn new() -> io::Result<Self> {
        let folder = tempfile::tempdir()?;
        Ok(Self { path: folder.path().join("tfplan"), folder })
    }

    pub fn folder(&self) -> Option<&Path> {
        Some(self.folder.path())
    }
}
