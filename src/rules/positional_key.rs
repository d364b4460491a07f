//! `for_each` keyed by list position shifts exactly as `count` does.

use super::on_code::Offence;
use crate::analysis::positions::{Flow, Traced};
use crate::finding::Finding;
use crate::finding::rule::Rule;

pub const RULE: Rule = Rule {
    name: "positional_key",
    summary: "for_each is keyed by list position",
    advice: "Use for_each with a name as the key, and add moved blocks for existing objects.",
};

pub fn find<'a>(trace: &Flow<'a>) -> Vec<Offence<'a>> {
    trace.objects().filter_map(hit).collect()
}

fn hit<'a>(block: &Traced<'a>) -> Option<Offence<'a>> {
    let (definition, keys) = (block.definition, block.for_each.as_ref()?);
    let list = keys.key_taint.position.as_ref()?.first()?.called();
    let expression = definition.get("for_each")?.bare();
    let finding = Finding::error(RULE, format!("{} is keyed by a position in {list}", definition.address))
        .text("Remove, insert or reorder an element, and the keys after it mean other objects, exactly as under count.");
    Some(Offence { definition, spans: vec![expression.span], finding })
}
