//! A collection or the whole state is emptied, or a plan destroys more than it may.

use std::collections::HashSet;

use super::{Context, Flagged};
use crate::address::{Address, Key, Step};
use crate::changes::matching::group;
use crate::changes::model::{Action, block_path};
use crate::report::words::count;
use crate::report::{Finding, Rule};

pub fn find(context: &Context<'_>) -> Vec<Flagged> {
    let emptied = whole_state(context).map_or_else(|| collections(context), |it| vec![it]);
    emptied.into_iter().chain(over_the_limit(context)).collect()
}

fn hit(
    context: &Context<'_>,
    address: String,
    title: String,
    cause: &str,
    lost: Vec<usize>,
) -> Flagged {
    let mut rows = lost.clone();
    rows.sort_by_key(|&it| !context.holds_data(it));
    let row = |it| {
        [context.row(it), vec![if context.holds_data(it) { "holds data" } else { "" }.to_owned()]]
            .concat()
    };
    let finding = Finding::error(Rule::MassDestroy, title).table(rows, row).text(cause);
    let finding = context.with_approval(finding, "If they may all go,", &lost);
    Flagged::explaining(Finding { address, ..finding }, lost)
}

fn unexplained(context: &Context<'_>, numbers: impl Iterator<Item = usize>) -> Vec<usize> {
    let is_unexplained =
        |number: usize| !context.excused[number] && context.matching.matches[number].is_none();
    numbers.filter(|&number| is_unexplained(number) && context.loses(number)).collect()
}

fn whole_state(context: &Context<'_>) -> Option<Flagged> {
    let changes = &context.plan.changes;
    let is_emptied = context.plan.has_state
        && changes.len() > 1
        && changes.iter().all(|it| it.action == Action::Delete);
    let lost =
        Some(unexplained(context, 0..changes.len())).filter(|it| is_emptied && !it.is_empty())?;
    let title = format!(
        "The plan would destroy everything in the state: {}",
        count(changes.len(), "object")
    );
    Some(hit(
        context,
        "*".to_owned(),
        title,
        "Is this a destroy plan, or the wrong folder, workspace or variables file?",
        lost,
    ))
}

fn collections(context: &Context<'_>) -> Vec<Flagged> {
    let steps = |it: usize| context.change(it).address.steps();
    if !context.plan.changes.iter().any(|it| it.action == Action::Delete) {
        return Vec::new();
    }
    let current = (0..context.plan.changes.len()).filter(|&it| !context.change(it).deposed);
    let levels = current.flat_map(|it| (0..steps(it).len()).map(move |at| (it, at)));
    let mut collections = group(levels, |(it, at)| (&steps(it)[..at], &steps(it)[at].block));
    collections.retain(|_, members| {
        members.iter().all(|it| context.change(it.0).action == Action::Delete)
    });
    let mut hits = Vec::new();
    for (&(outer, block), members) in &collections {
        // What lies inside a module instance that goes is part of that loss.
        let instance_goes = members.iter().all(|it| {
            context
                .change(it.0)
                .reason
                .is_some_and(|it| context.plan.text(it) == "delete_because_no_module")
        });
        // A call with one instance is no collection, and may well stay while all that it held goes.
        let in_a_lost_module = outer.iter().enumerate().any(|(at, call)| {
            let has_several = |members: &Vec<(usize, usize)>| {
                members
                    .first()
                    .zip(members.last())
                    .is_some_and(|(first, last)| steps(first.0)[at].key != steps(last.0)[at].key)
            };
            let lost = collections.get(&(&outer[..at], &call.block));
            lost.is_some_and(|members| context.plan.blocks.is_empty() || has_several(members))
        });
        let Some(address) = Address::new(outer, &[Step { block: block.clone(), key: Key::None }])
        else {
            continue;
        };
        let is_module = address.steps().last().is_some_and(Step::is_module);
        let was_removed = !context.plan.blocks.is_empty()
            && !context.plan.blocks.contains_key(&block_path(address.steps()));
        let keys: HashSet<&Key> = members.iter().map(|&(it, at)| &steps(it)[at].key).collect();
        let lost = unexplained(context, members.iter().map(|it| it.0));
        let is_keyed = keys.iter().all(|it| matches!(it, Key::Name(_)));
        let moves_away = members.iter().any(|it| context.matching.matches[it.0].is_some());
        if keys.len() < 2
            || lost.is_empty()
            || was_removed
            || moves_away
            || in_a_lost_module
            || (instance_goes && !is_module)
            || !(is_keyed || is_a_named_list(context, members.iter().map(|it| it.0)))
        {
            continue;
        }
        let title = format!("{address} would be emptied: all {} go", count(keys.len(), "instance"));
        hits.push(hit(
            context,
            address.to_string(),
            title,
            "A collection that comes out empty is often a missing variable or a failed look-up.",
            lost,
        ));
    }
    hits
}

/// Under `count`, a pool may be scaled to nothing. Its members differ by a number at most.
fn is_a_named_list(context: &Context<'_>, members: impl Iterator<Item = usize>) -> bool {
    let name = |it: usize| {
        context.matching.own_name(it).map(|it| it.replace(|c: char| c.is_ascii_digit(), ""))
    };
    let blocks = group(members, |it| context.change(it).block);
    blocks
        .values()
        .any(|block| block.iter().filter_map(|&it| name(it)).collect::<HashSet<_>>().len() > 1)
}

fn over_the_limit(context: &Context<'_>) -> Option<Flagged> {
    let limit = context.options.max_destroy?;
    let lost: Vec<usize> = context.unexcused().filter(|&number| context.loses(number)).collect();
    (lost.len() > limit).then(|| {
        let title = format!("The plan would destroy {}, and the limit is {limit}", count(lost.len(), "object"));
        let cause = format!("Replacements count, and approved losses do not. --max-destroy {} lifts the limit for this run.", lost.len());
        Flagged { explains: false, ..hit(context, "*".to_owned(), title, &cause, lost) }
    })
}
