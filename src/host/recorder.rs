//! Notes which files an evaluation asks for, whether or not they exist.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::paths::real;
use crate::lang::load::{Entry, Files};

pub struct Recorder {
    below: Arc<dyn Files>,
    asked: Mutex<Asked>,
}

/// Real paths.
#[derive(Default)]
pub struct Asked {
    pub files: BTreeSet<PathBuf>,
    pub folders: BTreeSet<PathBuf>,
}

impl Recorder {
    pub fn over(below: Arc<dyn Files>) -> Arc<Self> {
        Arc::new(Self { below, asked: Mutex::default() })
    }

    /// Since the last call.
    pub fn take(&self) -> Asked {
        std::mem::take(&mut self.asked.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Files for Recorder {
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).folders.insert(real(folder));
        self.below.list(folder)
    }

    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        let link =
            file.parent().zip(file.file_name()).map(|(folder, name)| real(folder).join(name));
        self.asked
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .files
            .extend(link.into_iter().chain([real(file)]));
        self.below.read(file)
    }

    fn read_named(&self, file: &Path) -> io::Result<Vec<u8>> {
        self.below.read_named(file)
    }

    fn enter_module(&self, folder: &Path) -> io::Result<PathBuf> {
        self.below.enter_module(folder)
    }
}
