//! A `for_each` block is a map, so `[*]` and `[0]` do not reach its instances.

use super::on_code::Offence;
use crate::analysis::positions::code;
use crate::analysis::positions::{CountIndex, Flow, KeyedBlock, LARGEST_INDEX, Pick, Spelling};
use crate::base::words::visible;
use crate::finding::Finding;
use crate::finding::rule::Rule;
use crate::lang::syntax::ExprKind;

pub const RULE: Rule = Rule {
    name: "keyed_splat",
    summary: "A for_each block is used as a list",
    advice: "Pick instances by key, or go over them with a for expression.",
};

pub fn find<'a>(flow: &Flow<'a>) -> Vec<Offence<'a>> {
    let mut flagged = Vec::new();
    for block in &flow.blocks {
        let mut add = |span, target: &str, what: &str, advice: &str, fix: String| {
            let title =
                format!("{} uses {what} on {target}, which has for_each", block.definition.address);
            let finding = Finding::error(RULE, title).text(advice).code(fix);
            flagged.push(Offence { definition: block.definition, spans: vec![span], finding });
        };
        for splat in &block.seen.splats {
            let Some(KeyedBlock { name, .. }) = &splat.keyed_block else { continue };
            let keys = list_of_keys(flow, name).unwrap_or_else(|| "KEYS".to_owned());
            let advice = "A splat takes the whole map as one element, so it does not reach the instances. \
                Go through their keys, in the order that the result should have:";
            let name = visible(name);
            add(
                splat.span,
                &name,
                "a splat",
                advice,
                format!("[for key in {keys} : {name}[key]][*]"),
            );
        }
        for pick in &block.seen.picks {
            if let Some(KeyedBlock { name, has_numeric_keys: false }) = &pick.collection.keyed_block
                && is_by_position(pick)
            {
                let advice = "Its instances have keys and no numbers, so this fails at plan. Name the one you mean:";
                let name = visible(name);
                add(pick.span, &name, "a numeric index", advice, format!("{name}[\"KEY\"]"));
            }
        }
        let others = block.seen.splats.iter().filter(|splat| splat.keyed_block.is_none());
        flagged.extend(others.filter_map(|splat| {
            let map = code::snippet(flow.module, splat.hidden_map?)?;
            let title = format!("{} uses a splat on {map}, which is a map", block.definition.address);
            let finding = Finding::error(RULE, title)
                .text("A splat takes the whole map as one element, so this fails, and try() or can() hides that. Take its values, which are sorted by key:")
                .code(format!("values({map})[*]"));
            Some(Offence { definition: block.definition, spans: vec![splat.span], finding })
        }));
    }
    flagged
}

fn is_by_position(pick: &Pick<'_>) -> bool {
    let is_small = pick.literal.is_some_and(|index| index <= LARGEST_INDEX);
    let fits_no_key = pick.collection.keys_are_text || pick.is_from_length;
    (pick.index.numeric && (is_small || pick.index.count_index == Some(CountIndex::Itself)))
        || (pick.spelling == Spelling::Number && fits_no_key)
}

/// The block's keys in the order of the list that they are made from, where the code shows it.
fn list_of_keys(flow: &Flow<'_>, address: &str) -> Option<String> {
    let snippet = |span| code::snippet(flow.module, span);
    match &flow.module.definition(address)?.get("for_each")?.bare().kind {
        ExprKind::Call(call) if call.name.text == "toset" => snippet(call.arguments.first()?.span),
        ExprKind::For(each) if !each.groups => {
            let index = each.key_name.as_ref().map(|name| format!("{}, ", name.text));
            let filter = match &each.condition {
                Some(condition) => format!(" if {}", snippet(condition.span)?),
                None => String::new(),
            };
            let (list, key) = (snippet(each.collection.span)?, snippet(each.key.as_ref()?.span)?);
            let (index, item) = (index.unwrap_or_default(), &each.value_name.text);
            Some(format!("[for {index}{item} in {list} : {key}{filter}]"))
        }
        _ => None,
    }
}
