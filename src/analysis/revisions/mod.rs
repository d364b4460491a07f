//! What a change to the code does: with the values at hand, and in trials with a caller's.

mod callers;
pub mod comparison;
mod constants;
mod edition;
pub mod examples;
pub mod guards;
pub mod samples;
mod successor;
pub mod trial;
pub mod validity;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use crate::base::address::Address;
use crate::base::failure::Failure;
use crate::change::code::inventory::{Inventory, Side};
use crate::change::code::outline::Outline;
use crate::change::code::predict;
use crate::change::model::{Action, Plan};
use crate::change::wiring::Wiring;
use crate::lang::load::{self, Module};
pub use edition::{Edition, in_old_revision};
use guards::Guards;
use trial::{Caller, Trial, Upgrade};

pub struct Prediction {
    outlines: [Outline; 2],
    inventories: [Inventory; 2],
    /// What the values at hand would plan.
    pub plan: Plan,
    /// The values at hand come first.
    pub trials: Vec<Trial>,
    pub is_reusable: bool,
    /// Only a reusable module has any, or any `guards`.
    pub upgrades: Vec<Upgrade>,
    pub guards: Guards,
    modules: [Arc<Module>; 2],
}

impl Prediction {
    pub fn of([mut old, mut new]: [Edition<'_>; 2]) -> Result<Self, Failure> {
        close_unmatched_calls(&mut old.outline, &mut new.outline);
        let [before, after] = [&old, &new].map(|edition| {
            Inventory::evaluate(edition.configuration, &edition.outline, &edition.inputs)
        });
        let (after, before) = (after?, before.map_err(in_old_revision)?);
        let (callers, upgrades) = callers::trials(&old, &new)?;
        let mut plan = predict::plan(old.side(&before), new.side(&after));
        add_code(&mut plan, &old, &new);
        plan.side_effects.removed_guard =
            predict::removed_guard(old.configuration, new.configuration);
        let sides = (old.side(&before), new.side(&after));
        let is_at_stake = plan.changes.iter().any(|change| change.action == Action::Delete)
            || !callers.is_empty();
        let at_hand = is_at_stake.then(|| Trial::of(Caller::AtHand, &plan, sides.0, sides.1));
        set_aside_unknown_keys(&mut plan, sides.0, sides.1);
        let is_reusable = !new.configuration.is_root;
        Ok(Self {
            is_reusable,
            upgrades,
            guards: if is_reusable { Guards::of(&old, &new) } else { Guards::default() },
            modules: [&old, &new].map(|side| side.configuration.root.module.clone()),
            outlines: [old.outline, new.outline],
            inventories: [before, after],
            plan,
            trials: at_hand.into_iter().chain(callers).collect(),
        })
    }

    /// The old one and the new one.
    pub fn sides(&self) -> [Side<'_>; 2] {
        [0, 1]
            .map(|side| Side { outline: &self.outlines[side], inventory: &self.inventories[side] })
    }

    /// Those of a caller's values that a block of the top module rests on, the nearest first.
    pub fn assignments(&self, upgrade: &Upgrade, block: &str) -> String {
        let (mut pending, mut seen) = (VecDeque::from([block.to_owned()]), BTreeSet::new());
        let mut used = BTreeMap::new();
        while let Some(address) = pending.pop_front().filter(|_| used.len() < samples::LINES) {
            let value =
                address.strip_prefix("var.").and_then(|name| upgrade.values.get_key_value(name));
            used.extend(value.map(|(name, json)| (name.as_str(), json.clone())));
            let blocks = self.modules.iter().filter_map(|module| module.definition(&address));
            let references = blocks.flat_map(|block| load::references(&block.body));
            pending.extend(
                references.map(|found| found.address).filter(|next| seen.insert(next.clone())),
            );
        }
        samples::assignments(&used)
    }

    /// The old addresses of the objects that some trial loses.
    pub fn endangered(&self) -> impl Iterator<Item = &Address> {
        self.trials.iter().flat_map(|trial| {
            let broken = trial.breaks.values().flatten().map(|object| &object.from);
            broken.chain(trial.dropped.iter().map(|object| &object.address))
        })
    }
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

/// What the rules need from the code beside the changes.
fn add_code(plan: &mut Plan, old: &Edition<'_>, new: &Edition<'_>) {
    for block in new.configuration.root.module.imported_blocks() {
        plan.blocks.entry(block.to_string()).and_modify(|block| block.is_imported = true);
    }
    if plan.changes.iter().any(|change| change.forced.is_some() || change.may_use_a_default()) {
        plan.wiring = new.wiring.get_or_init(|| Wiring::of(new.configuration).into()).clone();
        plan.variables =
            new.changed_variables(old).map(|name| (name.to_owned(), String::new())).collect();
    }
}
