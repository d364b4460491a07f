//! Finds positional code in modules.

mod advice;
mod ignores;
mod offence;
mod rules;
#[cfg(test)]
mod tests;

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::options::Options;
use crate::analysis::positions::Flow;
use crate::base::failure::Failure;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Judgement, Subject};
use crate::lang::load::CallGraph;
use crate::lang::load::{Configuration, Files, Module};
use advice::Routes;
use ignores::Ignores;
use offence::Offence;
use rules::RULES;

/// Parsing and tracing recurse, and the limit on nesting was set for a main thread's stack.
const STACK_BYTES: usize = 16 << 20;

pub fn rules() -> Vec<Rule> {
    RULES.iter().map(|rule| rule.rule).collect()
}

/// A report for each folder, with its findings in the order of their files and lines. The modules
/// that they call are read too, and get no findings unless they are among the folders.
pub fn judge(files: &dyn Files, folders: &[(&Path, &Options)]) -> Vec<Result<Judgement, Failure>> {
    judge_with(files, folders, Routes::of)
}

/// For a module in a plan, whose root is the working directory.
pub fn judge_in_plan(
    files: &dyn Files,
    folder: &Path,
    options: &Options,
) -> Result<Judgement, Failure> {
    let routes = |_: &CallGraph| Routes::of(&CallGraph::load(files, &[Path::new(".")]).0);
    judge_with(files, &[(folder, options)], routes).pop().unwrap_or(Ok(Judgement::default()))
}

/// `find_routes` runs only if some finding names `migrate`.
fn judge_with(
    files: &dyn Files,
    folders: &[(&Path, &Options)],
    find_routes: impl Fn(&CallGraph) -> Routes + Sync,
) -> Vec<Result<Judgement, Failure>> {
    let paths: Vec<&Path> = folders.iter().map(|(folder, _)| *folder).collect();
    let mut reports: Vec<_> = folders.iter().map(|_| Judgement::default()).collect();
    let unreadable = in_parallel(|| {
        let (graph, unreadable) = CallGraph::load(files, &paths);
        let judged = crate::analysis::positions::each_target(&graph, |member, flow| {
            member.target.map(|target| (target, judge_module(flow, folders[target].1)))
        });
        let routes = LazyCell::new(|| find_routes(&graph));
        for (number, judged) in judged {
            let Some((target, mut found)) = judged else { continue };
            let member = &graph.members[number];
            let advised = found.findings.into_iter().map(|finding| {
                if is_positional(&finding) {
                    routes.advise(finding, paths[target], &member.real_folder)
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

/// The module and address of each block that `positional_count` or `positional_key` reports,
/// outside downloaded modules.
pub fn positional_blocks(
    configuration: &Configuration,
    options: &Options,
) -> Vec<(Arc<Module>, String)> {
    let graph = CallGraph::of(configuration);
    let judged = in_parallel(|| {
        crate::analysis::positions::each_target(&graph, |_, flow| judge_module(flow, options))
    });
    let blocks = judged.into_iter().flat_map(|(number, report)| {
        let module = &graph.members[number].module;
        (report.findings.into_iter())
            .filter(is_positional)
            .map(|finding| (module.clone(), finding.subject.to_string()))
    });
    blocks.collect()
}

fn is_positional(finding: &Finding) -> bool {
    rules::POSITIONAL.contains(&finding.rule)
}

fn in_parallel<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}

/// What both CLIs' readings of a folder have in common is said once.
fn merge(all: &mut Judgement, mut more: Judgement) {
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

fn judge_module(flow: &Flow<'_>, options: &Options) -> Judgement {
    let module = flow.module;
    let (ignores, failures) = Ignores::of(module, &rules());
    let (mut findings, mut said) = (Vec::new(), HashSet::new());
    for rule in RULES.iter().filter(|rule| options.severities.is_on(rule.rule, rule.on_by_default))
    {
        for Offence { definition, spans, finding } in (rule.find)(flow) {
            let ignored = options.ignore.cover(&definition.address)
                || spans
                    .iter()
                    .chain([&definition.header])
                    .any(|&span| ignores.cover(rule.rule, span));
            if ignored || !said.insert((&definition.address, finding.title.clone())) {
                continue;
            }
            let excerpts = spans.iter().filter_map(|&span| Some(module.file(span)?.excerpt(span)));
            let finding = Finding {
                subject: Subject::Named(definition.address.clone()),
                location: module
                    .file(definition.header)
                    .map(|file| file.location(definition.header)),
                excerpts: excerpts.collect(),
                ..finding
            };
            findings.extend(options.severities.apply(finding.identified_by_code()));
        }
    }
    Judgement { findings, failures, ..Judgement::default() }
}
