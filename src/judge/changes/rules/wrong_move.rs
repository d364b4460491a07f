//! A `moved` block takes an object to an address that is meant for another.

use super::displacement::{self, Index};
use crate::analysis::matching::group;
use crate::base::address::Move;
use crate::finding::fix::Fix;
use crate::judge::changes::context::{Context, Flagged};
use crate::judge::changes::upheaval::{Displacement, Upheaval};
use crate::judge::explain::{self, Carried};

pub fn hit(context: &Context<'_>, index: &Index<'_>, upheaval: &Upheaval) -> Option<Flagged> {
    let site = displacement::site(upheaval)?;
    let blocks = group(upheaval.cases(), |case| context.change(case.slot).block);
    let members = blocks.keys().flat_map(|&block| index.within(context.plan.text(block))).copied();
    let carried: Vec<usize> =
        members.filter(|&number| context.change(number).previous.is_some()).collect();
    let usurps = |&number: &usize| {
        context.matching.is_dropped(number) && context.matching.claims[number].is_some()
    };
    let usurpers: Vec<usize> = carried.iter().copied().filter(usurps).collect();
    let dropped: Vec<_> =
        usurpers.iter().map(|&number| displacement::dropped(context, number)).collect();

    let as_written = |&number: &usize| Carried {
        written: Move {
            from: context.change(number).stored_address().clone(),
            to: context.change(number).address.clone(),
        },
        is_right: context.matching.matches[number].is_none()
            && !context.matching.is_dropped(number),
    };
    let finding = displacement::with_dependents(
        explain::wrong_move(site, &displacement::lead(upheaval), &dropped),
        upheaval,
    );
    if let Some(moves) = onward_moves(context, upheaval) {
        let lead = "Leave the moved blocks that are there. Add these to the root module, to take each object the rest of the way:";
        return displacement::finish(upheaval, finding.fix(lead, Fix::AddMoves(moves)));
    }
    let finding = explain::with_corrections(
        finding,
        site,
        displacement::certain(upheaval),
        carried.iter().map(as_written).collect(),
        |moves| index.merger.merge(&moves, |_| false),
    );
    displacement::finish(upheaval, finding)
}

/// A module can rename its block, but only its caller knows the new keys. The module's `moved`
/// block is then not the reader's to delete, and Terraform follows further ones from where it ends.
fn onward_moves(context: &Context<'_>, upheaval: &Upheaval) -> Option<Vec<Move>> {
    let onward = |case: &Displacement| {
        let (object, slot) = (context.change(case.object), context.change(case.slot));
        let (stored, landed) = (object.previous.as_ref()?, &object.address);
        let is_the_modules_own = !stored.module().is_empty()
            && landed.module().starts_with(stored.module())
            && (stored.key() == landed.key() || context.plan.downloaded_call(stored).is_some());
        let is_open = !object.is_declared() && !slot.is_stored() && !case.displaced.ambiguous;
        (is_the_modules_own && is_open && !case.displaced.wanted.changes_type())
            .then(|| Move { from: landed.clone(), to: slot.address.clone() })
    };
    upheaval.cases().map(onward).collect()
}
