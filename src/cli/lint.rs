//! `lint`: finds the modules under some paths, and judges them in parallel.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rayon::prelude::*;

use super::approvals::{self, Approvals};
use super::config::{self, Config};
use super::output::Output;
use crate::config::{self as code, Dialect, Module, NO_FILES};
use crate::lint::{self, Options, WorkingFiles};
use crate::pattern::Patterns;
use crate::report::words::{count, shown};
use crate::report::{Approved, Failure, Finding, Location, Report, Subject};

const NEVER_WALKED: [&str; 3] = [".terraform", ".git", ".terragrunt-cache"];
/// The parser recurses, and its depth limit was set for a main thread's stack.
const STACK_BYTES: usize = 16 << 20;

/// Find positional code in every module under some paths
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  terraform-provider-guard lint
  terraform-provider-guard lint modules/network --format github

Exit codes: 0 no errors, 1 errors found, 2 could not judge.")]
pub struct Arguments {
    /// Folders to search, or files to report on
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    approvals: approvals::Argument,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    config: config::Argument,
}

/// The files of a module to report on, or `None` for all.
type Wanted = Option<BTreeSet<String>>;

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let mut report = Report { subject: ".".to_owned(), ..Report::default() };
    let modules = find_modules(&arguments.paths, &mut report.failures);

    let mut settings: BTreeMap<Option<PathBuf>, (Options, Approved)> = BTreeMap::new();
    let files: Vec<_> =
        modules.keys().map(|folder| arguments.config.file_for(or_here(folder))).collect();
    for file in files.iter().collect::<BTreeSet<_>>() {
        let Config { severities, ignore, approve, .. } = Config::load(file.as_deref())?;
        let options = Options { severities, ignore: Patterns::new(&ignore)? };
        settings.insert(file.clone(), (options, approve));
    }

    let work: Vec<_> = modules.iter().zip(&files).collect();
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
    let results: Vec<_> = pool.install(|| {
        work.par_iter()
            .map(|((folder, wanted), file)| judge(folder, wanted, &settings[*file].0))
            .collect()
    });
    report.scope = count(results.iter().flatten().count(), "module");
    let mut approvals = Approvals::new(&arguments.approvals);
    let searched: Vec<PathBuf> = arguments.paths.iter().flat_map(fs::canonicalize).collect();
    for (result, ((folder, _), file)) in results.into_iter().zip(work) {
        match result {
            Ok(mut module) => {
                tie_to_folder(&mut module.findings, folder, &searched);
                approvals.accept(&mut module.findings, &settings[file].1);
                report.findings.extend(module.findings);
                report.failures.extend(module.failures);
            }
            Err(failure) => report.failures.push(failure),
        }
    }
    if report.failures.is_empty() {
        report.findings.extend(unused_approvals(&approvals, &settings, &searched));
    }
    arguments.output.finish(&report)
}

/// The folder counts from the root of its repository, or else from the path that was searched.
fn tie_to_folder(findings: &mut [Finding], folder: &Path, searched: &[PathBuf]) {
    let Some(Ok(folder)) = findings.first().map(|_| fs::canonicalize(or_here(folder))) else {
        return;
    };
    let repository = folder.ancestors().find(|above| above.join(".git").exists());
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
    settings: &BTreeMap<Option<PathBuf>, (Options, Approved)>,
    searched: &[PathBuf],
) -> Vec<Finding> {
    let first = settings.values().next();
    let mut unused =
        first.map(|(options, _)| approvals.unused_flags(&options.severities)).unwrap_or_default();
    for (file, (options, approved)) in settings {
        let Some(file) = file else { continue };
        let folder = file.parent().and_then(|folder| fs::canonicalize(or_here(folder)).ok());
        if folder.is_some_and(|folder| searched.iter().any(|path| folder.starts_with(path))) {
            let here = std::env::current_dir().unwrap_or_default();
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

/// A bare file name has an empty parent.
fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

fn is_terraform_file(path: &Path) -> bool {
    code::is_terraform_file(path) && !path.is_dir()
}

fn find_modules(paths: &[PathBuf], failures: &mut Vec<Failure>) -> BTreeMap<PathBuf, Wanted> {
    let folder_of =
        |file: &Path| file.strip_prefix(".").unwrap_or(file).parent().unwrap_or(file).to_owned();
    let mut modules = BTreeMap::new();
    for path in paths {
        let mut fail = |cause: String| failures.push(Failure::of(shown(path), cause));
        if !path.exists() {
            fail("there is no such file or folder".to_owned());
        } else if is_terraform_file(path) {
            let wanted = modules.entry(folder_of(path)).or_insert_with(|| Some(BTreeSet::new()));
            if let Some(files) = wanted {
                files.insert(shown(path));
            }
        } else {
            let mut found = false;
            for entry in walk(path) {
                match entry {
                    Ok(entry) if is_terraform_file(entry.path()) => {
                        found = true;
                        modules.insert(folder_of(entry.path()), None);
                    }
                    Ok(_) => {}
                    Err(error) => fail(error.to_string()),
                }
            }
            if !found {
                fail(NO_FILES.to_owned());
            }
        }
    }
    modules
}

/// Links to folders are not followed, so a loop cannot trap the walk.
fn walk(path: &Path) -> ignore::Walk {
    let in_a_repository =
        fs::canonicalize(path).is_ok_and(|it| it.ancestors().any(|it| it.join(".git").exists()));
    ignore::WalkBuilder::new(path)
        .hidden(false)
        .ignore(false)
        .parents(in_a_repository)
        .require_git(in_a_repository)
        .filter_entry(|entry| !NEVER_WALKED.iter().any(|name| entry.file_name() == *name))
        .build()
}

/// Terraform reads every file of a module, git-ignored or not, so this does too.
fn judge(folder: &Path, wanted: &Wanted, options: &Options) -> Result<Report, Failure> {
    let folder = or_here(folder);
    let (module, mut failures) = Module::load(&WorkingFiles, folder, Dialect::OpenTofu)?;
    let mut report = lint::judge(&module, options);
    failures.append(&mut report.failures);
    report.failures = failures;
    if let Some(files) = wanted {
        report
            .findings
            .retain(|it| it.location.as_ref().is_some_and(|it| files.contains(&it.file)));
    }
    Ok(report)
}
