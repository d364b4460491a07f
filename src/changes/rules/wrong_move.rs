//! A `moved` block takes an object to an address that is meant for another.

use super::displacement::{self, Index};
use super::{Context, Flagged};
use crate::address::Move;
use crate::changes::causes::Cause;
use crate::changes::matching::group;
use crate::identity::explain::{self, Carried};

pub fn hit(context: &Context<'_>, index: &Index<'_>, cause: &Cause) -> Option<Flagged> {
    let site = displacement::site(cause)?;
    let blocks = group(cause.cases(), |it| context.change(it.slot).block);
    let members = blocks.keys().flat_map(|&it| index.within(context.plan.text(it))).copied();
    let carried: Vec<usize> = members.filter(|&it| context.change(it).previous.is_some()).collect();
    let usurps =
        |&it: &usize| context.matching.is_dropped(it) && context.matching.claims[it].is_some();
    let usurpers: Vec<usize> = carried.iter().copied().filter(usurps).collect();
    let dropped: Vec<_> = usurpers.iter().map(|&it| displacement::dropped(context, it)).collect();

    let as_written = |&number: &usize| Carried {
        written: Move {
            from: context.change(number).stored_address().clone(),
            to: context.change(number).address.clone(),
        },
        is_right: context.matching.matches[number].is_none()
            && !context.matching.is_dropped(number),
    };
    let finding = explain::with_corrections(
        displacement::with_dependents(
            explain::wrong_move(site, &displacement::lead(cause), &dropped),
            cause,
        ),
        site,
        displacement::certain(cause),
        carried.iter().map(as_written).collect(),
        |moves| index.merger.merge(&moves, |_| false),
    );
    displacement::finish(cause, finding)
}
