//! What a finding says when it is about a module's release, and so about all its callers.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::analysis::revisions::Prediction;
use crate::analysis::revisions::trial::{CallersObjects, Upgrade};
use crate::base::address::{Address, AddressSet};
use crate::finding::rule::Rule;
use crate::finding::{Finding, Loss, Part};
use crate::rules::{DISPLACEMENTS, guard_removed, lossy_update, safeguard_removed};

const NO_FIX: &str = "No moved block suits every caller, so undo the change, or put it behind a new variable that is off by default. Otherwise release it as a major version, and have each caller run `diff --moved moved.tf`.";

/// The old and the new blocks that it is about.
fn blocks(finding: &Finding) -> impl Iterator<Item = Address> {
    let moved = finding.matches().iter().map(|pair| &pair.from);
    finding.lost().chain(moved).chain(finding.address()).map(Address::without_keys)
}

/// What the findings so far say. An error stands for any finding, and a warning for one of its rule.
#[derive(Default)]
pub struct Told {
    /// Under no rule for the errors.
    blocks: HashMap<Option<Rule>, AddressSet>,
    places: HashSet<(Option<Rule>, (Rule, String))>,
}

impl Told {
    pub fn add(&mut self, finding: &Finding) {
        self.blocks.entry(warning_of(finding)).or_default().extend(blocks(finding));
        self.places.insert((warning_of(finding), place(finding)));
    }

    pub fn has(&self, finding: &Finding) -> bool {
        let as_grave = [None, warning_of(finding)];
        let is_covered = |block: Address| {
            as_grave.iter().filter_map(|rule| self.blocks.get(rule)).any(|told| told.covers(&block))
        };
        as_grave.iter().any(|&rule| self.places.contains(&(rule, place(finding))))
            || blocks(finding).next().is_some() && blocks(finding).all(is_covered)
    }
}

fn warning_of(finding: &Finding) -> Option<Rule> {
    (!finding.is_error()).then_some(finding.rule)
}

fn place(finding: &Finding) -> (Rule, String) {
    match finding.address() {
        Some(address) => (finding.rule, address.without_keys().to_string()),
        None => (finding.rule, finding.subject.to_string()),
    }
}

/// A doubt about made-up values is not worth telling.
pub fn is_a_loss(finding: &Finding) -> bool {
    finding.is_error() || [lossy_update::RULE, safeguard_removed::RULE].contains(&finding.rule)
}

/// Adds the values of the caller who has it.
pub fn of_caller(mut finding: Finding, upgrade: &Upgrade, prediction: &Prediction) -> Finding {
    let block = finding.address().and_then(|address| address.steps().first());
    let block = block.map_or(finding.subject.to_string(), |step| step.block.to_string());
    let values = prediction.assignments(upgrade, &block);
    let who =
        upgrade.source.as_ref().map_or("a caller".to_owned(), |at| format!("the caller in {at}"));
    // An approval must hold for every caller, so it names no key.
    let lost = BTreeSet::from_iter(finding.lost().map(Address::without_keys));
    finding.losses = lost.into_iter().map(|address| Loss { address, name: None }).collect();
    finding.message.sole_cause = None;
    finding.message.explanation.extend(match values.is_empty() {
        true => vec![format!("That happens to {who}.").into()],
        false => vec![format!("That happens to {who} who passes:").into(), Part::Code(values)],
    });
    // Such a remedy names this caller's keys or values.
    let is_personal = |part: &Part| matches!(part, Part::Fix(_) | Part::Advice(_));
    if DISPLACEMENTS.contains(&finding.rule) || finding.parts().any(is_personal) {
        finding.message.remedies = vec![vec![NO_FIX.into()]];
    }
    finding
}

/// Withdraws each fix that would fail some caller, and says where a new guard comes too late.
pub fn finish(findings: &mut [Finding], prediction: &Prediction) {
    let objects = LazyCell::new(|| CallersObjects::of(&prediction.trials));
    for finding in findings {
        if !finding.fixes().all(|fix| objects.suit(fix.ready_moves())) {
            finding.message.remedies = vec![vec![NO_FIX.into()]];
        }
        note_late_guard(finding, prediction);
    }
}

fn note_late_guard(finding: &mut Finding, prediction: &Prediction) {
    let is_a_break = finding.is_error() && finding.rule != guard_removed::RULE;
    let targets = finding.matches().iter().map(|pair| pair.to.without_keys());
    let broken = Vec::from_iter(blocks(finding).chain(targets).filter(|_| is_a_break));
    let mut added = prediction.guards.added.iter();
    if let Some(guard) =
        added.find(|guard| broken.iter().any(|block| guard.block.as_ref() == Some(block)))
    {
        finding.message.explanation.push(Part::Text(format!(
            "{} is new in this release, so it protects nobody from this: a guard knows only the objects that it has seen applied. Release the guard first, by itself.",
            guard.address
        )));
    }
}
