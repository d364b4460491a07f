//! `lint`: finds the modules under some paths, and judges them in parallel.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use foldhash::HashSet;

use super::policies::{Policies, SettingsFile};
use super::root;
use crate::base::paths::or_here;
use crate::base::words::{count, shown, visible};
use crate::finding::Finding;
use crate::finding::fingerprint::Domain;
use crate::host::disk::WorkingFiles;
use crate::host::module_search::find_modules;
use crate::host::paths::{real, repository_around};
use crate::host::revision::Revision;
use crate::host::terminal::with_progress;
use crate::policy::list::Audit;
use crate::policy::{self, Decision, Unit};
use crate::rules::on_code;

pub fn run(paths: &[PathBuf], base: Option<&str>, policies: &Policies) -> anyhow::Result<Decision> {
    let mut failures = Vec::new();
    let modules = find_modules(paths, root::local_source, &mut failures);
    let mut work = Vec::new();
    for (folder, wanted) in &modules {
        let layers = policies.settings(or_here(folder))?;
        let is_excluded = wanted.files.iter().all(|name| layers.exclusions.cover(name));
        work.extend((!is_excluded).then_some((or_here(folder), wanted, layers)));
    }
    let folders: Vec<_> = work.iter().map(|(folder, ..)| *folder).collect();
    let mut old =
        base.map(|revision| fingerprints_at(revision, &folders)).transpose()?.into_iter().flatten();
    let results =
        with_progress("Judging modules", None, |_| on_code::judge(&WorkingFiles, &folders));
    let mut scope = count(results.iter().flatten().count(), "module");

    let searched: Vec<PathBuf> = paths.iter().flat_map(fs::canonicalize).collect();
    let (mut units, mut left_out) = (Vec::from_iter(failures.into_iter().map(Unit::failed)), 0);
    for (result, (folder, wanted, layers)) in results.into_iter().zip(&work) {
        let mut report = result.unwrap_or_else(|failure| on_code::Report {
            findings: Vec::new(),
            failures: vec![failure],
        });
        let is_wanted = |name: &str| !layers.exclusions.cover(name);
        report.failures.retain(|failure| is_wanted(&failure.file));
        report.findings.retain(|finding| {
            finding.location.as_ref().is_some_and(|at| wanted.has(&at.file) && is_wanted(&at.file))
        });
        let old = old.next().unwrap_or_default();
        let mut known = Vec::from_iter(
            report.findings.extract_if(.., |finding| old.contains(finding.fingerprint.as_str())),
        );
        tie_to_folder(&mut known, folder, &searched);
        tie_to_folder(&mut report.findings, folder, &searched);
        let mut unit = Unit {
            failures: report.failures,
            ..Unit::new(policies.policy(layers, |file| audit(file, &searched)))
        };
        // The approval of a finding that the base has too is still in use.
        unit.admit(known);
        left_out += std::mem::take(&mut unit.findings)
            .iter()
            .filter(|finding| !unit.accepts(finding))
            .count();
        unit.admit(report.findings);
        units.push(unit);
    }
    if let Some(base) = base.filter(|_| left_out > 0) {
        scope += &format!(
            ", and left out {} that {} has too",
            count(left_out, "finding"),
            visible(base)
        );
    }
    Ok(Decision { scope, subject: ".".to_owned(), ..policy::decide(units) })
}

/// An entry in a file may be for any module below it, so it is stale only if all were searched.
fn audit(file: &SettingsFile, searched: &[PathBuf]) -> Audit {
    let folder = real(file.path.parent().unwrap_or(&file.path));
    match searched.iter().any(|top| folder.starts_with(top)) {
        true => file.audit(Domain::Code),
        false => Audit::None,
    }
}

/// Those of each folder's findings. Where the revision's code cannot be read, it excuses nothing.
fn fingerprints_at(revision: &str, folders: &[&Path]) -> anyhow::Result<Vec<HashSet<String>>> {
    let first = folders.first().map_or(Path::new("."), |folder| folder);
    ensure!(
        repository_around(&fs::canonicalize(first)?).is_some(),
        "{}: it is not in a git repository. Run guard in a clone, or leave out --base.",
        visible(&shown(first))
    );
    let files = Revision::open(first, revision).map_err(|failure| anyhow!("{}", failure.cause))?;
    let reports = with_progress("Judging the base", None, |_| on_code::judge(&files, folders));
    let reports = reports.into_iter().map(|report| {
        let findings = report.unwrap_or_default().findings;
        findings.iter().map(|finding| finding.fingerprint.to_string()).collect()
    });
    Ok(reports.collect())
}

/// The folder counts from the root of its repository, or else from the path that was searched.
fn tie_to_folder(findings: &mut [Finding], folder: &Path, searched: &[PathBuf]) {
    let Some(Ok(folder)) = findings.first().map(|_| fs::canonicalize(or_here(folder))) else {
        return;
    };
    let repository = repository_around(&folder);
    let mut roots = repository.into_iter().chain(searched.iter().map(PathBuf::as_path));
    let relative = roots.find_map(|root| folder.strip_prefix(root).ok()).map(shown);
    for finding in findings {
        finding.fingerprint =
            finding.fingerprint.in_folder(relative.as_deref().unwrap_or_default());
    }
}
