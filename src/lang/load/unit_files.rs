//! A Terragrunt unit's working folder: its source, with its own files and the generated ones on top.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Entry, Files};
use crate::base::paths::normalized;

pub struct UnitFiles {
    pub source: Arc<dyn Files>,
    pub source_folder: PathBuf,
    pub own: Arc<dyn Files>,
    pub own_folder: PathBuf,
    /// By their names. Each says whether it gives way to a file that exists.
    pub generated: BTreeMap<String, (String, bool)>,
}

impl UnitFiles {
    fn stored(&self, file: &Path) -> io::Result<Vec<u8>> {
        let file = normalized(file);
        let twin = file
            .strip_prefix(normalized(&self.source_folder))
            .ok()
            .and_then(|inner| self.own.read(&self.own_folder.join(inner)).ok());
        match twin {
            Some(bytes) => Ok(bytes),
            None if file.starts_with(normalized(&self.own_folder)) => self.own.read(&file),
            None => self.source.read(&file),
        }
    }
}

impl Files for UnitFiles {
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        if normalized(folder) != normalized(&self.source_folder) {
            return self.source.list(folder);
        }
        let generated = self
            .generated
            .keys()
            .map(|name| Entry { path: self.own_folder.join(name), is_folder: false });
        let stored = self.source.list(folder)?.into_iter().chain(self.own.list(&self.own_folder)?);
        let by_name: BTreeMap<_, _> = generated
            .chain(stored)
            .map(|entry| (entry.path.file_name().map(ToOwned::to_owned), entry))
            .collect();
        Ok(by_name.into_values().collect())
    }

    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        let is_on_top = [&self.source_folder, &self.own_folder]
            .iter()
            .any(|folder| file.parent().map(normalized) == Some(normalized(folder)));
        match file
            .file_name()
            .filter(|_| is_on_top)
            .and_then(|name| self.generated.get(name.to_str()?))
        {
            Some((text, true)) => self.stored(file).or_else(|_| Ok(text.clone().into_bytes())),
            Some((text, false)) => Ok(text.clone().into_bytes()),
            None => self.stored(file).or_else(|error| self.own.read(file).map_err(|_| error)),
        }
    }

    fn read_named(&self, file: &Path) -> io::Result<Vec<u8>> {
        self.own.read_named(file)
    }

    fn enter_module(&self, folder: &Path) -> io::Result<PathBuf> {
        self.source.enter_module(folder)
    }
}
