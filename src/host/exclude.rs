//! `exclude` in the settings.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::base::paths::or_here;
use crate::base::words::{quoted, visible};

pub struct Exclusions {
    /// The real folder that the globs start from.
    top: PathBuf,
    globs: Gitignore,
}

impl Exclusions {
    pub fn new(top: &Path, globs: &[String]) -> anyhow::Result<Self> {
        let mut builder = GitignoreBuilder::new(".");
        for glob in globs {
            let anchored = glob.strip_prefix("./").map(|rest| format!("/{rest}"));
            builder.add_line(None, anchored.as_ref().unwrap_or(glob)).map_err(|error| {
                anyhow!(
                    "{} in exclude is not a glob: {}",
                    quoted(glob),
                    visible(&error.to_string())
                )
            })?;
        }
        Ok(Self { top: fs::canonicalize(or_here(top))?, globs: builder.build()? })
    }

    /// `folder` is a real path, and need not exist.
    pub fn cover_folder(&self, folder: &Path) -> bool {
        let relative =
            folder.strip_prefix(&self.top).ok().filter(|relative| !relative.as_os_str().is_empty());
        relative.is_some_and(|relative| {
            self.globs.matched_path_or_any_parents(relative, true).is_ignore()
        })
    }

    pub fn cover(&self, file: &str) -> bool {
        let file = Path::new(file);
        let is_matched = || {
            let folder = fs::canonicalize(or_here(file.parent()?)).ok()?;
            let relative = folder.strip_prefix(&self.top).ok()?.join(file.file_name()?);
            Some(self.globs.matched_path_or_any_parents(relative, false).is_ignore())
        };
        !self.globs.is_empty() && is_matched() == Some(true)
    }
}
