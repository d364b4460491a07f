//! A collection or the whole state is emptied, or a plan destroys more than it may.

use foldhash::HashSet;

use super::shared::scope::{Flagged, Scope};
use crate::analysis::matching::group;
use crate::base::address::Step;
use crate::base::address::{Address, Key};
use crate::base::words::count;
use crate::change::model::{Action, block_path};
use crate::finding::rule::Rule;
use crate::finding::{Finding, Subject};

pub const RULE: Rule = Rule {
    name: "mass_destroy",
    summary: "A collection is emptied, or too much is destroyed",
    advice: "Check the variables and the workspace, or approve a loss you mean.",
};

pub fn find(scope: &Scope<'_>) -> Vec<Flagged> {
    whole_state(scope).map_or_else(|| collections(scope), |finding| vec![finding])
}

fn hit(
    scope: &Scope<'_>,
    subject: Subject,
    title: String,
    cause: &str,
    lost: Vec<usize>,
) -> Flagged {
    let mut rows = lost.clone();
    rows.sort_by_key(|&number| !scope.holds_data(number));
    let row = |number| {
        [
            scope.row(number),
            vec![if scope.holds_data(number) { "holds data" } else { "" }.to_owned()],
        ]
        .concat()
    };
    let finding = Finding::error(RULE, title).table(rows, row).remedy(cause);
    Flagged::losing(finding.about(subject), lost)
}

fn unexplained(scope: &Scope<'_>, numbers: impl Iterator<Item = usize>) -> Vec<usize> {
    let is_unexplained =
        |number: usize| scope.has(number) && scope.matching.matches[number].is_none();
    numbers.filter(|&number| is_unexplained(number) && scope.loses(number)).collect()
}

fn whole_state(scope: &Scope<'_>) -> Option<Flagged> {
    let changes = &scope.plan.changes;
    // A guard outlives what it guards, and is no reason to think that the state does.
    let own = || changes.iter().filter(|change| !change.address.is_guard());
    let objects = || own().filter(|change| change.action != Action::Create && !change.importing);
    // Beside new objects, one rename shows that the code and the state belong together.
    let is_related =
        || scope.matching.matches.iter().any(Option::is_some) || !scope.matching.doubts.is_empty();
    let is_emptied = scope.plan.has_state
        && objects().count() > 1
        && objects().all(|change| change.action == Action::Delete)
        && (own().count() == objects().count() || !is_related());
    let lost = is_emptied.then(|| unexplained(scope, 0..changes.len()));
    let lost = lost.filter(|lost| !lost.is_empty())?;
    let title = format!(
        "The plan would destroy everything in the state: {}",
        count(objects().count(), "object")
    );
    Some(hit(
        scope,
        Subject::Everything,
        title,
        "Is this a destroy plan, or the wrong folder, state key, workspace or variables file?",
        lost,
    ))
}

fn collections(scope: &Scope<'_>) -> Vec<Flagged> {
    let steps = |number: usize| scope.change(number).address.steps();
    let is_a_plain_delete = |number: usize| {
        scope.change(number).action == Action::Delete && scope.matching.matches[number].is_none()
    };
    if !scope.changes().any(is_a_plain_delete) {
        return Vec::new();
    }
    let current = (0..scope.plan.changes.len()).filter(|&number| !scope.change(number).deposed);
    let levels = current.flat_map(|number| (0..steps(number).len()).map(move |at| (number, at)));
    let mut collections = group(levels, |(number, at)| {
        (scope.change(number).address.path(at), &steps(number)[at].block)
    });
    collections.retain(|_, members| {
        members.iter().all(|&(number, _)| scope.change(number).action == Action::Delete)
    });
    let mut hits = Vec::new();
    for (&(outer, block), members) in &collections {
        let (outer, inner) = (outer.steps, &scope.change(members[0].0).address);
        // What lies inside a module instance that goes is part of that loss.
        let instance_goes = members.iter().all(|&(number, _)| {
            scope
                .change(number)
                .reason
                .is_some_and(|reason| scope.plan.text(reason) == "delete_because_no_module")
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
            lost.is_some_and(|members| scope.plan.blocks.is_empty() || has_several(members))
        });
        let Some(address) = Address::new(outer, &[Step { block: block.clone(), key: Key::None }])
        else {
            continue;
        };
        let is_module = address.steps().last().is_some_and(Step::is_module);
        let was_removed = !scope.plan.blocks.is_empty()
            && !scope.plan.blocks.contains_key(&block_path(address.steps()));
        let keys: HashSet<&Key> =
            members.iter().map(|&(number, at)| &steps(number)[at].key).collect();
        let lost = unexplained(scope, members.iter().map(|&(number, _)| number));
        let is_keyed = keys.iter().all(|key| matches!(key, Key::Name(_)));
        let moves_away =
            members.iter().any(|&(number, _)| scope.matching.matches[number].is_some());
        if keys.len() < 2
            || lost.is_empty()
            || was_removed
            || moves_away
            || in_a_lost_module
            || (instance_goes && !is_module)
            || !(is_keyed || is_a_named_list(scope, members.iter().map(|&(number, _)| number)))
        {
            continue;
        }
        let title = format!("{address} would be emptied: all {} go", count(keys.len(), "instance"));
        let is_minor = scope.are_minor(&lost);
        let flagged = hit(
            scope,
            Subject::At(address),
            title,
            "A collection that comes out empty is often a missing variable or a failed look-up.",
            lost,
        );
        hits.push(Flagged { finding: flagged.finding.only_warning_if(is_minor), ..flagged });
    }
    hits
}

/// Under `count`, a pool may be scaled to nothing. Its members differ by a number at most.
fn is_a_named_list(scope: &Scope<'_>, members: impl Iterator<Item = usize>) -> bool {
    let name = |number: usize| {
        scope.matching.own_name(number).map(|name| name.replace(|c: char| c.is_ascii_digit(), ""))
    };
    let blocks = group(members, |number| scope.change(number).block);
    blocks.values().any(|block| {
        block.iter().filter_map(|&number| name(number)).collect::<HashSet<_>>().len() > 1
    })
}

pub fn over_the_limit(scope: &Scope<'_>) -> Vec<Flagged> {
    let Some(limit) = scope.options.max_destroy else { return Vec::new() };
    let lost: Vec<usize> = scope.changes().filter(|&number| scope.loses(number)).collect();
    Vec::from_iter((lost.len() > limit).then(|| {
        let title = format!("The plan would destroy {}, and the limit is {limit}", count(lost.len(), "object"));
        let cause = format!("Replacements count, and approved losses do not. --max-destroy {} lifts the limit for this run.", lost.len());
        hit(scope, Subject::Everything, title, &cause, lost)
    }))
}
