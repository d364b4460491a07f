//! Objects keep their names, but are replaced because values pass between siblings.

use foldhash::{HashMap, HashSet};

use super::Claim;
use crate::analysis::matching::{Siblings, group, holders};
use crate::base::address::Key;
use crate::base::words::{bare, by_number, count, listed, visible};
use crate::change::model::{Action, argument, is_within};
use crate::change::texts::Text;
use crate::finding::fix::{Fix, Pin};
use crate::finding::rule::Rule;
use crate::finding::{Finding, Severity, TABLE_ROWS};
use crate::judge::changes::context::{Context, Flagged};
use crate::judge::explain::place;
use crate::knowledge::naming::{self, Role};

pub const RULE: Rule = Rule {
    name: "value_shift",
    summary: "An object is replaced because it takes a sibling's value",
    advice: "Give each key its own value, which does not depend on a list's order.",
};

/// An object that would get another value at a path.
pub struct Revalued {
    pub object: usize,
    /// Where the object stays, or where a fix takes it.
    pub slot: usize,
    pub path: Text,
}

pub fn find(context: &Context<'_>) -> Vec<Flagged> {
    let current = (0..context.plan.changes.len()).filter(|&number| !context.change(number).deposed);
    let is_at_stake = |number: usize| {
        let action = context.change(number).action;
        (action == Action::Replace || (action == Action::Update && context.plan.is_predicted))
            && context.matching.keeps_name[number]
            && !context.is_excused(number)
            && !context.is_explained(number)
    };
    if !current.clone().any(is_at_stake) {
        return Vec::new();
    }
    let blocks = group(current, |number| context.change(number).block);
    let hit = |block: &Vec<usize>| {
        let stay = block.iter().copied().filter(|&number| is_at_stake(number));
        let mut revalued =
            by_position(context, block, stay.map(|number| (number, number)).collect());
        revalued.retain(|each| is_forcing(context, each) || is_a_range(context, each));
        let mut objects: Vec<usize> = revalued.iter().map(|each| each.object).collect();
        objects.dedup();
        Some(Flagged {
            finding: finding(context, &revalued, &objects)?,
            changes: objects,
            claim: Claim::Harms,
        })
    };
    blocks.values().filter_map(hit).collect()
}

fn is_forcing(context: &Context<'_>, Revalued { object, path, .. }: &Revalued) -> bool {
    let (forcing, path) = (&context.change(*object).forcing, context.plan.text(*path));
    // From the code alone, only the loss of data is an error, or what a trigger asks for.
    let counts = !context.plan.is_predicted
        || context.holds_data(*object)
        || naming::is_trigger(argument(path));
    counts && forcing.iter().any(|&outer| is_within(path, context.plan.text(outer)))
}

/// A new address range mostly forces a replacement, whatever the provider.
fn is_a_range(context: &Context<'_>, Revalued { object, path, .. }: &Revalued) -> bool {
    let value = context.change(*object).before.get(*path).filter(|_| context.plan.is_predicted);
    value.is_some_and(|value| context.plan.text(value).parse::<ipnet::IpNet>().is_ok())
}

/// Of these objects and their slots, those whose values belong to a position and not to them: an
/// argument that tells the siblings apart, and whose values change hands.
pub fn by_position(
    context: &Context<'_>,
    block: &[usize],
    pairs: Vec<(usize, usize)>,
) -> Vec<Revalued> {
    let differing = |&(object, slot): &(usize, usize)| {
        let (before, after) = (&context.change(object).before, &context.change(slot).after);
        let differs =
            move |&&(path, old): &&(Text, Text)| after.get(path).is_some_and(|new| new != old);
        before.0.iter().filter(differs).map(|&(path, _)| path)
    };
    let differing: HashSet<Text> = pairs.iter().flat_map(differing).collect();
    if differing.is_empty() {
        return Vec::new();
    }
    let mut revalued = Vec::new();
    let mut scopes = group(block.iter().copied(), |number| context.change(number).address.module());
    // Single instances have their siblings in the other instances of their module.
    if scopes.values().all(|numbers| numbers.len() == 1) {
        scopes = group(block.iter().copied(), |_| &[][..]);
    }
    let slot_of: HashMap<usize, usize> = pairs.into_iter().collect();
    let is_in_scope =
        |numbers: &&Vec<usize>| numbers.iter().any(|number| slot_of.contains_key(number));
    for numbers in scopes.values().filter(is_in_scope) {
        let siblings =
            Siblings::new(numbers.iter().map(|&number| context.change(number)).collect());
        let is_resized = siblings.objects != siblings.slots;
        for (path, column) in siblings.columns(|path| differing.contains(&path)) {
            let sample = siblings.members[0];
            let (had, gets) = (holders(&column.before), holders(&column.after));
            let may_be_traded = context.matching.role(sample, path) == Role::Setting && !is_resized;
            if may_be_traded
                || had.len() < siblings.objects
                || gets.len() < column.after.len()
                || !context.matching.is_set(sample, path)
            {
                continue;
            }
            let changes = column.before.iter().filter_map(|&(member, old)| {
                let slot = *slot_of.get(&numbers[member])?;
                let new = context.change(slot).after.get(path).filter(|&new| new != old)?;
                let changes_hands = had.contains_key(&new) || gets.contains_key(&old);
                changes_hands.then_some(Revalued { object: numbers[member], slot, path })
            });
            revalued.extend(changes);
        }
    }
    revalued.sort_by_key(|each| (each.object, context.plan.text(each.path)));
    revalued
}

pub fn arguments(context: &Context<'_>, revalued: &[Revalued]) -> String {
    let names = group(revalued, |each| argument(context.plan.text(each.path)));
    listed(names.keys().map(|name| visible(name)))
}

pub fn pins(context: &Context<'_>, revalued: &[Revalued]) -> Fix {
    let pin = |&Revalued { object, slot, path }: &Revalued| {
        let change = context.change(object);
        let value =
            change.before.get(path).and_then(|value| context.matching.shown(change, path, value));
        Pin {
            address: context.change(slot).address.clone(),
            argument: visible(argument(context.plan.text(path))),
            value: value.map(str::to_owned),
        }
    };
    Fix::PinValues(revalued.iter().map(pin).collect())
}

fn finding(context: &Context<'_>, revalued: &[Revalued], objects: &[usize]) -> Option<Finding> {
    let block = context.change(*objects.first()?).address.with_key(Key::None);
    let is_certain = revalued.iter().any(|each| is_forcing(context, each));
    let (verb, severity) =
        if is_certain { ("would", Severity::Error) } else { ("may", Severity::Warning) };
    let title = format!(
        "Shifting values in {block} {verb} replace {} you kept",
        count(objects.len(), "object")
    );
    let row = |&Revalued { object, path, .. }: &Revalued| {
        let change = context.change(object);
        let [before, after] = [&change.before, &change.after].map(|side| {
            side.get(path)
                .and_then(|value| context.matching.shown(change, path, value))
                .map_or_else(|| "?".to_owned(), bare)
        });
        let name = context.matching.name_or_id(object).map(|name| bare(&name)).unwrap_or_default();
        vec![place(&block, &change.address), name, before, after]
    };
    let finding = Finding::error(RULE, title).with_severity(severity)
        .text(format!(
            "{} but the values of {} pass between siblings, as they do when they are made from a position. No moved block helps:",
            by_number(objects.len(), "The object keeps its name,", "The objects keep their names,"),
            arguments(context, revalued),
        ))
        .headed_table(&["at", "name", "before", "after"], TABLE_ROWS, revalued, row);
    let lead = match context.plan.downloaded_call(&block) {
        Some(call) => format!("Change the inputs of {call}, so that each object keeps the value that it has:"),
        None => "Write the values out, in a map by name for example, so that each object keeps the one that it has:".to_owned(),
    };
    Some(finding.fix(&lead, pins(context, revalued)).about(&block))
}
