//! A `moved` block takes an object to an address that is meant for another.

use super::displacement::{self, Index};
use super::{Context, Hit};
use crate::address::Move;
use crate::identity::explain;
use crate::plan::causes::Cause;
use crate::plan::matching::group;
use crate::report::Fix;

pub fn hit(context: &Context<'_>, index: &Index<'_>, cause: &Cause) -> Option<Hit> {
    let site = displacement::site(cause)?;
    let blocks = group(cause.cases(), |it| context.change(it.slot).block);
    let members = blocks.keys().flat_map(|&it| index.within(context.plan.text(it))).copied();
    let carried: Vec<usize> = members.filter(|&it| context.change(it).previous.is_some()).collect();
    let usurps =
        |&it: &usize| context.matching.is_dropped(it) && context.matching.claims[it].is_some();
    let usurpers: Vec<usize> = carried.iter().copied().filter(usurps).collect();
    let dropped: Vec<_> = usurpers.iter().map(|&it| displacement::dropped(context, it)).collect();

    let mut moves = displacement::certain(cause);
    let as_written = |&it: &usize| Move {
        from: context.change(it).stored_address().clone(),
        to: context.change(it).address.clone(),
    };
    let is_whole = explain::may_be_one_block(carried.iter().map(as_written));
    if is_whole {
        let is_right = |&&it: &&usize| {
            context.matching.matches[it].is_none() && !context.matching.is_dropped(it)
        };
        moves.extend(carried.iter().filter(is_right).map(as_written));
    }
    let moved = index.merger.merge(&moves, |_| false);
    let finding = displacement::with_dependents(
        explain::wrong_move(site, &displacement::lead(cause), &dropped),
        cause,
    );
    displacement::finish(
        cause,
        finding.fix(&explain::replace_blocks(site, is_whole), Fix::ReplaceMoves(moved)),
    )
}
