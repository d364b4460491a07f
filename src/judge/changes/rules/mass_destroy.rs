//! A collection or the whole state is emptied, or a plan destroys more than it may.

use std::collections::HashSet;

use super::Claim;
use crate::analysis::matching::group;
use crate::base::address::{Address, Key, Step};
use crate::base::words::count;
use crate::change::model::{Action, block_path};
use crate::finding::rule::Rule;
use crate::finding::{Finding, Subject};
use crate::judge::changes::context::{Context, Flagged};

pub fn find(context: &Context<'_>) -> Vec<Flagged> {
    let emptied =
        whole_state(context).map_or_else(|| collections(context), |finding| vec![finding]);
    emptied.into_iter().chain(over_the_limit(context)).collect()
}

fn hit(
    context: &Context<'_>,
    subject: Subject,
    title: String,
    cause: &str,
    lost: Vec<usize>,
) -> Flagged {
    let mut rows = lost.clone();
    rows.sort_by_key(|&number| !context.holds_data(number));
    let row = |number| {
        [
            context.row(number),
            vec![if context.holds_data(number) { "holds data" } else { "" }.to_owned()],
        ]
        .concat()
    };
    let finding = Finding::error(Rule::MASS_DESTROY, title).table(rows, row).remedy(cause);
    Flagged::explaining(finding.about(subject), lost)
}

fn unexplained(context: &Context<'_>, numbers: impl Iterator<Item = usize>) -> Vec<usize> {
    let is_unexplained =
        |number: usize| !context.is_excused(number) && context.matching.matches[number].is_none();
    numbers.filter(|&number| is_unexplained(number) && context.loses(number)).collect()
}

fn whole_state(context: &Context<'_>) -> Option<Flagged> {
    let changes = &context.plan.changes;
    // A guard outlives what it guards, and is no reason to think that the state does.
    let own = || changes.iter().filter(|change| !change.address.is_guard());
    let objects = || own().filter(|change| change.action != Action::Create && !change.importing);
    // Beside new objects, one rename shows that the code and the state belong together.
    let is_related = || {
        context.matching.matches.iter().any(Option::is_some) || !context.matching.doubts.is_empty()
    };
    let is_emptied = context.plan.has_state
        && objects().count() > 1
        && objects().all(|change| change.action == Action::Delete)
        && (own().count() == objects().count() || !is_related());
    let lost = is_emptied.then(|| unexplained(context, 0..changes.len()));
    let lost = lost.filter(|lost| !lost.is_empty())?;
    let title = format!(
        "The plan would destroy everything in the state: {}",
        count(objects().count(), "object")
    );
    Some(hit(
        context,
        Subject::Everything,
        title,
        "Is this a destroy plan, or the wrong folder, state key, workspace or variables file?",
        lost,
    ))
}

fn collections(context: &Context<'_>) -> Vec<Flagged> {
    let steps = |number: usize| context.change(number).address.steps();
    let is_a_plain_delete = |number: usize| {
        context.change(number).action == Action::Delete
            && context.matching.matches[number].is_none()
    };
    if !context.unexcused().any(is_a_plain_delete) {
        return Vec::new();
    }
    let current = (0..context.plan.changes.len()).filter(|&number| !context.change(number).deposed);
    let levels = current.flat_map(|number| (0..steps(number).len()).map(move |at| (number, at)));
    let mut collections = group(levels, |(number, at)| {
        (context.change(number).address.path(at), &steps(number)[at].block)
    });
    collections.retain(|_, members| {
        members.iter().all(|&(number, _)| context.change(number).action == Action::Delete)
    });
    let mut hits = Vec::new();
    for (&(outer, block), members) in &collections {
        let (outer, inner) = (outer.steps, &context.change(members[0].0).address);
        // What lies inside a module instance that goes is part of that loss.
        let instance_goes = members.iter().all(|&(number, _)| {
            context
                .change(number)
                .reason
                .is_some_and(|reason| context.plan.text(reason) == "delete_because_no_module")
        });
        // A call with one instance is no collection, and may well stay while all that it held goes.
        let in_a_lost_module = outer.iter().enumerate().any(|(at, call)| {
            let has_several = |members: &Vec<(usize, usize)>| {
                members
                    .first()
                    .zip(members.last())
                    .is_some_and(|(first, last)| steps(first.0)[at].key != steps(last.0)[at].key)
            };
            let lost = collections.get(&(inner.path(at), &call.block));
            lost.is_some_and(|members| context.plan.blocks.is_empty() || has_several(members))
        });
        let Some(address) = Address::new(outer, &[Step { block: block.clone(), key: Key::None }])
        else {
            continue;
        };
        let is_module = address.steps().last().is_some_and(Step::is_module);
        let was_removed = !context.plan.blocks.is_empty()
            && !context.plan.blocks.contains_key(&block_path(address.steps()));
        let keys: HashSet<&Key> =
            members.iter().map(|&(number, at)| &steps(number)[at].key).collect();
        let lost = unexplained(context, members.iter().map(|&(number, _)| number));
        let is_keyed = keys.iter().all(|key| matches!(key, Key::Name(_)));
        let moves_away =
            members.iter().any(|&(number, _)| context.matching.matches[number].is_some());
        if keys.len() < 2
            || lost.is_empty()
            || was_removed
            || moves_away
            || in_a_lost_module
            || (instance_goes && !is_module)
            || !(is_keyed || is_a_named_list(context, members.iter().map(|&(number, _)| number)))
        {
            continue;
        }
        let title = format!("{address} would be emptied: all {} go", count(keys.len(), "instance"));
        hits.push(hit(
            context,
            Subject::At(address),
            title,
            "A collection that comes out empty is often a missing variable or a failed look-up.",
            lost,
        ));
    }
    hits
}

/// Under `count`, a pool may be scaled to nothing. Its members differ by a number at most.
fn is_a_named_list(context: &Context<'_>, members: impl Iterator<Item = usize>) -> bool {
    let name = |number: usize| {
        context.matching.own_name(number).map(|name| name.replace(|c: char| c.is_ascii_digit(), ""))
    };
    let blocks = group(members, |number| context.change(number).block);
    blocks.values().any(|block| {
        block.iter().filter_map(|&number| name(number)).collect::<HashSet<_>>().len() > 1
    })
}

fn over_the_limit(context: &Context<'_>) -> Option<Flagged> {
    let limit = context.options.max_destroy?;
    let lost: Vec<usize> = context.unexcused().filter(|&number| context.loses(number)).collect();
    (lost.len() > limit).then(|| {
        let title = format!("The plan would destroy {}, and the limit is {limit}", count(lost.len(), "object"));
        let cause = format!("Replacements count, and approved losses do not. --max-destroy {} lifts the limit for this run.", lost.len());
        Flagged { claim: Claim::Harms, ..hit(context, Subject::Everything, title, &cause, lost) }
    })
}
