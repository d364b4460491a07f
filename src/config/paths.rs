//! Arithmetic on paths, and the folders that have a meaning.

use std::path::{Component, Path, PathBuf};
use std::{env, fs};

/// Where `init` keeps its downloads for a root module.
pub fn data_folder(root: &Path) -> PathBuf {
    let chosen = env::var_os("TF_DATA_DIR").filter(|folder| !folder.is_empty());
    root.join(chosen.unwrap_or_else(|| ".terraform".into()))
}

/// A bare file name has an empty parent.
pub fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

pub fn repository_around(real_folder: &Path) -> Option<&Path> {
    real_folder.ancestors().find(|above| above.join(".git").exists())
}

/// Absolute, with links followed as far as the path exists.
pub fn real(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into());
    let resolved = absolute.ancestors().find_map(|above| {
        Some(fs::canonicalize(above).ok()?.join(absolute.strip_prefix(above).ok()?))
    });
    normalized(&resolved.unwrap_or(absolute))
}

/// Without `.` and `..`, going by the text alone.
pub fn normalized(path: &Path) -> PathBuf {
    let mut kept = Vec::new();
    for component in path.components() {
        match (component, kept.last()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(kept.pop()),
            _ => kept.push(component),
        }
    }
    if kept.is_empty() { ".".into() } else { kept.iter().collect() }
}

/// The root module's folder, as the user gave it and as it really is.
pub struct Anchor {
    pub given: PathBuf,
    pub real: PathBuf,
}

impl Anchor {
    pub fn new(folder: &Path) -> Self {
        Self { given: folder.to_owned(), real: real(folder) }
    }

    /// A real path, spelled from the folder that the user gave.
    pub fn spell(&self, target: &Path) -> PathBuf {
        let pairs = self.real.components().zip(target.components());
        let shared = pairs.take_while(|(ours, theirs)| ours == theirs).count();
        let up = self.real.components().skip(shared).map(|_| Component::ParentDir);
        let way: PathBuf = up.chain(target.components().skip(shared)).collect();
        let long = self.given.join(&way);
        let short = normalized(&long);
        // Above a link, `..` does not lead where the text suggests.
        if !way.starts_with("..") || real(&short) == real(&long) { short } else { long }
    }
}
