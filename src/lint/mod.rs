//! Finds positional code in one module.

mod names;
mod rules;
pub mod source;
#[cfg(test)]
mod tests;
pub mod trace;

use std::collections::HashSet;

use crate::pattern::Patterns;
use crate::report::{Finding, Location, Report, Rule, Severities};
use rules::{Hit, RULES};
use source::{Module, SourceFile};
use trace::Trace;

#[derive(Default)]
pub struct Options {
    pub severities: Severities,
    pub ignore: Patterns,
}

pub fn rules() -> Vec<Rule> {
    RULES.iter().map(|it| it.rule).collect()
}

/// The findings are in the order of their files and lines.
pub fn judge(files: Vec<SourceFile>, options: &Options) -> Report {
    let (module, failures) = Module::parse(files, &rules());
    let trace = Trace::of(&module);
    let (mut findings, mut said) = (Vec::new(), HashSet::new());
    for rule in RULES.iter().filter(|it| options.severities.is_on(it.rule, it.on_by_default)) {
        for Hit { definition, spans, finding } in (rule.find)(&trace) {
            let ignored = options.ignore.cover(&definition.address)
                || spans
                    .iter()
                    .chain([&definition.header])
                    .any(|&it| module.is_ignored(rule.rule, it));
            if ignored || !said.insert((&definition.address, finding.title.clone())) {
                continue;
            }
            let file = &module.files[definition.header.file];
            findings.extend(
                options.severities.apply(
                    Finding {
                        address: definition.address.clone(),
                        location: Some(Location {
                            file: file.name.clone(),
                            line: file.line(definition.header.start),
                        }),
                        excerpts: spans
                            .iter()
                            .map(|&it| module.files[it.file].excerpt(it))
                            .collect(),
                        ..finding
                    }
                    .identified_by_code(),
                ),
            );
        }
    }
    findings.sort_by(|a, b| a.location.cmp(&b.location));
    Report { findings, failures, ..Report::default() }
}
