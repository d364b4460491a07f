//! Finds the plans under the paths that `check` is given.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::base::failure::Failure;
use crate::base::words::shown;

const JSON: &str = "tfplan.json";
const NONE: &str = "it holds no file named tfplan, tfplan.json or *.tfplan";

/// In the order given, and each once.
pub fn find(paths: &[PathBuf], failures: &mut Vec<Failure>) -> Vec<PathBuf> {
    let mut plans = Vec::new();
    for path in paths {
        if !path.is_dir() {
            plans.push(path.clone());
            continue;
        }
        let found = in_folder(path, failures);
        failures.extend(found.is_empty().then(|| Failure::of(shown(path), NONE)));
        plans.extend(found);
    }
    let mut seen = HashSet::default();
    plans.retain(|plan| seen.insert(plan.canonicalize().unwrap_or_else(|_| plan.clone())));
    plans
}

/// Plans are mostly ignored by git, and Terragrunt keeps them in a hidden folder.
fn in_folder(folder: &Path, failures: &mut Vec<Failure>) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).sort_by_file_name(Ord::cmp);
    walk.filter_entry(|entry| {
        ![".git", ".terraform"].iter().any(|name| entry.file_name() == *name)
    });
    let mut by_folder: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for entry in walk.build() {
        match entry.map(ignore::DirEntry::into_path) {
            Ok(path) if (path.ends_with(JSON) || is_saved(&path)) && !path.is_dir() => {
                by_folder.entry(path.with_file_name("")).or_default().push(path);
            }
            Ok(_) => {}
            Err(error) => failures.push(Failure::of(shown(folder), error)),
        }
    }
    by_folder.into_values().flat_map(without_twin).collect()
}

fn is_saved(path: &Path) -> bool {
    path.ends_with("tfplan") || path.extension().is_some_and(|extension| extension == "tfplan")
}

/// The JSON stands for its saved plan. Of several, it can only be that of the one named like it.
fn without_twin(mut plans: Vec<PathBuf>) -> Vec<PathBuf> {
    let is_alone = plans.len() == 2;
    if plans.iter().any(|plan| plan.ends_with(JSON)) {
        plans.retain(|plan| {
            plan.ends_with(JSON)
                || !(is_alone || plan.file_stem().is_some_and(|stem| stem == "tfplan"))
        });
    }
    plans
}
