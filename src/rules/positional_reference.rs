//! A reference that would point elsewhere after an edit to some collection.

use super::on_code::Offence;
use crate::analysis::positions::{Flow, ListJoin, ListSource, Pick, Provenance, Shape};
use crate::finding::Finding;
use crate::finding::rule::Rule;

pub const RULE: Rule = Rule {
    name: "positional_reference",
    summary: "A reference depends on the order of a list",
    advice: "Refer to the object by its key, and not by its position.",
};

pub fn find<'a>(trace: &Flow<'a>) -> Vec<Offence<'a>> {
    let mut hits = Vec::new();
    for block in &trace.blocks {
        let address = &block.definition.address;
        let picks = block
            .seen
            .picks
            .iter()
            .filter_map(|pick| Some((pick.span, keyed_by_position(address, pick)?)));
        let joins =
            block.seen.joins.iter().filter_map(|join| Some((join.span, unrelated(address, join)?)));
        hits.extend(picks.chain(joins).map(|(span, finding)| Offence {
            definition: block.definition,
            spans: vec![span],
            finding: finding.only_warning_if(true),
        }));
    }
    hits
}

fn keyed_by_position(address: &str, pick: &Pick<'_>) -> Option<Finding> {
    let list = &pick.collection;
    let target =
        &list.sources.iter().find(|source| matches!(source.origin, Provenance::Keyed(_)))?.name;
    // An index that comes from the same block keeps its elements together.
    let own_index = pick
        .index
        .position
        .iter()
        .flat_map(|lists| lists.iter())
        .any(|source| list.sources.contains(source));
    (list.shape == Shape::List && pick.index.numeric && !list.length.at_most_one && !own_index).then(|| {
        Finding::error(RULE, format!("{address} picks an instance of {target} by position"))
            .text("The list follows the sorted keys, so a new or removed key makes this another instance. Name the one you mean:")
            .code(format!("{target}[\"KEY\"]"))
    })
}

fn unrelated(address: &str, join: &ListJoin) -> Option<Finding> {
    let [first, second] = &join.lists;
    let is_edited = |source: &ListSource| {
        source.origin == Provenance::Input
            || (source.origin == Provenance::Literal && *source.name != *address)
    };
    if !first.iter().chain(second).all(is_edited)
        || first.iter().any(|source| second.contains(source))
    {
        return None;
    }
    let (first, second) = (first.first()?.called(), second.first()?.called());
    Some(Finding::error(RULE, format!("{address} joins {first} and {second} by position")).text(
        "An edit to one list alone pairs every later element with the wrong partner. Keep them in one map, or in one list of objects.",
    ))
}
