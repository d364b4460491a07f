//! A block stays in the code, but no longer asks for objects that no other rule can see: those
//! inside a module that is not on disk, and those that only other values would have.

use std::collections::BTreeMap;

use super::removed_block;
use crate::analysis::revisions::trial::{Caller, Trial};
use crate::base::address::Address;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Severity};
use crate::judge::blocks::comparison::{Comparison, about};
use crate::judge::explained::Explained;

pub fn find(context: &Comparison<'_>, reported: &Explained) -> Vec<Finding> {
    let mut findings: BTreeMap<Address, Finding> = BTreeMap::new();
    for trial in context.trials {
        let mut by_block: BTreeMap<Address, Vec<&Address>> = BTreeMap::new();
        for dropped in &trial.dropped {
            let object = &dropped.address;
            let is_a_call =
                context.old.outline.code(object).is_some_and(|code| code.call.is_some());
            let counts = match trial.caller {
                Caller::AtHand => is_a_call,
                Caller::Sample { is_rewritten: false, .. } => {
                    context.loses_data(object, &dropped.leaves)
                }
                _ => false,
            };
            if counts && !reported.covers(object) && !context.excuses(object) {
                by_block.entry(object.without_keys()).or_default().push(object);
            }
        }
        for (block, objects) in by_block {
            findings.entry(block).or_insert_with_key(|block| finding(block, trial, &objects));
        }
    }
    findings.into_values().collect()
}

fn finding(block: &Address, trial: &Trial, objects: &[&Address]) -> Finding {
    let finding = match &trial.caller {
        Caller::Sample { assignments, .. } => Finding::error(
            Rule::STATEFUL_DESTROY,
            format!("For some values, {block} would be destroyed, with its data"),
        )
        .text("The old code declares these objects, and the new code does not. For example, with:")
        .code(assignments),
        _ => Finding::error(
            removed_block::RULE,
            format!("Switching off {block} would destroy its objects"),
        )
        .text("The module is not on disk, so guard cannot tell whether they hold data:"),
    };
    let advice = if trial.caller == Caller::AtHand {
        "Run `terraform init` here and in a copy of the old code, and pass that copy as --old."
    } else {
        "If you apply it with such values, undo the change. To judge your own values, pass --var-file."
    };
    let finding = finding
        .with_severity(Severity::Warning)
        .table(objects, |object| vec![object.to_string(), "destroyed".to_owned()])
        .text(advice);
    about(block, objects.iter().map(ToString::to_string), finding)
}
