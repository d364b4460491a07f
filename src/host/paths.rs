//! Where paths really lead.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::base::paths::{normalized, way};

pub const MOST_LINKS: usize = 40;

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

/// The real path of each folder, link and file that is passed on the way to these.
pub fn trails<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> BTreeSet<PathBuf> {
    let mut targets: BTreeMap<PathBuf, Option<PathBuf>> = BTreeMap::new();
    let here = std::cell::LazyCell::new(|| real(Path::new(".")));
    for path in paths {
        let (mut reached, mut rest, mut links) = (here.clone(), path.clone(), 0);
        while let Some(component) = rest.components().next().filter(|_| links <= MOST_LINKS) {
            let mut after = PathBuf::from_iter(rest.components().skip(1));
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(reached.pop()),
                _ => {
                    reached.push(component);
                    let known = targets.entry(reached.clone());
                    if let Some(target) = known.or_insert_with(|| fs::read_link(&reached).ok()) {
                        (after, links) = (target.join(after), links + 1);
                        reached.pop();
                    }
                }
            }
            rest = after;
        }
    }
    targets.into_keys().collect()
}

/// False for a pipe, and for a path such as `/dev/stdin` that means another file to each process.
pub fn can_be_read_twice(file: &Path) -> bool {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let mut links = std::iter::successors(Some(file.to_owned()), follow).take(MOST_LINKS);
    let is_a_descriptor = |path: PathBuf| {
        let folder = real(path.parent().unwrap_or(&path));
        folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev"))
    };
    let is_plain = fs::metadata(file).map_or(true, |found| found.is_file() || found.is_dir());
    (is_plain || file == Path::new("/dev/null")) && !links.any(is_a_descriptor)
}

/// Terragrunt plans in a copy, below the unit's folder. Any other folder stands for itself.
pub fn unit_of(real_folder: &Path) -> &Path {
    let cache = real_folder.ancestors().filter(|above| above.ends_with(".terragrunt-cache")).last();
    cache.and_then(Path::parent).unwrap_or(real_folder)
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

    /// From the folder to a real path.
    pub fn way_to(&self, target: &Path) -> PathBuf {
        way(&self.real, target)
    }

    /// A real path, spelled from the folder that the user gave.
    pub fn spell(&self, target: &Path) -> PathBuf {
        let way = self.way_to(target);
        let long = self.given.join(&way);
        let short = normalized(&long);
        // Above a link, `..` does not lead where the text suggests.
        if !way.starts_with("..") || real(&short) == real(&long) { short } else { long }
    }
}
