//! `for_each` keyed by list position shifts exactly as `count` does.

use super::{Hit, NEEDS_MOVED_BLOCKS, called};
use crate::lint::source::{Expr, ExprKind};
use crate::lint::trace::{Block, Facts, Shape, Trace};
use crate::report::{Finding, Rule};

pub fn find<'a>(trace: &Trace<'a>) -> Vec<Hit<'a>> {
    trace.objects().filter_map(|it| hit(trace, it)).collect()
}

fn hit<'a>(trace: &Trace<'a>, block: &Block<'a>) -> Option<Hit<'a>> {
    let (definition, keys) = (block.definition, block.for_each.as_ref()?);
    let list = called(keys.key_taint.position.as_ref()?.first()?);
    let expression = definition.get("for_each")?;
    let finding = Finding::error(Rule::PositionalKey, format!("{} is keyed by a position in {list}", definition.address))
        .text("Remove, insert or reorder an element, and the keys after it mean other objects, exactly as under count.");
    let finding = match by_name(trace, expression, keys) {
        Some(rewritten) => finding
            .text("Key it by what names each element:")
            .code(format!("for_each = {rewritten}")),
        None => {
            finding.text("Build the key from what names each element, and leave the index out.")
        }
    };
    Some(Hit {
        definition,
        spans: vec![expression.span],
        finding: finding.text(NEEDS_MOVED_BLOCKS),
    })
}

/// Only for `{ for index, item in list : KEY => item }`, where the meaning is plain.
fn by_name(trace: &Trace<'_>, expression: &Expr, keys: &Facts<'_>) -> Option<String> {
    let ExprKind::For(it) = &expression.kind else { return None };
    let (list, item, element) =
        (trace.module.snippet(it.collection.span)?, &it.value_name, keys.element());
    if it.condition.is_some()
        || trace.module.snippet(it.value.span)? != **item
        || element.taint.position.is_some()
    {
        return None;
    }
    if element.shape == Shape::Scalar {
        return Some(format!("toset({list})"));
    }
    let field = element.naming_field()?;
    Some(format!("{{ for {item} in {list} : {item}.{field} => {item} }}"))
}
