//! Notes which files an evaluation asks for, whether or not they exist.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::paths::{real, trails};
use crate::lang::load::{Entry, Files};

pub struct Recorder {
    below: Arc<dyn Files>,
    asked: Mutex<Asked>,
}

/// The paths as they were given.
#[derive(Default)]
pub struct Asked {
    pub paths: BTreeSet<PathBuf>,
    listed: BTreeSet<PathBuf>,
}

impl Asked {
    /// Real paths, with each folder and link on the way to them.
    pub fn passed(&self) -> BTreeSet<PathBuf> {
        trails(self.paths.iter().chain(&self.listed))
    }

    pub fn listed(&self) -> impl Iterator<Item = PathBuf> {
        self.listed.iter().map(|folder| real(folder))
    }
}

impl Recorder {
    pub fn over(below: Arc<dyn Files>) -> Arc<Self> {
        Arc::new(Self { below, asked: Mutex::default() })
    }

    /// Since the last call.
    pub fn take(&self) -> Asked {
        std::mem::take(&mut self.asked())
    }

    fn asked(&self) -> MutexGuard<'_, Asked> {
        self.asked.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for Recorder {
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        self.asked().listed.insert(folder.to_owned());
        self.below.list(folder)
    }

    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        self.asked().paths.insert(file.to_owned());
        self.below.read(file)
    }

    fn read_named(&self, file: &Path) -> io::Result<Vec<u8>> {
        self.asked().paths.insert(file.to_owned());
        self.below.read_named(file)
    }

    fn enter_module(&self, folder: &Path) -> io::Result<PathBuf> {
        self.asked().paths.insert(folder.to_owned());
        self.below.enter_module(folder)
    }
}
