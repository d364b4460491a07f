//! `for_each` keyed by list position shifts exactly as `count` does.

use super::{Flagged, NEEDS_MOVED_BLOCKS};
use crate::lint::code::snippet;
use crate::lint::trace::{Facts, Flow, Shape, Traced};
use crate::report::{Finding, Rule};
use crate::syntax::{Expr, ExprKind};

pub fn find<'a>(trace: &Flow<'a>) -> Vec<Flagged<'a>> {
    trace.objects().filter_map(|block| hit(trace, block)).collect()
}

fn hit<'a>(trace: &Flow<'a>, block: &Traced<'a>) -> Option<Flagged<'a>> {
    let (definition, keys) = (block.definition, block.for_each.as_ref()?);
    let list = keys.key_taint.position.as_ref()?.first()?.called();
    let expression = definition.get("for_each")?.bare();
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
    Some(Flagged {
        definition,
        spans: vec![expression.span],
        finding: finding.text(NEEDS_MOVED_BLOCKS),
    })
}

/// Only for `{ for index, item in list : KEY => item }`, where the meaning is plain.
fn by_name(trace: &Flow<'_>, expression: &Expr, keys: &Facts<'_>) -> Option<String> {
    let ExprKind::For(each) = &expression.kind else { return None };
    let (list, item, element) =
        (snippet(trace.module, each.collection.span)?, &each.value_name.text, keys.element());
    if each.condition.is_some()
        || snippet(trace.module, each.value.span)? != **item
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
