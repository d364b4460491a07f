//! One working folder of the repository, listed once. Its regular files cannot lead outside, and
//! checking that they do not would cost more than parsing them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use foldhash::HashMap;

use super::disk::read_regular_file;
use crate::lang::load::{Entry, Files};

pub struct Listed {
    folder: PathBuf,
    entries: HashMap<PathBuf, fs::FileType>,
    others: Arc<dyn Files>,
}

impl Listed {
    /// Links, and all that lies elsewhere, come from `others`.
    pub fn before(others: Arc<dyn Files>, folder: &Path) -> Arc<dyn Files> {
        let typed = |entry: fs::DirEntry| Ok((entry.path(), entry.file_type()?));
        match fs::read_dir(folder).and_then(|all| all.map(|entry| typed(entry?)).collect()) {
            Ok(entries) => Arc::new(Self { folder: folder.to_owned(), entries, others }),
            Err(_) => others,
        }
    }

    fn kind(&self, path: &Path) -> io::Result<Option<&fs::FileType>> {
        match self.entries.get(path) {
            None if path.parent() == Some(&self.folder) && path.file_name().is_some() => {
                Err(io::ErrorKind::NotFound.into())
            }
            kind => Ok(kind),
        }
    }
}

impl Files for Listed {
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        if folder != self.folder {
            return self.kind(folder).and_then(|_| self.others.list(folder));
        }
        let entries = self.entries.iter().map(|(path, kind)| Entry {
            path: path.clone(),
            is_folder: kind.is_dir() || (kind.is_symlink() && path.is_dir()),
        });
        let mut entries = Vec::from_iter(entries);
        entries.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        Ok(entries)
    }

    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        match self.kind(file)? {
            Some(kind) if kind.is_file() && !file.ends_with(".git") => read_regular_file(file),
            _ => self.others.read(file),
        }
    }

    fn enter_module(&self, folder: &Path) -> io::Result<PathBuf> {
        self.others.enter_module(folder)
    }
}
