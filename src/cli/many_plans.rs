//! `check` on several plans: each by itself, and then all together.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;

use super::check;
use super::verdict::{self, Settings};
use crate::base::failure::Failure;
use crate::base::words::{count, shown};
use crate::change::model::Plan;
use crate::host::plan_search;
use crate::judge::changes::between_states::{self, Crossing, Leftovers};
use crate::judge::changes::{self};
use crate::judge::finding::Finding;
use crate::judge::rule::Rule;
use crate::report::{Judged, Report};
use crate::run::{locate, plan_input};

/// Each may run a CLI, whose providers take gigabytes.
const MOST_WORKERS: usize = 4;

struct Unit {
    name: String,
    report: Report,
    leftovers: Leftovers,
    /// Nothing if they or the plan cannot be read.
    settings: Option<Settings>,
}

pub fn judge(arguments: &check::Arguments) -> Report {
    let mut whole = Report::default();
    let paths = plan_search::find(&arguments.plans, &mut whole.failures);
    let mut units = in_parallel(&paths, |path| Unit::judge(path, arguments));

    let leftovers: Vec<(&str, Leftovers)> = units
        .iter_mut()
        .map(|Unit { name, leftovers, .. }| (name.as_str(), std::mem::take(leftovers)))
        .collect();
    for crossing in between_states::find(&leftovers) {
        units[crossing.plan].add(crossing);
    }
    let unused = unused_everywhere(&mut units);
    let mut approvals = arguments.verdict.approvals();
    for (Unit { name, report, settings, .. }, path) in units.iter_mut().zip(&paths) {
        if let Some(settings) = settings {
            approvals.accept(&mut report.findings, &settings.approved);
        }
        let likely = [locate::folder_of(path), Path::new(".")];
        arguments.source.locate(&mut report.findings, likely, arguments.cli.as_deref());
        whole.plans.push(Judged {
            name: name.clone(),
            scope: std::mem::take(&mut report.scope),
            is_complete: report.failures.is_empty(),
        });
        whole.failures.append(&mut report.failures);
        whole.findings.extend(
            report
                .findings
                .drain(..)
                .map(|finding| Finding { plan: Some(name.clone()), ..finding }),
        );
    }
    if whole.failures.is_empty() {
        let settings: Vec<&Settings> = units.iter().flat_map(|unit| &unit.settings).collect();
        whole.findings.extend(
            unused.into_iter().chain(verdict::unused_approvals(&approvals, &settings, true)),
        );
    }
    Report {
        scope: count(units.len(), "plan"),
        subject: arguments.plans.first().map(|path| shown(path)).unwrap_or_default(),
        ..whole
    }
}

impl Unit {
    fn judge(path: &Path, arguments: &check::Arguments) -> Self {
        let name = check::name(path);
        let folder = locate::folder_of(path);
        let read = || -> Result<(Settings, Plan), Failure> {
            let settings = arguments
                .verdict
                .settings(folder)
                .map_err(|error| Failure::of(&name, format!("{error:#}")))?;
            let plan = plan_input::load(path, arguments.cli.as_deref())
                .map_err(|cause| plan_input::failure(&name, &cause))?;
            Ok((settings, plan))
        };
        match read() {
            Ok((settings, plan)) => {
                let (mut report, leftovers) = changes::judge_one_of_many(&plan, &settings.options);
                report.failures.extend(check::errored(&plan, &name));
                Self { name, report, leftovers, settings: Some(settings) }
            }
            Err(failure) => Self {
                name,
                report: Report::unjudged(failure),
                leftovers: Leftovers::default(),
                settings: None,
            },
        }
    }

    /// It takes the place of the findings that only know of the loss.
    fn add(&mut self, Crossing { finding, explained, .. }: Crossing) {
        let Some(finding) =
            self.settings.as_ref().and_then(|settings| settings.options.severities.apply(finding))
        else {
            return;
        };
        let is_replaced = |other: &Finding| {
            matches!(other.rule, Rule::StatefulDestroy | Rule::MassDestroy)
                && other.address.parse().is_ok_and(|address| explained.contains(&address))
        };
        self.report.findings.retain(|other| !(finding.is_error() && is_replaced(other)));
        self.report.findings.insert(0, finding);
    }
}

/// An `--allow` is unused only if no plan uses it.
fn unused_everywhere(units: &mut [Unit]) -> Vec<Finding> {
    let unused = units.iter_mut().flat_map(|unit| {
        unit.report.findings.extract_if(.., |finding| finding.rule == Rule::UnusedApproval)
    });
    let unused: Vec<Finding> = unused.collect();
    let mut times: HashMap<String, usize> = HashMap::default();
    let is_last = |finding: &Finding| {
        *times.entry(finding.address.clone()).and_modify(|times| *times += 1).or_insert(1)
            == units.len()
    };
    unused.into_iter().filter(is_last).collect()
}

/// Not on rayon's threads: reading a plan waits for work that it gives to those.
fn in_parallel(paths: &[PathBuf], judge: impl Fn(&Path) -> Unit + Sync) -> Vec<Unit> {
    let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let judged = numbers.map_while(|number| Some((number, judge(paths.get(number)?))));
        judged
            .inspect(|_| show_progress(done.fetch_add(1, Ordering::Relaxed) + 1, paths.len()))
            .collect::<Vec<_>>()
    };
    show_progress(0, paths.len());
    let workers = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_WORKERS);
    let mut units: Vec<(usize, Unit)> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..workers).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .flat_map(|worker| {
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    });
    units.sort_by_key(|(number, _)| *number);
    show_progress(paths.len(), paths.len());
    units.into_iter().map(|(_, unit)| unit).collect()
}

/// One line on a terminal, which the last call wipes.
fn show_progress(done: usize, total: usize) {
    let mut stderr = io::stderr().lock();
    if stderr.is_terminal() {
        let line =
            if done < total { format!("Reading plans: {done} of {total}") } else { String::new() };
        write!(stderr, "\r{line:40}\r").ok();
    }
}
