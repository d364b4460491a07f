//! `.*`, after which an index applies to the list and not to its elements.

use super::Hit;
use crate::lint::trace::Trace;
use crate::report::{Finding, Rule};

pub fn find<'a>(trace: &Trace<'a>) -> Vec<Hit<'a>> {
    let hits = trace.blocks.iter().filter_map(|block| {
        let splat = block
            .seen
            .splats
            .iter()
            .find(|it| it.legacy && !trace.module.is_ignored(Rule::LegacySplat, it.span))?;
        let finding = Finding::error(
            Rule::LegacySplat,
            format!("{} uses the legacy splat .*", block.definition.address),
        )
        .text(
            "Write [*]. An index that follows must move to the front: x.*.id[0] becomes x[0].id.",
        );
        Some(Hit { definition: block.definition, spans: vec![splat.span], finding })
    });
    hits.collect()
}
