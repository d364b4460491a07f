//! What `diff` compares as a hook of pre-commit, which hides unstaged edits but not untracked files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, io};

use super::git::{self, Git};
use super::paths::{real, repository_around};

/// Real paths. A process is one hook from start to end.
static UNTRACKED: OnceLock<BTreeSet<PathBuf>> = OnceLock::new();

/// Hides the untracked files from here on, and gives the revision to compare with. There is none
/// before the first commit.
pub fn start(folder: &Path) -> io::Result<Option<String>> {
    let folder = real(folder);
    let repository = repository_around(&folder)
        .ok_or_else(|| io::Error::other("it is not in a git repository"))?;
    let files = git::working_files(repository)?.into_iter();
    UNTRACKED.get_or_init(|| {
        files.filter(|(_, is_tracked)| !is_tracked).map(|(path, _)| path).collect()
    });
    Ok(match env::var("PRE_COMMIT_FROM_REF") {
        Ok(from) if !from.is_empty() => Some(format!("{from}...")),
        _ => Git::start(repository)?.top_of("HEAD").map(|_| "HEAD".to_owned()),
    })
}

pub fn hides(real_path: &Path) -> bool {
    UNTRACKED.get().is_some_and(|files| files.contains(real_path))
}
