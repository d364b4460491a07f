//! Arithmetic on paths.

use std::env;
use std::path::{Component, Path, PathBuf};

/// Where `init` keeps its downloads for a root module.
pub fn data_folder(root: &Path) -> PathBuf {
    let chosen = env::var_os("TF_DATA_DIR").filter(|folder| !folder.is_empty());
    root.join(chosen.unwrap_or_else(|| ".terraform".into()))
}

/// A bare file name has an empty parent.
pub fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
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

/// From one folder to a path. Both are absolute, and have no `..`.
pub fn way(from: &Path, to: &Path) -> PathBuf {
    let shared =
        from.components().zip(to.components()).take_while(|(ours, theirs)| ours == theirs).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    normalized(&PathBuf::from_iter(up.chain(to.components().skip(shared))))
}
