//! Judges a change from two revisions of the code, with no plan.

mod callers;
mod constants;
mod rules;
pub mod samples;
mod successor;
mod trial;

use super::changes::{self, Options};
use super::finding::Finding;
use crate::base::address::Address;
use crate::base::failure::{Failure, Location};
use crate::base::words::{count, listed};
use crate::change::code::inventory::{Inventory, Side};
use crate::change::code::outline::Outline;
use crate::change::code::predict;
use crate::change::model::{Action, Plan};
use crate::lang::eval::Inputs;
use crate::lang::load::Configuration;
use crate::report::Report;
pub use rules::RULES;
use trial::{Caller, Trial};

/// One side's code, and the values at hand for it.
pub struct Edition<'a> {
    configuration: &'a Configuration,
    inputs: Inputs,
    outline: Outline,
}

pub struct Judgement {
    pub report: Report,
    /// What the values at hand would plan.
    pub plan: Plan,
}

impl<'a> Edition<'a> {
    pub fn new(configuration: &'a Configuration, inputs: Inputs) -> Result<Self, Failure> {
        Ok(Self { configuration, inputs, outline: Outline::of(configuration)? })
    }

    fn side<'s>(&'s self, inventory: &'s Inventory) -> Side<'s> {
        Side { outline: &self.outline, inventory }
    }
}

/// A file of a git revision has the same name as the working file, which may be sound.
pub fn in_old_revision(failure: Failure) -> Failure {
    Failure { cause: format!("in the old revision, {}", failure.cause), ..failure }
}

/// Asks both questions: what happens with the values at hand, and what with a caller's.
pub fn judge(
    mut old: Edition<'_>,
    mut new: Edition<'_>,
    options: &Options,
) -> Result<Judgement, Failure> {
    close_unmatched_calls(&mut old.outline, &mut new.outline);
    let [before, after] = [&old, &new].map(|revision| {
        Inventory::evaluate(revision.configuration, &revision.outline, &revision.inputs)
    });
    let (after, before) = (after?, before.map_err(in_old_revision)?);
    let callers = callers::trials(&old, &new)?;
    Ok(judge_sides(
        old.side(&before),
        new.side(&after),
        callers,
        !new.configuration.is_root,
        options,
    ))
}

/// Asks only the first question.
pub fn judge_at_hand(old: Side<'_>, new: Side<'_>, options: &Options) -> Judgement {
    judge_sides(old, new, Vec::new(), false, options)
}

fn judge_sides(
    old: Side<'_>,
    new: Side<'_>,
    callers: Vec<Trial>,
    is_reusable: bool,
    options: &Options,
) -> Judgement {
    let mut plan = predict::plan(old, new);
    let is_at_stake =
        plan.changes.iter().any(|change| change.action == Action::Delete) || !callers.is_empty();
    let at_hand = is_at_stake.then(|| Trial::of(Caller::AtHand, &plan, old, new));
    set_aside_unknown_keys(&mut plan, old, new);

    let mut report = changes::judge(&plan, options);
    let trials: Vec<Trial> = at_hand.into_iter().chain(callers).collect();
    report.findings = rules::complete(
        report.findings,
        &rules::Context { old, new, trials: &trials, is_reusable, options },
    );
    for finding in report.findings.iter_mut().filter(|finding| finding.location.is_none()) {
        finding.location = locate(finding, old.outline, new.outline);
    }
    report.scope = scope(&plan, new);
    Judgement { report, plan }
}

/// A module that only one side has on disk is compared by its call alone.
fn close_unmatched_calls(old: &mut Outline, new: &mut Outline) {
    let is_loaded = |outline: &Outline, call: &Address| {
        Some(outline.blocks.get(call)?.call.as_ref()?.is_loaded)
    };
    let unmatched = old.blocks.keys().filter(|call| {
        is_loaded(old, call).zip(is_loaded(new, call)).is_some_and(|(old, new)| old != new)
    });
    for call in unmatched.cloned().collect::<Vec<_>>() {
        old.close(&call);
        new.close(&call);
    }
}

/// The rules on plans name instances, so they get none whose key is a guess. The rules on blocks do.
fn set_aside_unknown_keys(plan: &mut Plan, old: Side<'_>, new: Side<'_>) {
    for change in plan
        .changes
        .iter_mut()
        .filter(|change| matches!(change.action, Action::Create | Action::Delete))
    {
        let was_uncertain =
            change.action == Action::Delete && old.inventory.is_uncertain(change.stored_address());
        if was_uncertain || new.inventory.is_uncertain(&change.address) {
            change.action = Action::Untargeted;
        }
    }
}

/// The block that the objects go to, as that is where the edit is.
fn locate(finding: &Finding, old: &Outline, new: &Outline) -> Option<Location> {
    let address: Address = finding.address.parse().ok()?;
    let target =
        finding.mapping.iter().flat_map(|mapping| &mapping.matches).map(|pair| &pair.to).next();
    let present = new.code(&address).map(|_| &address).or(target);
    present.and_then(|address| new.location(address)).or_else(|| old.location(&address)).cloned()
}

fn scope(plan: &Plan, new: Side<'_>) -> String {
    let calls = new
        .outline
        .blocks
        .iter()
        .filter(|(_, code)| code.call.as_ref().is_some_and(|call| !call.is_loaded));
    let opaque = listed(calls.map(|(address, _)| address.to_string()));
    let mut scope = format!(
        "{} in the code, which cannot show whether an edited argument forces a replacement",
        count(plan.changes.len(), "instance")
    );
    if !new.inventory.open.is_empty() {
        scope += &format!(". The keys of {} are unknown", count(new.inventory.open.len(), "block"));
    }
    if !opaque.is_empty() {
        scope += &format!(". Not on disk, so not looked into: {opaque}");
    }
    scope
}
