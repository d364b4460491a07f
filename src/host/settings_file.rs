//! Finds and reads the settings.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::paths::{real, repository_around, unit_of};
use crate::base::paths::way;
use crate::base::words::shown;
use crate::lang::eval::environment::is_under_review;
use crate::lang::load::files::outside;

/// The files of this name at and above `folder`, the nearest last. They end at the top of the
/// repository. Outside one, nothing says whose a file further up is, so only the nearest counts.
pub fn all_above(name: &str, folder: &Path) -> Vec<PathBuf> {
    let Ok(folder) = fs::canonicalize(folder) else { return Vec::new() };
    let (folder, top) = (unit_of(&folder), repository_around(unit_of(&folder)));
    let within =
        folder.ancestors().take_while(|above| top.is_none_or(|top| above.starts_with(top)));
    // A link that leads nowhere counts, so that it fails to load and is not passed over.
    let files = within.map(|above| above.join(name)).filter(|file| file.symlink_metadata().is_ok());
    let mut files = Vec::from_iter(files.take(if top.is_some() { usize::MAX } else { 1 }));
    files.reverse();
    files
}

pub fn read(file: &Path) -> io::Result<String> {
    if file.is_symlink() && !file.exists() {
        return Err(io::Error::other("this is a link to a file that does not exist"));
    }
    let folder = real(file.parent().unwrap_or(file));
    let leads_out = |top: &Path| {
        !real(file).strip_prefix(top).is_ok_and(|inner| inner.iter().all(|name| name != ".git"))
    };
    // An error would quote a line of whatever the link names.
    if is_under_review() && file.is_symlink() && repository_around(&folder).is_some_and(leads_out) {
        return Err(outside());
    }
    Ok(encoding_rs::UTF_8.decode(&fs::read(file)?).0.into_owned())
}

/// The way from the file's folder to a root's. A link is followed, since roots that link to one file
/// would otherwise all be `.` in it.
pub fn way_to(root: &Path, file: &Path) -> String {
    let file = real(file);
    shown(&way(file.parent().unwrap_or(&file), unit_of(&real(root))))
}
