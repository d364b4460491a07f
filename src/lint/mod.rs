//! Finds positional code in one module.

mod code;
mod ignores;
mod names;
mod rules;
#[cfg(test)]
mod tests;
pub mod trace;
mod working_files;

use std::collections::HashSet;

use crate::config::Module;
use crate::pattern::Patterns;
use crate::report::{Finding, Report, Rule, Severities};
use ignores::Ignores;
use rules::{Flagged, RULES};
use trace::Flow;
pub use working_files::WorkingFiles;

#[derive(Default)]
pub struct Options {
    pub severities: Severities,
    pub ignore: Patterns,
}

pub fn rules() -> Vec<Rule> {
    RULES.iter().map(|rule| rule.rule).collect()
}

/// The findings are in the order of their files and lines.
pub fn judge(module: &Module, options: &Options) -> Report {
    let (ignores, failures) = Ignores::of(module, &rules());
    let flow = Flow::of(module);
    let (mut findings, mut said) = (Vec::new(), HashSet::new());
    for rule in RULES.iter().filter(|rule| options.severities.is_on(rule.rule, rule.on_by_default))
    {
        for Flagged { definition, spans, finding } in (rule.find)(&flow) {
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
                address: definition.address.clone(),
                location: module
                    .file(definition.header)
                    .map(|file| file.location(definition.header)),
                excerpts: excerpts.collect(),
                ..finding
            };
            findings.extend(options.severities.apply(finding.identified_by_code()));
        }
    }
    findings.sort_by(|a, b| a.location.cmp(&b.location));
    Report { findings, failures, ..Report::default() }
}
