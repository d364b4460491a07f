//! `x[0]` fails the plan on the day that `x` is switched off.

use std::collections::HashSet;

use super::on_code::Offence;
use crate::analysis::positions::code;
use crate::analysis::positions::{Flow, Pick, Traced};
use crate::finding::Finding;
use crate::finding::rule::Rule;
use crate::lang::load::Kind;
use crate::lang::syntax::Expr;

pub const RULE: Rule = Rule {
    name: "unchecked_switch",
    summary: "[0] is taken of a block that may be switched off",
    advice: "Use one() on the block's instances, or test the same condition.",
};

const MAX_INPUTS: usize = 64;

pub fn find<'a>(trace: &Flow<'a>) -> Vec<Offence<'a>> {
    let hits = trace
        .blocks
        .iter()
        .flat_map(|block| block.seen.picks.iter().filter_map(|pick| hit(trace, block, pick)));
    hits.collect()
}

fn hit<'a>(trace: &Flow<'a>, block: &Traced<'a>, pick: &Pick<'a>) -> Option<Offence<'a>> {
    let target = &trace.blocks[pick.collection.block?];
    let switch = target.definition.get("count").filter(|count| code::number(count).is_none())?;
    if pick.literal != Some(0.0)
        || pick.context.forgiving
        || pick.context.argument == "depends_on"
        || !target.count.as_ref()?.at_most_one
    {
        return None;
    }
    let (definition, target) = (block.definition, &target.definition.address);
    let own = ["count", "for_each"].into_iter().filter_map(|argument| definition.get(argument));
    let checked = inputs(trace, own.chain(pick.context.conditions.iter().copied()));
    if checked.contains(&**target) || !checked.is_disjoint(&inputs(trace, [switch])) {
        return None;
    }
    let finding = Finding::error(RULE, format!("{} takes [0] of {target}, which may be switched off", definition.address))
        .text("The plan fails whenever its count is 0. Test the same condition here, or take null in that case:")
        .code(format!("one({target}[*].ATTRIBUTE)"));
    Some(Offence { definition, spans: vec![pick.span], finding })
}

/// What conditions depend on, through locals.
fn inputs<'a>(trace: &Flow<'a>, conditions: impl IntoIterator<Item = &'a Expr>) -> HashSet<String> {
    let mut found = HashSet::new();
    let mut pending: Vec<String> = conditions.into_iter().flat_map(code::addresses).collect();
    while let Some(address) = pending.pop().filter(|_| found.len() < MAX_INPUTS) {
        let definition = trace.module.definition(&address);
        if found.insert(address)
            && let Some(definition) = definition
        {
            let argument = if definition.kind == Kind::Local { "value" } else { "count" };
            pending.extend(definition.get(argument).into_iter().flat_map(code::addresses));
        }
    }
    found
}
