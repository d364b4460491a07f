//! `x[0]` fails the plan on the day that `x` is switched off.

use std::collections::HashSet;

use super::Hit;
use crate::lint::source::{Expr, Kind};
use crate::lint::trace::{Block, Pick, Trace};
use crate::report::{Finding, Rule};

const MAX_INPUTS: usize = 64;

pub fn find<'a>(trace: &Trace<'a>) -> Vec<Hit<'a>> {
    let hits = trace
        .blocks
        .iter()
        .flat_map(|block| block.seen.picks.iter().filter_map(|pick| hit(trace, block, pick)));
    hits.collect()
}

fn hit<'a>(trace: &Trace<'a>, block: &Block<'a>, pick: &Pick<'a>) -> Option<Hit<'a>> {
    let target = &trace.blocks[pick.collection.block?];
    let switch = target.definition.get("count").filter(|it| it.as_number().is_none())?;
    if pick.literal != Some(0.0)
        || pick.context.forgiving
        || pick.context.argument == "depends_on"
        || !target.count.as_ref()?.at_most_one
    {
        return None;
    }
    let (definition, target) = (block.definition, &target.definition.address);
    let own = ["count", "for_each"].into_iter().filter_map(|it| definition.get(it));
    let checked = inputs(trace, own.chain(pick.context.conditions.iter().copied()));
    if checked.contains(&**target) || !checked.is_disjoint(&inputs(trace, [switch])) {
        return None;
    }
    let finding = Finding::error(Rule::UncheckedSwitch, format!("{} takes [0] of {target}, which may be switched off", definition.address))
        .text("The plan fails whenever its count is 0. Test the same condition here, or take null in that case:")
        .code(format!("one({target}[*].ATTRIBUTE)"));
    Some(Hit { definition, spans: vec![pick.span], finding })
}

/// What conditions depend on, through locals.
fn inputs<'a>(
    trace: &Trace<'a>,
    conditions: impl IntoIterator<Item = &'a Expr>,
) -> HashSet<&'a str> {
    let (mut found, mut pending) = (HashSet::new(), Vec::new());
    conditions.into_iter().for_each(|it| it.addresses(&mut pending));
    while let Some(address) = pending.pop().filter(|_| found.len() < MAX_INPUTS) {
        if found.insert(address)
            && let Some(block) = trace.find(address)
        {
            let argument = if block.definition.kind == Kind::Local { "value" } else { "count" };
            block.definition.get(argument).into_iter().for_each(|it| it.addresses(&mut pending));
        }
    }
    found
}
