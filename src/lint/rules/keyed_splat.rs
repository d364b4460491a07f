//! A `for_each` block is a map, so `[*]` and `[0]` do not reach its instances.

use super::Flagged;
use crate::lint::trace::{CountIndex, Flow};
use crate::report::{Finding, Rule};

/// A larger number is more likely a key, such as a port, than an index.
const LARGEST_INDEX: f64 = 9.0;

pub fn find<'a>(trace: &Flow<'a>) -> Vec<Flagged<'a>> {
    let keyed = |number: Option<usize>| {
        let block = &trace.blocks[number?];
        Some((&block.definition.address, &block.for_each.as_ref()?.key_taint))
    };
    let mut hits = Vec::new();
    for block in &trace.blocks {
        let mut add = |span, target: &str, what: &str, advice: &str, fix: String| {
            let title =
                format!("{} uses {what} on {target}, which has for_each", block.definition.address);
            let finding = Finding::error(Rule::KeyedSplat, title).text(advice).code(fix);
            hits.push(Flagged { definition: block.definition, spans: vec![span], finding });
        };
        for (splat, (target, _)) in
            block.seen.splats.iter().filter_map(|it| Some((it, keyed(it.block)?)))
        {
            let advice = "A splat takes the whole map as one element, so it does not reach the instances. Write:";
            add(splat.span, target, "a splat", advice, format!("values({target})[*]"));
        }
        for pick in &block.seen.picks {
            let by_position = pick.literal.is_some_and(|it| it <= LARGEST_INDEX)
                || pick.index.count_index == Some(CountIndex::Itself);
            if let Some((target, keys)) = keyed(pick.collection.block)
                && by_position
                && pick.index.numeric
                && !keys.numeric
            {
                let advice = "Its instances have keys and no numbers, so this fails at plan. Name the one you mean:";
                add(pick.span, target, "a numeric index", advice, format!("{target}[\"KEY\"]"));
            }
        }
    }
    hits
}
