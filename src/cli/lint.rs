//! `lint`: finds the modules under some paths, and judges them in parallel.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow, ensure};

use super::approvals::{self, Approvals};
use super::output::Output;
use crate::base::failure::Location;
use crate::base::paths::or_here;
use crate::base::pattern::Patterns;
use crate::base::words::{count, shown, visible};
use crate::host::exclude::Exclusions;
use crate::host::module_search::find_modules;
use crate::host::paths::repository_around;
use crate::host::revision::Revision;
use crate::host::working_files::WorkingFiles;
use crate::judge::finding::Finding;
use crate::judge::fingerprint::{Approved, Subject};
use crate::judge::lint::{self, Options};
use crate::policy::settings::{self, Config};
use crate::report::Report;

/// Find positional code in every module under some paths
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  terraform-provider-guard lint
  terraform-provider-guard lint modules/network --format github
  terraform-provider-guard lint --base origin/main

Exit codes: 0 no errors, 1 errors found, 2 could not judge.")]
pub struct Arguments {
    /// Folders to search, or files to report on
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Report only the findings that this git revision lacks
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    #[command(flatten)]
    approvals: approvals::Argument,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    config: settings::Argument,
}

struct Settings {
    options: Options,
    approved: Approved,
    excluded: Exclusions,
}

impl Settings {
    fn load(file: Option<&Path>) -> anyhow::Result<Self> {
        let Config { severities, ignore, approve, exclude, .. } = Config::load(file)?;
        let own_folder = file.filter(|file| file.ends_with(settings::FILE)).and_then(Path::parent);
        let excluded = Exclusions::new(own_folder.unwrap_or(Path::new(".")), &exclude)
            .with_context(|| visible(&file.map(shown).unwrap_or_default()))?;
        let options = Options { severities, ignore: Patterns::new(&ignore)? };
        Ok(Self { options, approved: approve, excluded })
    }
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let mut report = Report { subject: ".".to_owned(), ..Report::default() };
    let modules = find_modules(&arguments.paths, &mut report.failures);
    let files: Vec<_> =
        modules.keys().map(|folder| arguments.config.file_for(or_here(folder))).collect();
    let mut settings = BTreeMap::new();
    for file in files.iter().collect::<BTreeSet<_>>() {
        settings.insert(file.clone(), Settings::load(file.as_deref())?);
    }
    let work: Vec<_> = (modules.iter().zip(&files))
        .map(|((folder, wanted), file)| (or_here(folder), wanted, &settings[file]))
        .filter(|(_, wanted, settings)| {
            !wanted.files.iter().all(|file| settings.excluded.cover(file))
        })
        .collect();
    let folders: Vec<_> =
        work.iter().map(|(folder, _, settings)| (*folder, &settings.options)).collect();
    let old = arguments
        .base
        .as_deref()
        .map(|revision| fingerprints_at(revision, &folders))
        .transpose()?;
    let mut old = old.into_iter().flatten();
    let results = lint::judge(&WorkingFiles, &folders);

    report.scope = count(results.iter().flatten().count(), "module");
    let (mut approvals, mut left_out) = (Approvals::new(&arguments.approvals), 0);
    let searched: Vec<PathBuf> = arguments.paths.iter().flat_map(fs::canonicalize).collect();
    for (result, (folder, wanted, settings)) in results.into_iter().zip(work) {
        let Report { mut findings, mut failures, .. } = result
            .unwrap_or_else(|failure| Report { failures: vec![failure], ..Report::default() });
        failures.retain(|failure| !settings.excluded.cover(&failure.file));
        findings.retain(|finding| {
            let file = finding.location.as_ref().map(|location| &location.file);
            file.is_some_and(|file| wanted.has(file) && !settings.excluded.cover(file))
        });
        let old = old.next().unwrap_or_default();
        let (mut known, mut new): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(|finding| old.contains(finding.fingerprint.as_str()));
        // The approval of a finding that the base has too is still in use.
        for findings in [&mut known, &mut new] {
            tie_to_folder(findings, folder, &searched);
            approvals.accept(findings, &settings.approved);
        }
        left_out += known.len();
        report.findings.extend(new);
        report.failures.extend(failures);
    }
    if let Some(base) = arguments.base.as_deref().filter(|_| left_out > 0) {
        report.scope += &format!(
            ", and left out {} that {} has too",
            count(left_out, "finding"),
            visible(base)
        );
    }
    if report.failures.is_empty() {
        report.findings.extend(unused_approvals(&approvals, &settings, &searched));
    }
    arguments.output.finish(&report)
}

/// Those of each folder's findings. Where the revision's code cannot be read, it excuses nothing.
fn fingerprints_at(
    revision: &str,
    folders: &[(&Path, &Options)],
) -> anyhow::Result<Vec<HashSet<String>>> {
    let first = folders.first().map_or(Path::new("."), |(folder, _)| folder);
    ensure!(
        repository_around(&fs::canonicalize(first)?).is_some(),
        "{}: it is not in a git repository. Run guard in a clone, or leave out --base.",
        visible(&shown(first))
    );
    let files = Revision::open(first, revision).map_err(|failure| anyhow!("{}", failure.cause))?;
    let reports = lint::judge(&files, folders).into_iter().map(|report| {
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

/// An entry in a file may be for any module below it, so it is stale only if all were searched.
fn unused_approvals(
    approvals: &Approvals,
    settings: &BTreeMap<Option<PathBuf>, Settings>,
    searched: &[PathBuf],
) -> Vec<Finding> {
    let first = settings.values().next();
    let mut unused = first
        .map(|Settings { options, .. }| approvals.unused_flags(&options.severities))
        .unwrap_or_default();
    for (file, Settings { options, approved, .. }) in settings {
        let Some(file) = file else { continue };
        let folder = file.parent().and_then(|folder| fs::canonicalize(or_here(folder)).ok());
        if folder.is_some_and(|folder| searched.iter().any(|path| folder.starts_with(path))) {
            let here = fs::canonicalize(".").unwrap_or_default();
            let file = shown(file.strip_prefix(here).unwrap_or(file));
            let location = Some(Location { file, line: 1 });
            let stale = approvals.unused_settings(approved, Subject::Code, &options.severities);
            unused.extend(
                stale.into_iter().map(|finding| Finding { location: location.clone(), ..finding }),
            );
        }
    }
    unused
}
