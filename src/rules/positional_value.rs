//! The keys are stable, but an argument still slides with the list that they are made from.

use super::on_code::Offence;
use crate::analysis::positions::{Flow, ListSource, Traced, shapes_the_object};
use crate::base::words::visible;
use crate::finding::Finding;
use crate::finding::rule::Rule;

pub const RULE: Rule = Rule {
    name: "positional_value",
    summary: "A keyed block has an argument made from a list position",
    advice: "Write the value beside its key, in place of counting positions.",
};

pub fn find<'a>(flow: &Flow<'a>) -> Vec<Offence<'a>> {
    flow.objects().filter_map(flag).collect()
}

fn flag<'a>(block: &Traced<'a>) -> Option<Offence<'a>> {
    let keys = block.for_each.as_ref().filter(|keys| keys.key_taint.position.is_none())?;
    // A position in any other list, such as one instance's own rules, is not the instance's.
    let is_own = |list: &&ListSource| {
        keys.sources.contains(list)
            || keys.taint.position.as_ref().is_some_and(|lists| lists.contains(list))
    };
    let computed = block.seen.positions.iter().map(|used| (used.argument, used.span, &used.lists));
    // Without `element()` or `%`, positional_reference reports the two lists.
    let dealt = block.seen.picks.iter().filter(|pick| pick.index.wraps).filter_map(|pick| {
        let lists = pick.index.position.as_ref()?;
        let is_itself = lists.iter().any(|list| pick.collection.sources.contains(list));
        (!is_itself).then_some((pick.context.argument, pick.span, lists))
    });
    let (argument, span, list) = (computed.chain(dealt))
        .filter(|(argument, ..)| shapes_the_object(argument) && *argument != "for_each")
        .find_map(|(argument, span, lists)| Some((argument, span, lists.iter().find(is_own)?)))?;
    let (definition, argument, list) = (block.definition, visible(argument), list.called());
    let title = format!("{} takes its {argument} from a position in {list}", definition.address);
    let finding = Finding::warning(RULE, title)
        .text(format!(
            "Remove, insert or reorder an element, and the instances after it keep their keys but \
             get another {argument}, which may replace them."
        ))
        .text(
            "Write each element's present number or value beside its name, and read it from there.",
        );
    Some(Offence {
        definition,
        spans: vec![definition.get("for_each")?.bare().span, span],
        finding,
    })
}
