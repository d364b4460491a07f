//! One file per rule.

mod deferred;
mod displacement;
mod doubts;
mod held_shift;
mod index_shift;
mod keeping;
mod mass_destroy;
mod not_a_refactor;
mod open_ingress;
mod stateful_destroy;
mod unmoved_rename;
mod unused_approval;
mod unverifiable;
mod value_shift;
mod wrong_move;

use rayon::prelude::*;

use super::matching::Matching;
use super::{Options, fingerprint};
use crate::base::address::Address;
use crate::base::words::{bare, shell_quoted};
use crate::change::model::{Change, Plan};
use crate::judge::finding::Finding;
use crate::judge::rule::Rule;
use crate::knowledge::stateful;
use crate::report::Venue;

pub const RULES: [Rule; 11] = [
    Rule::MovedBetweenStates,
    Rule::Unverifiable,
    Rule::IndexShift,
    Rule::ValueShift,
    Rule::UnmovedRename,
    Rule::WrongMove,
    Rule::StatefulDestroy,
    Rule::MassDestroy,
    Rule::OpenIngress,
    Rule::NotARefactor,
    Rule::UnusedApproval,
];

/// The lists have one entry for each change.
pub struct Context<'a> {
    pub plan: &'a Plan,
    pub options: &'a Options,
    pub matching: Matching<'a>,
    /// Approved or ignored.
    pub excused: Vec<bool>,
    /// An earlier error tells what happens to the object.
    pub explained: Vec<bool>,
}

/// A finding, and the changes that it is about.
pub struct Flagged {
    pub finding: Finding,
    pub changes: Vec<usize>,
    /// It tells what happens to those objects, so no later rule needs to.
    pub explains: bool,
}

impl Flagged {
    fn explaining(finding: Finding, changes: Vec<usize>) -> Self {
        Self { finding, changes, explains: true }
    }

    fn about(finding: Finding, changes: Vec<usize>) -> Self {
        Self { finding, changes, explains: false }
    }
}

pub fn findings(context: &mut Context<'_>) -> Vec<Finding> {
    let (plan, options) = (context.plan, context.options);
    // In this order, so that each cause is reported once, by the rule that knows most about it.
    let rules: &[fn(&Context<'_>) -> Vec<Flagged>] = &[
        displacement::find,
        held_shift::find,
        value_shift::find,
        doubts::find,
        unverifiable::find,
        mass_destroy::find,
        stateful_destroy::find,
        open_ingress::find,
        deferred::find,
        not_a_refactor::find,
        unused_approval::find,
    ];
    let mut findings = Vec::new();
    for rule in rules {
        let mut flagged = rule(context);
        flagged.par_iter_mut().for_each(|Flagged { finding, changes, .. }| {
            finding.fingerprint = fingerprint::of(plan, &context.matching, finding, changes);
        });
        for Flagged { finding, changes, explains } in flagged {
            let Some(mut finding) = options.severities.apply(finding) else { continue };
            for number in changes {
                context.explained[number] |= explains && finding.is_error();
            }
            finding.mapping.get_or_insert_default();
            findings.push(finding);
        }
    }
    findings
}

impl<'a> Context<'a> {
    pub fn new(plan: &'a Plan, options: &'a Options) -> Self {
        Self {
            plan,
            options,
            matching: Matching::of(plan),
            excused: plan.changes.iter().map(|change| options.excuses(change)).collect(),
            explained: vec![false; plan.changes.len()],
        }
    }

    fn change(&self, number: usize) -> &'a Change {
        &self.plan.changes[number]
    }

    fn holds_data(&self, number: usize) -> bool {
        let change = self.change(number);
        let stored = |attribute: &str| self.plan.stored(change, attribute);
        stateful::object_holds_data(&change.address, &self.options.protect, stored)
    }

    fn unexcused(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.excused.len()).filter(|&number| !self.excused[number])
    }

    /// The address and the name of an object.
    fn row(&self, number: usize) -> Vec<String> {
        let name = self.matching.name_or_id(number);
        vec![
            self.change(number).address.to_string(),
            name.map(|name| bare(&name)).unwrap_or_default(),
        ]
    }

    /// Ends a finding with the flags that approve these changes.
    fn with_approval(&self, finding: Finding, lead: &str, numbers: &[usize]) -> Finding {
        const MOST_FLAGS: usize = 8;
        if self.options.venue == Venue::Provider {
            return finding.text(format!("{lead} add the names to allow_destroy in provider \"guard\". That speaks to every guard at once."));
        }
        if numbers.len() > MOST_FLAGS {
            return finding.text(format!(
                "{lead} pass --allow ADDRESS for each, or --ignore with a pattern that covers them."
            ));
        }
        let mut flags: Vec<String> =
            numbers.iter().map(|&number| allow_flag(&self.change(number).address)).collect();
        flags.dedup();
        finding.text(format!("{lead} pass:")).command(flags.join(" \\\n"))
    }
}

fn allow_flag(address: &Address) -> String {
    format!("--allow {}", shell_quoted(&address.to_string()))
}
