//! A block stays in the code, but no longer asks for objects that no other rule can see: those
//! inside a module that is not on disk, and those that only other values would have.

use std::collections::BTreeMap;

use super::{Context, about};
use crate::base::address::Address;
use crate::judge::blocks::trial::{Caller, Trial};
use crate::judge::finding::{Finding, Severity};
use crate::judge::rule::Rule;

/// `is_reported` tells whether another finding covers the object.
pub fn find(context: &Context<'_>, is_reported: impl Fn(&Address) -> bool) -> Vec<Finding> {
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
            if counts && !is_reported(object) && !context.options.excuses_address(object) {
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
            Rule::StatefulDestroy,
            format!("For some values, {block} would be destroyed, with its data"),
        )
        .text("The old code declares these objects, and the new code does not. For example, with:")
        .code(assignments),
        _ => Finding::error(
            Rule::RemovedBlock,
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
