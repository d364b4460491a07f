//! `exclude` in the settings.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::base::paths::or_here;
use crate::base::words::{quoted, visible};

/// Those of each settings file, the nearest last. As in git, the nearest that has a match decides.
pub struct Exclusions(pub Vec<Globs>);

#[derive(Clone)]
pub struct Globs {
    /// The real folder that the globs start from.
    top: PathBuf,
    globs: Gitignore,
}

impl Globs {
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
}

impl Exclusions {
    /// `folder` is a real path, and need not exist.
    pub fn cover_folder(&self, folder: &Path) -> bool {
        self.cover_real(folder, true)
    }

    pub fn cover(&self, file: &str) -> bool {
        let file = Path::new(file);
        let real = || Some(fs::canonicalize(or_here(file.parent()?)).ok()?.join(file.file_name()?));
        self.0.iter().any(|own| !own.globs.is_empty())
            && real().is_some_and(|file| self.cover_real(&file, false))
    }

    fn cover_real(&self, path: &Path, is_folder: bool) -> bool {
        let mut matches = self.0.iter().rev().filter_map(|Globs { top, globs }| {
            let relative = path.strip_prefix(top).ok().filter(|_| path != top)?;
            Some(globs.matched_path_or_any_parents(relative, is_folder))
        });
        matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
    }
}
