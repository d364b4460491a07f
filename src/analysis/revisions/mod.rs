//! What a change to the code does: with the values at hand, and in trials with a caller's.

mod callers;
pub mod comparison;
mod constants;
mod edition;
pub mod samples;
mod successor;
pub mod trial;

use crate::base::address::Address;
use crate::base::failure::Failure;
use crate::change::code::inventory::{Inventory, Side};
use crate::change::code::outline::Outline;
use crate::change::code::predict;
use crate::change::model::{Action, Plan};
use crate::change::wiring::Wiring;
pub use edition::{Edition, in_old_revision};
use trial::{Caller, Trial};

pub struct Prediction {
    outlines: [Outline; 2],
    inventories: [Inventory; 2],
    /// What the values at hand would plan.
    pub plan: Plan,
    /// The values at hand come first.
    pub trials: Vec<Trial>,
    pub is_reusable: bool,
}

impl Prediction {
    pub fn of([mut old, mut new]: [Edition<'_>; 2]) -> Result<Self, Failure> {
        close_unmatched_calls(&mut old.outline, &mut new.outline);
        let [before, after] = [&old, &new].map(|edition| {
            Inventory::evaluate(edition.configuration, &edition.outline, &edition.inputs)
        });
        let (after, before) = (after?, before.map_err(in_old_revision)?);
        let callers = callers::trials(&old, &new)?;
        let mut plan = predict::plan(old.side(&before), new.side(&after));
        for block in new.configuration.root.module.imported_blocks() {
            plan.blocks.entry(block.to_string()).and_modify(|block| block.is_imported = true);
        }
        plan.side_effects.removed_guard =
            predict::removed_guard(old.configuration, new.configuration);
        if plan.changes.iter().any(|change| change.forced.is_some() || change.may_use_a_default()) {
            plan.wiring = Wiring::of(new.configuration);
            plan.variables =
                new.changed_variables(&old).map(|name| (name.to_owned(), String::new())).collect();
        }
        let sides = (old.side(&before), new.side(&after));
        let is_at_stake = plan.changes.iter().any(|change| change.action == Action::Delete)
            || !callers.is_empty();
        let at_hand = is_at_stake.then(|| Trial::of(Caller::AtHand, &plan, sides.0, sides.1));
        set_aside_unknown_keys(&mut plan, sides.0, sides.1);
        Ok(Self {
            is_reusable: !new.configuration.is_root,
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
