//! The working files, confined to the repository and the modules.

use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};
use std::{fs, io};

use foldhash::HashSet;

use super::paths::{Anchor, real, repository_around};
use crate::base::paths::{data_folder, normalized};
use crate::lang::eval::{environment, terragrunt};
use crate::lang::load::files::{MAX_FILE_BYTES, not_regular, outside, too_large};
use crate::lang::load::{Entry, Files, is_terraform_file};

pub struct Disk {
    anchor: Anchor,
    /// Real paths of the folders that may be read, with all that is below them.
    inside: RwLock<HashSet<PathBuf>>,
    /// No call and no link adds to them.
    pub is_closed: bool,
}

impl Disk {
    pub fn around(folder: &Path) -> Self {
        let anchor = Anchor::new(folder);
        // With no repository, a Terragrunt unit reaches up to the file that units include.
        let holds =
            |folder: &Path, names: &[&str]| names.iter().any(|name| folder.join(name).is_file());
        let above = anchor.real.ancestors().filter(|above| {
            holds(&anchor.real, &[terragrunt::FILE])
                && holds(above, &["root.hcl", terragrunt::FILE])
        });
        let top = repository_around(&anchor.real)
            .or_else(|| above.last())
            .unwrap_or(&anchor.real)
            .to_owned();
        let mut inside = HashSet::from_iter([top]);
        // The user chooses TF_DATA_DIR, but a link named .terraform may come with the code.
        let data = data_folder(folder);
        let is_closed = environment::is_under_review() && repository_around(&anchor.real).is_some();
        if is_closed && data_folder(Path::new("")).is_relative() {
            inside.insert(normalized(&data_folder(&anchor.real)));
        } else if std::env::var_os("TF_DATA_DIR").is_some_and(|chosen| !chosen.is_empty())
            || data.join("modules/modules.json").is_file()
        {
            inside.insert(real(&data));
        }
        Self { anchor, inside: RwLock::new(inside), is_closed }
    }

    /// Terraform has just read the same files. With no repository to show where the code ends,
    /// nothing counts as outside.
    pub fn for_plan(folder: &Path) -> Self {
        let mut disk = Self::around(folder);
        let top = disk.anchor.real.ancestors().last().map(Path::to_owned);
        let inside = disk.inside.get_mut().unwrap_or_else(PoisonError::into_inner);
        inside.extend(top.filter(|_| repository_around(&disk.anchor.real).is_none()));
        disk
    }

    fn holds(&self, real_path: &Path) -> bool {
        let inside = self.inside.read().unwrap_or_else(PoisonError::into_inner);
        // CI systems keep their token in .git/config.
        let mut folders = real_path.ancestors().take_while(|above| !above.ends_with(".git"));
        folders.any(|above| inside.contains(above))
    }

    fn is_a_link_to_code(&self, path: &Path, real_path: &Path) -> bool {
        !self.is_closed
            && is_terraform_file(path)
            && is_terraform_file(real_path)
            && path.parent().is_some_and(|folder| self.holds(&real(folder)))
    }

    fn confined(&self, path: &Path) -> io::Result<PathBuf> {
        match fs::canonicalize(Path::new(".").join(path)) {
            Ok(real_path) if self.holds(&real_path) => Ok(real_path),
            // Modules often share a file by a link, also where there is no repository around them.
            Ok(real_path) if self.is_a_link_to_code(path, &real_path) => Ok(real_path),
            Err(error) if self.holds(&real(path)) => Err(error),
            // Not even whether it exists is told.
            _ => Err(outside()),
        }
    }
}

impl Files for Disk {
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(self.confined(folder)?)? {
            let entry = entry?;
            if super::pre_commit::hides(&entry.path()) {
                continue;
            }
            let kind = entry.file_type()?;
            let is_folder = kind.is_dir() || (kind.is_symlink() && entry.path().is_dir());
            entries.push(Entry { path: folder.join(entry.file_name()), is_folder });
        }
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(entries)
    }

    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        read_regular_file(&self.confined(file)?)
    }

    fn read_named(&self, file: &Path) -> io::Result<Vec<u8>> {
        read_anywhere(self, file)
    }

    fn enter_module(&self, folder: &Path) -> io::Result<PathBuf> {
        let real_folder =
            if self.is_closed { self.confined(folder)? } else { fs::canonicalize(folder)? };
        // Only a module counts, or a call could open any folder to `file()`.
        if !self.holds(&real_folder)
            && fs::read_dir(&real_folder)?.flatten().any(|entry| is_terraform_file(&entry.path()))
        {
            self.inside.write().unwrap_or_else(PoisonError::into_inner).insert(real_folder.clone());
        }
        Ok(self.anchor.spell(&real_folder))
    }
}

/// From `files` if it is among them, since a revision has its own version of a file that it tracks.
pub fn read_anywhere(files: &dyn Files, file: &Path) -> io::Result<Vec<u8>> {
    files.read(file).or_else(|error| match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied => read_regular_file(file),
        _ => Err(error),
    })
}

/// With the size limit but no confinement, for a path that the user named.
pub fn read_regular_file(file: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(file)?;
    match metadata.len() {
        _ if !metadata.is_file() => Err(not_regular()),
        ..=MAX_FILE_BYTES => fs::read(file),
        _ => Err(too_large()),
    }
}

/// Unlike [`Disk`] it follows every link, since modules often share a file by one.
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
