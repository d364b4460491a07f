//! Keeps the environment out of what `diff` prints, and still lets it decide the verdict.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::code::Reading;
use super::root::Root;
use crate::analysis::revisions::{Edition, Prediction};
use crate::base::words::shown;
use crate::finding::Subject;
use crate::host::disk::Disk;
use crate::host::revision::Revision;
use crate::lang::eval::environment;
use crate::lang::load::Files;
use crate::policy::{Reported, Unit};
use crate::rules::unverifiable;

/// The old side is a revision, or else the folder itself.
pub fn start(folder: PathBuf, revision: Option<String>) {
    environment::start_review(move || match revision {
        Some(name) => Revision::open(&folder, &name)
            .map(|revision| text_of(&revision, &revision.repository))
            .unwrap_or_default(),
        None => text_of(&Disk::around(&folder), &folder),
    });
}

/// The names of all files, and what the code, its data and the pipelines say.
fn text_of(files: &dyn Files, top: &Path) -> String {
    const KINDS: [&str; 7] = ["tf", "tofu", "hcl", "tfvars", "json", "yaml", "yml"];
    let (mut text, mut pending, mut seen) = (shown(top), vec![top.to_owned()], BTreeSet::new());
    while let Some(folder) = pending.pop() {
        for entry in files.list(&folder).unwrap_or_default() {
            let name = entry.path.file_name().unwrap_or_default().to_string_lossy();
            text.extend(["\n", &name, "\n"]);
            if entry.is_folder && !name.starts_with(".terra") {
                let inner = files.enter_module(&entry.path).ok();
                pending.extend(inner.filter(|inner| seen.insert(shown(inner))));
            } else if KINDS.iter().any(|kind| entry.path.extension() == Some(kind.as_ref())) {
                text += &String::from_utf8_lossy(&files.read(&entry.path).unwrap_or_default());
            }
        }
    }
    text
}

/// Judges again with the values that were withheld, and tells only which blocks fail then.
pub(super) fn judge_withheld(sides: [&(Root, &Reading); 2], unit: &mut Unit) {
    let mut names = BTreeSet::new();
    for inputs in sides.iter().filter_map(|(root, reading)| root.inputs(reading).ok()) {
        names.extend(inputs.variables.values().flat_map(environment::lacking));
    }
    let units = sides.iter().flat_map(|(root, _)| &root.unit);
    names.extend(units.flat_map(|unit| environment::lacking(&unit.extra_values())));
    names.retain(|name| std::env::var_os(name).is_some());
    if names.is_empty() {
        return;
    }
    let [before, after] = sides.map(|(root, reading)| {
        let inputs = environment::revealed(|| root.read_again(reading)?.inputs(reading))?;
        Edition::new(&root.configuration, inputs)
    });
    let Ok(prediction) = before.and_then(|before| Prediction::of([before, after?])) else { return };
    let mut whole = Unit::new(unit.policy.clone());
    whole.judge_revisions(&prediction);
    let told = Vec::from_iter(unit.findings.iter().filter(|finding| finding.is_error()));
    whole.findings.retain(|finding| {
        finding.is_error() && !told.iter().any(|told| told.location == finding.location)
    });
    whole.findings.dedup_by(|one, other| one.location == other.location);
    unit.admit(whole.findings.iter().map(|finding| unverifiable::withheld(finding, &names)));
}

/// Says once for the run which variable the units' sources lack.
pub(super) fn name_variables_once(findings: &mut Vec<Reported>) {
    let mut named = BTreeSet::new();
    findings.retain_mut(|reported| match &reported.finding.subject {
        Subject::Named(name)
            if reported.finding.rule == unverifiable::RULE && name.starts_with('$') =>
        {
            (reported.plan, reported.root) = (None, None);
            named.insert(name.clone())
        }
        _ => true,
    });
}
