//! Runs the rules of `lint`, on one revision of the code.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::shared::ignore_comments::Ignores;
use super::shared::routes::Routes;
use super::{
    fixed_name, keyed_splat, legacy_splat, positional_count, positional_key, positional_reference,
    positional_value, unchecked_switch, unstable_argument, unstable_key,
};
use crate::analysis::positions::{Flow, each_target};
use crate::base::address::is_local_source;
use crate::base::failure::Failure;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Subject};
use crate::lang::load::CallGraph;
use crate::lang::load::{Configuration, Definition, Files, Module};
use crate::lang::syntax::Span;

type Find = for<'a> fn(&Flow<'a>) -> Vec<Offence<'a>>;

const CHECKS: [(Rule, Find); 10] = [
    (positional_count::RULE, positional_count::find),
    (positional_key::RULE, positional_key::find),
    (positional_value::RULE, positional_value::find),
    (unstable_key::RULE, unstable_key::find),
    (unstable_argument::RULE, unstable_argument::find),
    (fixed_name::RULE, fixed_name::find),
    (keyed_splat::RULE, keyed_splat::find),
    (positional_reference::RULE, positional_reference::find),
    (unchecked_switch::RULE, unchecked_switch::find),
    (legacy_splat::RULE, legacy_splat::find),
];

pub fn rules() -> [Rule; 10] {
    CHECKS.map(|(rule, _)| rule)
}

/// A finding that has yet to be placed in its file.
pub struct Offence<'a> {
    pub definition: &'a Definition,
    /// The code to show.
    pub spans: Vec<Span>,
    pub finding: Finding,
}

/// Of one folder.
#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// What could not be judged.
    pub failures: Vec<Failure>,
}

/// Parsing and tracing recurse, and the limit on nesting was set for a main thread's stack.
const STACK_BYTES: usize = 16 << 20;

/// A report for each folder, with its findings in the order of their files and lines. The modules
/// that they call are read too, and get no findings unless they are among the folders.
pub fn judge(files: &dyn Files, folders: &[&Path]) -> Vec<Result<Report, Failure>> {
    judge_with(files, folders, Routes::of)
}

/// For a module in a plan, whose root is the working directory, and for the local modules that it
/// calls. Their findings have addresses that start with those calls.
pub fn judge_in_plan(files: &dyn Files, folder: &Path) -> Result<Report, Failure> {
    let routes = |_: &CallGraph| Routes::of(&CallGraph::load(files, &[Path::new(".")]).0);
    let modules = local_modules(&in_parallel(|| CallGraph::load(files, &[folder]).0), folder);
    let folders: Vec<&Path> = modules.iter().map(|(folder, _)| folder.as_path()).collect();
    let mut all = Report::default();
    for ((_, calls), report) in modules.iter().zip(judge_with(files, &folders, routes)) {
        let Report { findings, failures } = report?;
        all.failures.extend(failures);
        all.findings.extend(findings.into_iter().map(|finding| Finding {
            subject: Subject::Named(format!("{calls}{}", finding.subject)),
            ..finding
        }));
    }
    Ok(all)
}

/// Each folder once, spelled from `top`, with the first calls that lead to it, as in `module.a.`.
fn local_modules(graph: &CallGraph, top: &Path) -> Vec<(PathBuf, String)> {
    let mut modules = vec![(top.to_owned(), String::new())];
    let mut places = HashMap::new();
    for number in graph.layers().into_iter().rev().flatten() {
        let caller = &graph.members[number];
        let place = caller.target.or_else(|| places.get(&caller.real_folder).copied());
        let Some((folder, calls)) = place.map(|place: usize| modules[place].clone()) else {
            continue;
        };
        for call in &caller.calls {
            let definition = &caller.module.definitions[call.definition];
            let source = definition.get("source").and_then(|source| source.as_str());
            let Some(source) = source.filter(|source| is_local_source(source)) else { continue };
            places.entry(&graph.members[call.callee].real_folder).or_insert_with(|| {
                let folder = folder
                    .join(source)
                    .components()
                    .filter(|part| *part != Component::CurDir)
                    .collect();
                modules.push((folder, format!("{calls}{}.", definition.address)));
                modules.len() - 1
            });
        }
    }
    modules
}

/// `find_routes` runs only if some finding names `migrate`.
fn judge_with(
    files: &dyn Files,
    folders: &[&Path],
    find_routes: impl Fn(&CallGraph) -> Routes + Sync,
) -> Vec<Result<Report, Failure>> {
    let mut reports: Vec<_> = folders.iter().map(|_| Report::default()).collect();
    let unreadable = in_parallel(|| {
        let (graph, unreadable) = CallGraph::load(files, folders);
        let judged = each_target(&graph, |member, flow| {
            member.target.map(|target| (target, judge_module(flow)))
        });
        let routes = LazyCell::new(|| find_routes(&graph));
        for (number, judged) in judged {
            let Some((target, mut found)) = judged else { continue };
            let member = &graph.members[number];
            let advised = found.findings.into_iter().map(|finding| {
                if is_positional(&finding) {
                    routes.advise(finding, folders[target], &member.real_folder)
                } else {
                    finding
                }
            });
            found.findings = advised.collect();
            found.failures.extend(member.failures.iter().cloned());
            merge(&mut reports[target], found);
        }
        unreadable
    });
    let mut results: Vec<_> = reports.into_iter().map(Ok).collect();
    unreadable.into_iter().for_each(|(target, failure)| results[target] = Err(failure));
    results
}

/// The findings of `positional_count` and `positional_key`, each with its module, outside
/// downloaded modules.
pub fn positional_blocks(configuration: &Configuration) -> Vec<(Arc<Module>, Finding)> {
    findings(configuration).into_iter().filter(|(_, finding)| is_positional(finding)).collect()
}

/// The same for every rule.
pub fn findings(configuration: &Configuration) -> Vec<(Arc<Module>, Finding)> {
    let graph = CallGraph::of(configuration);
    let judged = in_parallel(|| each_target(&graph, |_, flow| judge_module(flow)));
    let blocks = judged.into_iter().flat_map(|(number, report)| {
        let module = &graph.members[number].module;
        report.findings.into_iter().map(|finding| (module.clone(), finding))
    });
    blocks.collect()
}

pub fn is_positional(finding: &Finding) -> bool {
    [positional_count::RULE, positional_key::RULE].contains(&finding.rule)
}

fn in_parallel<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}

/// What both CLIs' readings of a folder have in common is said once.
pub(super) fn merge(all: &mut Report, mut more: Report) {
    let key = |finding: &Finding| {
        (
            finding.location.as_ref().map(|at| (at.file.clone(), at.line)),
            finding.fingerprint.to_string(),
        )
    };
    let said: HashSet<_> = all.findings.iter().map(key).collect();
    all.findings.extend(more.findings.into_iter().filter(|finding| !said.contains(&key(finding))));
    all.findings.sort_by(|a, b| a.location.cmp(&b.location));
    all.failures.append(&mut more.failures);
    all.failures.sort();
    all.failures.dedup();
}

pub(super) fn judge_module(flow: &Flow<'_>) -> Report {
    let module = flow.module;
    let (ignores, failures) = Ignores::of(module, &rules());
    let (mut findings, mut said) = (Vec::new(), HashSet::new());
    for (rule, find) in CHECKS {
        for Offence { definition, spans, mut finding } in find(flow) {
            let ignored =
                spans.iter().chain([&definition.header]).any(|&span| ignores.cover(rule, span));
            if ignored || !said.insert((&definition.address, finding.message.title.clone())) {
                continue;
            }
            let excerpts = spans.iter().filter_map(|&span| Some(module.file(span)?.excerpt(span)));
            finding.message.excerpts = excerpts.collect();
            let finding = Finding {
                subject: Subject::Named(definition.address.clone()),
                location: module
                    .file(definition.header)
                    .map(|file| file.location(definition.header)),
                ..finding
            };
            findings.push(finding.identified_by_code());
        }
    }
    Report { findings, failures }
}
