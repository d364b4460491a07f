//! From the paths on the command line to modules.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::git::was_committed;
use super::paths::repository_around;
use super::terminal::note;
use crate::base::failure::Failure;
use crate::base::words::{shown, visible};
use crate::lang::eval::terragrunt;
use crate::lang::load::{NO_FILES, is_terraform_file};

/// Folders that tools fill, which hold none of the user's code.
pub fn is_never_walked(name: &OsStr) -> bool {
    [".terraform", ".git", ".terragrunt-cache"].iter().any(|never| name == *never)
}

/// What was asked for in one folder.
#[derive(Default)]
pub struct Wanted {
    /// As messages show them.
    pub files: BTreeSet<String>,
    /// Terraform reads the files that git ignores too, so a folder that is searched has no others.
    is_whole: bool,
}

impl Wanted {
    pub fn has(&self, file: &str) -> bool {
        self.is_whole || self.files.contains(file)
    }
}

/// `source_of` gives the folder with the code of a Terragrunt unit.
pub fn find_modules(
    paths: &[PathBuf],
    source_of: impl Fn(&Path) -> Option<PathBuf>,
    failures: &mut Vec<Failure>,
) -> BTreeMap<PathBuf, Wanted> {
    let mut modules: BTreeMap<PathBuf, Wanted> = BTreeMap::new();
    let mut add = |file: &Path, is_whole: bool| {
        let folder = file.strip_prefix(".").unwrap_or(file).parent().unwrap_or(file);
        let wanted = modules.entry(folder.to_owned()).or_default();
        wanted.files.insert(shown(file));
        wanted.is_whole |= is_whole;
    };
    for path in paths {
        let mut fail = |cause: String| failures.push(Failure::of(shown(path), cause));
        let skip =
            |reason: &str| note(format!("note: skipped {}, {reason}", visible(&shown(path))));
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => {
                let mut found = false;
                for entry in walk(path) {
                    match entry {
                        Ok(entry) if is_terraform_file(entry.path()) && !entry.path().is_dir() => {
                            found = true;
                            add(entry.path(), true);
                        }
                        Ok(entry) if entry.path().ends_with(terragrunt::FILE) => {
                            let source = entry.path().parent().and_then(&source_of);
                            let listed = source.and_then(|folder| fs::read_dir(folder).ok());
                            let files =
                                listed.into_iter().flatten().flatten().map(|file| file.path());
                            for file in files.filter(|file| is_terraform_file(file)) {
                                found = true;
                                add(&file, true);
                            }
                        }
                        Ok(_) => {}
                        Err(error) => fail(error.to_string()),
                    }
                }
                if !found {
                    fail(NO_FILES.to_owned());
                }
            }
            Ok(_) if is_terraform_file(path) => add(path, false),
            Ok(_) => skip("which is not a Terraform file"),
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
                fail(error.to_string())
            }
            Err(_) if is_named_like_a_file(path) || was_committed(path) => {
                skip("which does not exist")
            }
            Err(_) => fail("there is no such file or folder".to_owned()),
        }
    }
    modules
}

/// A list of changed files names the deleted ones too. A folder that is missing is a mistake.
fn is_named_like_a_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    extension.is_some_and(|extension| extension.starts_with(char::is_alphabetic))
        && !path.to_string_lossy().ends_with(std::path::is_separator)
}

/// Links to folders are not followed, so a loop cannot trap the walk.
pub fn walk(path: &Path) -> ignore::Walk {
    let in_a_repository =
        fs::canonicalize(path).is_ok_and(|real| repository_around(&real).is_some());
    ignore::WalkBuilder::new(path)
        .hidden(false)
        .ignore(false)
        .parents(in_a_repository)
        .require_git(in_a_repository)
        .filter_entry(|entry| !is_never_walked(entry.file_name()))
        .build()
}
