//! `.*`, after which an index applies to the list and not to its elements.

use super::on_code::Offence;
use crate::analysis::positions::Flow;
use crate::finding::Finding;
use crate::finding::rule::Rule;

pub const RULE: Rule = Rule {
    name: "legacy_splat",
    summary: "The splat syntax of Terraform 0.11",
    advice: "Write [*] in place of .* in the expression.",
};

pub fn find<'a>(trace: &Flow<'a>) -> Vec<Offence<'a>> {
    let splats = trace.blocks.iter().flat_map(|block| {
        block.seen.splats.iter().filter(|splat| splat.legacy).map(move |splat| (block, splat))
    });
    let hits = splats.map(|(block, splat)| {
        let finding = Finding::error(
            RULE,
            format!("{} uses the legacy splat .*", block.definition.address),
        )
        .text(
            "Write [*]. An index that follows must move to the front: x.*.id[0] becomes x[0].id.",
        );
        Offence { definition: block.definition, spans: vec![splat.span], finding }
    });
    hits.collect()
}
