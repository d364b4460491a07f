//! Judges a change from two revisions of the code, with no plan.

mod comparison;
mod rules;
pub mod state_left_behind;
#[cfg(test)]
mod tests;

use super::changes;
use super::options::{Approver, Options};
pub use crate::analysis::revisions::edition::{Edition, in_old_revision};
use crate::analysis::revisions::trial::{Caller, Trial};
use crate::base::address::Address;
use crate::base::failure::{Failure, Location};
use crate::base::words::{count, listed, visible};
use crate::change::code::inventory::{Inventory, Side};
use crate::change::code::outline::Outline;
use crate::change::code::predict;
use crate::change::model::{Action, Plan};
use crate::change::wiring::Wiring;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Judgement, Subject};
use crate::knowledge::forcing;
use comparison::Comparison;
pub use rules::RULES;
pub use state_left_behind::Backend;
use std::collections::BTreeSet;

pub struct Prediction {
    pub judgement: Judgement,
    /// What the values at hand would plan.
    pub plan: Plan,
}

impl Prediction {
    /// For a Terragrunt unit whose code is not at hand.
    pub fn out_of_reach(why: &str, options: &Options) -> Self {
        let finding = Finding::warning(Rule::UNVERIFIABLE, "Cannot verify a change to this unit")
            .about(Subject::Everything)
            .text(format!("guard cannot read its code: {why}."));
        let findings = Vec::from_iter(options.severities.apply(finding));
        Self {
            judgement: Judgement { findings, failures: Vec::new(), scope: "no code".to_owned() },
            plan: Plan::default(),
        }
    }
}

/// Asks both questions: what happens with the values at hand, and what with a caller's.
pub fn judge(
    [mut old, mut new]: [Edition<'_>; 2],
    options: &Options,
    approver: &dyn Approver,
) -> Result<Prediction, Failure> {
    close_unmatched_calls(&mut old.outline, &mut new.outline);
    let [before, after] = [&old, &new].map(|edition| {
        Inventory::evaluate(edition.configuration, &edition.outline, &edition.inputs)
    });
    let (after, before) = (after?, before.map_err(in_old_revision)?);
    let callers = crate::analysis::revisions::callers::trials(&old, &new)?;
    let mut plan = predict::plan(old.side(&before), new.side(&after));
    plan.side_effects.removed_guard = predict::removed_guard(old.configuration, new.configuration);
    if plan.changes.iter().any(|change| change.forced.is_some()) {
        plan.wiring = Wiring::of(new.configuration);
        plan.variables =
            new.changed_variables(&old).map(|name| (name.to_owned(), String::new())).collect();
    }
    let is_reusable = !new.configuration.is_root;
    let (old, new) = (old.side(&before), new.side(&after));
    let is_at_stake =
        plan.changes.iter().any(|change| change.action == Action::Delete) || !callers.is_empty();
    let at_hand = is_at_stake.then(|| Trial::of(Caller::AtHand, &plan, old, new));
    set_aside_unknown_keys(&mut plan, old, new);
    let mut planned = changes::Context::new(&plan, options, approver);
    let findings = changes::judge(&mut planned).findings;
    let trials: Vec<Trial> = at_hand.into_iter().chain(callers).collect();
    let excused = (0..plan.changes.len()).filter(|&number| planned.is_excused(number));
    let excused = excused.map(|number| plan.changes[number].stored_address()).collect();
    let context = Comparison { old, new, trials: &trials, is_reusable, options, approver, excused };
    let mut findings = rules::complete(findings, &context);
    for finding in findings.iter_mut().filter(|finding| finding.location.is_none()) {
        finding.location = locate(finding, old.outline, new.outline);
    }
    let judgement = Judgement { findings, failures: Vec::new(), scope: scope(&plan, new) };
    Ok(Prediction { judgement, plan })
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
    let address = finding.address()?;
    let present =
        new.code(address).map(|_| address).or(finding.matches().first().map(|pair| &pair.to));
    present.and_then(|address| new.location(address)).or_else(|| old.location(address)).cloned()
}

fn scope(plan: &Plan, new: Side<'_>) -> String {
    let calls = new
        .outline
        .blocks
        .iter()
        .filter(|(_, code)| code.call.as_ref().is_some_and(|call| !call.is_loaded));
    let opaque = listed(calls.map(|(address, _)| address.to_string()));
    let mut scope = format!("{} in the code", count(plan.changes.len(), "instance"));
    let resources = new.outline.blocks.iter().filter(|(_, code)| code.call.is_none());
    let types = resources.map(|(address, _)| address.resource_type());
    let unasked = types.filter(|ty| forcing::of(ty).is_none_or(|table| !table.is_asked));
    let unasked = unasked.map(|ty| {
        Some(forcing::provider_of(ty))
            .filter(|provider| forcing::version(provider).is_none())
            .unwrap_or(ty)
    });
    let unasked = listed(BTreeSet::from_iter(unasked).into_iter().map(visible));
    if !unasked.is_empty() {
        scope += &format!(". guard has no table of what forces a replacement for {unasked}");
    }
    if !new.inventory.open.is_empty() {
        scope += &format!(". The keys of {} are unknown", count(new.inventory.open.len(), "block"));
    }
    if !opaque.is_empty() {
        scope += &format!(". Not on disk, so not looked into: {opaque}");
    }
    scope
}
