//! The sets of values that a root is applied with.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::survey::{Survey, below, words};
use crate::base::failure::Failure;
use crate::base::paths::{normalized, way};
use crate::base::words::{quoted, shown};
use crate::host::paths::{Anchor, real};
use crate::lang::eval::inputs::{is_automatic, names_in};
use crate::lang::load::tfvars_name;
use crate::run::policies::{Layers, SettingsFile};

const ENV: &str = "{env}";

#[derive(Clone, Default)]
pub struct Environment {
    /// Nothing for the values that need no `-var-file`.
    pub name: Option<String>,
    pub files: Vec<PathBuf>,
}

/// There is always one at least.
pub fn environments(survey: &Survey, root: &Path, layers: &Layers) -> Vec<Environment> {
    let found = match &layers.joined.var_files {
        _ if survey.is_unit(root) => Vec::new(),
        Some(_) => {
            let patterns = layers.files.iter().flat_map(|file| {
                file.settings.var_files.iter().flatten().map(|pattern| filled(pattern, root, file))
            });
            by_patterns(survey, &Vec::from_iter(patterns))
        }
        None => {
            let mut named = by_files(survey, root);
            if is_applied_alone(survey, root, &named) {
                named.insert(0, Environment::default());
            }
            named
        }
    };
    if found.is_empty() { vec![Environment::default()] } else { found }
}

/// The patterns of `var_files` that match no file on either side. A misspelled one would leave every
/// root with its defaults.
pub fn idle_patterns(
    surveys: [&Survey; 2],
    roots: &[(&Path, Arc<Layers>)],
    start: &Anchor,
) -> Vec<Failure> {
    let mut failures = Vec::new();
    let files = roots.iter().flat_map(|(_, layers)| &layers.files);
    for (path, file) in BTreeMap::from_iter(files.map(|file| (&file.path, file))) {
        let is_idle = |pattern: &&String| {
            let mut found = surveys.iter().flat_map(|survey| {
                survey
                    .roots
                    .iter()
                    .flat_map(|root| by_patterns(survey, &[filled(pattern, root, file)]))
            });
            found.all(|environment| environment.files.is_empty())
        };
        let name = shown(&start.spell(&real(path)));
        let failure = |pattern: &String| {
            Failure::of(
                &name,
                format!(
                    "{} in var_files matches no file that git has, for any root",
                    quoted(pattern)
                ),
            )
        };
        failures.extend(file.settings.var_files.iter().flatten().filter(is_idle).map(failure));
    }
    failures
}

/// Whether the root is also applied with none of these files. It is, if it has a tfvars file that loads by
/// itself, unless the others give a value that it cannot do without.
fn is_applied_alone(survey: &Survey, root: &Path, named: &[Environment]) -> bool {
    let names = |file: &PathBuf| names_in(&*survey.contents, file);
    let files = named.iter().flat_map(|environment| &environment.files);
    let mut real_ones = files.filter(|file| !is_sample(root, file)).filter_map(names).peekable();
    if real_ones.peek().is_none() {
        return true;
    }
    let is_own = |file: &&PathBuf| file.parent() == Some(root) && is_automatic(file);
    let automatic = Vec::from_iter(below(&survey.files, root).filter(is_own));
    let given = BTreeSet::from_iter(automatic.iter().copied().filter_map(names).flatten());
    let required = survey.folders.get(root).into_iter().flat_map(|folder| &folder.required);
    let lacking = BTreeSet::from_iter(required.filter(|name| !given.contains(*name)));
    !automatic.is_empty() && real_ones.any(|set| !set.iter().any(|name| lacking.contains(name)))
}

fn is_sample(root: &Path, file: &Path) -> bool {
    words(&shown(&way(root, file)).to_lowercase())
        .any(|word| ["example", "sample", "template"].contains(&word.trim_end_matches('s')))
}

/// `terraform test` looks in a module's `tests`, or in another folder of test files.
pub fn is_for_tests(survey: &Survey, file: &Path) -> bool {
    let is_test = |file: &PathBuf| shown(file).ends_with("test.hcl");
    let folders = file.ancestors().skip(1).take_while(|above| !survey.roots.contains(*above));
    let is_in_module =
        |folder: &Path| folder.parent().is_some_and(|above| survey.folders.contains_key(above));
    folders.filter(|folder| is_in_module(folder)).any(|folder| {
        folder.ends_with("tests")
            || below(&survey.files, folder)
                .any(|file| file.parent() == Some(folder) && is_test(file))
    })
}

fn by_files(survey: &Survey, root: &Path) -> Vec<Environment> {
    let is_own = |file: &&PathBuf| {
        let nearest = file.ancestors().find(|above| survey.roots.contains(*above));
        nearest == Some(root)
            && !is_for_tests(survey, file)
            && !(file.parent() == Some(root) && is_automatic(file))
    };
    let mut by_name: BTreeMap<&str, Vec<&PathBuf>> = BTreeMap::new();
    for (name, file) in below(&survey.files, root)
        .filter_map(|file| Some((tfvars_name(file)?, file)))
        .filter(|(_, file)| is_own(file))
    {
        by_name.entry(name).or_default().push(file);
    }
    // Files of one name are told apart by their paths.
    let named = by_name.iter().flat_map(|(name, files)| {
        files.iter().map(move |file| {
            (if files.len() == 1 { (*name).to_owned() } else { shown(&way(root, file)) }, *file)
        })
    });
    named.map(|(name, file)| Environment { name: Some(name), files: vec![file.clone()] }).collect()
}

fn filled(pattern: &str, root: &Path, file: &SettingsFile) -> String {
    let own = pattern
        .replace("{root}", &shown(&way(&file.folder, root)))
        .replace("{name}", &root.file_name().unwrap_or_default().to_string_lossy());
    shown(&normalized(&file.folder.join(own)))
}

fn by_patterns(survey: &Survey, patterns: &[String]) -> Vec<Environment> {
    let mut names = BTreeSet::new();
    for (pattern, (start, rest)) in
        patterns.iter().filter_map(|pattern| Some((pattern, pattern.split_once(ENV)?)))
    {
        let next = rest.split(ENV).next().unwrap_or_default();
        for file in survey.paths_with(words(pattern).filter(|word| !word.contains(ENV))) {
            let Some(tail) = file.strip_prefix(start) else { continue };
            let ends = tail
                .char_indices()
                .skip(1)
                .map(|(at, _)| at)
                .chain([tail.len()])
                .filter(|&at| tail[at..].starts_with(next));
            names.extend(
                ends.map(|at| &tail[..at])
                    .find(|name| !name.contains('/') && pattern.replace(ENV, name) == **file)
                    .map(str::to_owned),
            );
        }
    }
    let environment = |name: Option<String>| {
        let paths = patterns
            .iter()
            .map(|pattern| PathBuf::from(pattern.replace(ENV, name.as_deref().unwrap_or(ENV))));
        Environment { files: paths.filter(|path| survey.files.contains(path)).collect(), name }
    };
    if names.is_empty() {
        vec![environment(None)]
    } else {
        names.into_iter().map(Some).map(environment).collect()
    }
}
