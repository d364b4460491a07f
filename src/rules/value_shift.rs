//! Objects keep their names, but are replaced because values pass between siblings.

use foldhash::{HashMap, HashSet};

use super::shared::displacement::place;
use super::shared::scope::{Flagged, Scope};
use crate::analysis::matching::{Siblings, group, holders};
use crate::base::address::Key;
use crate::base::words::{bare, by_number, count, listed, visible};
use crate::change::model::{Action, argument, is_within};
use crate::change::texts::Text;
use crate::finding::fix::{Fix, Pin};
use crate::finding::rule::Rule;
use crate::finding::{Finding, TABLE_ROWS};
use crate::knowledge::facts::Stake;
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

pub fn find(scope: &Scope<'_>) -> Vec<Flagged> {
    let current = (0..scope.plan.changes.len()).filter(|&number| !scope.change(number).deposed);
    let is_at_stake = |number: usize| {
        let action = scope.change(number).action;
        (action == Action::Replace || (action == Action::Update && scope.plan.is_predicted))
            && scope.matching.keeps_name[number]
            && scope.has(number)
    };
    if !current.clone().any(is_at_stake) {
        return Vec::new();
    }
    let blocks = group(current, |number| scope.change(number).block);
    let hit = |block: &Vec<usize>| {
        let stay = block.iter().copied().filter(|&number| is_at_stake(number));
        let mut revalued = by_position(scope, block, stay.map(|number| (number, number)).collect());
        revalued.retain(|each| is_forcing(scope, each) || is_a_range(scope, each));
        let mut objects: Vec<usize> = revalued.iter().map(|each| each.object).collect();
        objects.dedup();
        Some(Flagged::losing(finding(scope, &revalued, &objects)?, objects))
    };
    blocks.values().filter_map(hit).collect()
}

fn is_forcing(scope: &Scope<'_>, Revalued { object, path, .. }: &Revalued) -> bool {
    let (forcing, path) = (&scope.change(*object).forcing, scope.plan.text(*path));
    // From the code alone, only the loss of what is at stake is an error, or what a trigger asks for.
    let counts = !scope.plan.is_predicted
        || scope.stake(*object) >= Stake::Critical
        || naming::is_trigger(argument(path));
    counts && forcing.iter().any(|&outer| is_within(path, scope.plan.text(outer)))
}

/// A new address range mostly forces a replacement, whatever the provider.
fn is_a_range(scope: &Scope<'_>, Revalued { object, path, .. }: &Revalued) -> bool {
    let value = scope.change(*object).before.get(*path).filter(|_| scope.plan.is_predicted);
    value.is_some_and(|value| scope.plan.text(value).parse::<ipnet::IpNet>().is_ok())
}

/// Of these objects and their slots, those whose values belong to a position and not to them: an
/// argument that tells the siblings apart, and whose values change hands.
pub fn by_position(
    scope: &Scope<'_>,
    block: &[usize],
    pairs: Vec<(usize, usize)>,
) -> Vec<Revalued> {
    let differing = |&(object, slot): &(usize, usize)| {
        let (before, after) = (&scope.change(object).before, &scope.change(slot).after);
        let differs =
            move |&&(path, old): &&(Text, Text)| after.get(path).is_some_and(|new| new != old);
        before.0.iter().filter(differs).map(|&(path, _)| path)
    };
    let differing: HashSet<Text> = pairs.iter().flat_map(differing).collect();
    if differing.is_empty() {
        return Vec::new();
    }
    let mut revalued = Vec::new();
    let mut scopes = group(block.iter().copied(), |number| scope.change(number).address.module());
    // Single instances have their siblings in the other instances of their module.
    if scopes.values().all(|numbers| numbers.len() == 1) {
        scopes = group(block.iter().copied(), |_| &[][..]);
    }
    let slot_of: HashMap<usize, usize> = pairs.into_iter().collect();
    let is_in_scope =
        |numbers: &&Vec<usize>| numbers.iter().any(|number| slot_of.contains_key(number));
    for numbers in scopes.values().filter(is_in_scope) {
        let siblings = Siblings::new(numbers.iter().map(|&number| scope.change(number)).collect());
        let is_resized = siblings.objects != siblings.slots;
        for (path, column) in siblings.columns(|path| differing.contains(&path)) {
            let sample = siblings.members[0];
            let (had, gets) = (holders(&column.before), holders(&column.after));
            let may_be_traded = scope.matching.role(sample, path) == Role::Setting && !is_resized;
            if may_be_traded
                || had.len() < siblings.objects
                || gets.len() < column.after.len()
                || !scope.matching.is_set(sample, path)
            {
                continue;
            }
            let changes = column.before.iter().filter_map(|&(member, old)| {
                let slot = *slot_of.get(&numbers[member])?;
                let new = scope.change(slot).after.get(path).filter(|&new| new != old)?;
                let changes_hands = had.contains_key(&new) || gets.contains_key(&old);
                changes_hands.then_some(Revalued { object: numbers[member], slot, path })
            });
            revalued.extend(changes);
        }
    }
    revalued.sort_by_key(|each| (each.object, scope.plan.text(each.path)));
    revalued
}

pub fn arguments(scope: &Scope<'_>, revalued: &[Revalued]) -> String {
    let names = group(revalued, |each| argument(scope.plan.text(each.path)));
    listed(names.keys().map(|name| visible(name)))
}

pub fn pins(scope: &Scope<'_>, revalued: &[Revalued]) -> Fix {
    let pin = |&Revalued { object, slot, path }: &Revalued| {
        let change = scope.change(object);
        let value =
            change.before.get(path).and_then(|value| scope.matching.shown(change, path, value));
        Pin {
            address: scope.change(slot).address.clone(),
            argument: visible(argument(scope.plan.text(path))),
            value: value.map(str::to_owned),
        }
    };
    Fix::PinValues(revalued.iter().map(pin).collect())
}

fn finding(scope: &Scope<'_>, revalued: &[Revalued], objects: &[usize]) -> Option<Finding> {
    let block = scope.change(*objects.first()?).address.with_key(Key::None);
    let is_certain = revalued.iter().any(|each| is_forcing(scope, each));
    let verb = if is_certain { "would" } else { "may" };
    let title = format!(
        "Shifting values in {block} {verb} replace {} you kept",
        count(objects.len(), "object")
    );
    let row = |&Revalued { object, path, .. }: &Revalued| {
        let change = scope.change(object);
        let [before, after] = [&change.before, &change.after].map(|side| {
            side.get(path)
                .and_then(|value| scope.matching.shown(change, path, value))
                .map_or_else(|| "?".to_owned(), bare)
        });
        let name = scope.matching.name_or_id(object).map(|name| bare(&name)).unwrap_or_default();
        vec![place(&block, &change.address), name, before, after]
    };
    let finding = Finding::error(RULE, title).only_warning_if(!is_certain)
        .text(format!(
            "{} but the values of {} pass between siblings, as they do when they are made from a position. No moved block helps:",
            by_number(objects.len(), "The object keeps its name,", "The objects keep their names,"),
            arguments(scope, revalued),
        ))
        .headed_table(&["at", "name", "before", "after"], TABLE_ROWS, revalued, row);
    let lead = match scope.plan.downloaded_call(&block) {
        Some(call) => format!("Change the inputs of {call}, so that each object keeps the value that it has:"),
        None => "Write the values out, in a map by name for example, so that each object keeps the one that it has:".to_owned(),
    };
    Some(finding.fix(&lead, pins(scope, revalued)).about(&block))
}
