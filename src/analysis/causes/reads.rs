//! What holds back the read of a data source.

use super::chain::{Chain, Hold, Start};
use super::flow::{Flow, Origin};
use super::lookup::{Lookup, place_of};
use crate::base::words::{listed, visible};
use crate::change::model::{Action, Change, Plan, argument};

/// So many look-ups that each use the one before are followed.
const MOST_READS: usize = 8;

pub fn chain(plan: &Plan, flow: &mut Flow<'_>, lookup: &Lookup<'_>, number: usize) -> Chain {
    let mut way = vec![number];
    while let Some(earlier) = way
        .last()
        .and_then(|&last| earlier_read(plan, flow, lookup, last))
        .filter(|_| way.len() < MOST_READS)
    {
        way.push(earlier);
    }
    let address = |number: usize| &plan.history.reads[number].address;
    let first = held(plan, flow, lookup, way.pop().unwrap_or(number));
    way.into_iter()
        .rev()
        .fold(first, |chain, later| chain.then(address(later), "uses it, and so waits too"))
}

fn earlier_read(
    plan: &Plan,
    flow: &mut Flow<'_>,
    lookup: &Lookup<'_>,
    number: usize,
) -> Option<usize> {
    let read = Some(&plan.history.reads[number]).filter(|read| read.has_unknown_arguments)?;
    let (module, block) = place_of(&read.address);
    let ends = flow.ends(&module, block, "");
    let blocks = || {
        ends.iter().filter_map(|end| {
            if let Origin::Block(block, _) = &end.origin { Some(block) } else { None }
        })
    };
    let reads_something_new =
        blocks().any(|block| lookup.change(block, &read.address, None, is_new).is_some());
    blocks().filter(|_| !reads_something_new).find_map(|block| lookup.read(block, &read.address))
}

fn held(plan: &Plan, flow: &mut Flow<'_>, lookup: &Lookup<'_>, number: usize) -> Chain {
    let read = &plan.history.reads[number];
    let (address, (module, block)) = (&read.address, place_of(&read.address));
    let ends = flow.ends(&module, block, "");
    // A known value that comes through a local value or a variable holds nothing back.
    let used = ends
        .iter()
        .filter(|end| end.through.is_empty() || read.has_unknown_arguments)
        .filter_map(|end| match &end.origin {
            Origin::Block(block, _) => lookup
                .change(block, address, None, is_new)
                .or_else(|| lookup.change(block, address, None, |_| true)),
            _ => None,
        });
    let used = used.max_by_key(|&number| is_new(&plan.changes[number]));
    let waits = Vec::from_iter(address.without_keys().prefixes().rev().filter_map(|block| {
        let wired = flow.wired(&block.to_string()).filter(|wired| !wired.waits_for.is_empty())?;
        let pending = wired.waits_for.iter().find_map(|target| {
            lookup.pending_within(&format!("{}{target}", place_of(&block).0), address)
        });
        Some((block, wired, pending))
    }));
    // What `depends_on` names may itself only wait for the change.
    let wait = waits
        .iter()
        .find(|(.., pending)| pending.is_some())
        .or(waits.first())
        .filter(|_| used.is_none());
    let pending =
        used.or(wait.and_then(|(.., pending)| *pending)).map(|number| &plan.changes[number]);
    let is_own = wait.is_none_or(|(block, ..)| block.is_data_source());
    let hold = Hold {
        waiting: wait.map(|(block, ..)| block.to_string()),
        pending: pending.map(|change| change.address.clone()),
        reads_something_new: read.has_unknown_arguments || (is_own && pending.is_some_and(is_new)),
    };
    let chain =
        pending.into_iter().fold(Chain::at(address, None, Start::Read(hold)), |chain, change| {
            chain.then(&change.address, fate(plan, change))
        });
    match (wait, pending) {
        (Some((block, wired, _)), _) => {
            let place = wired
                .depends_on_at
                .as_ref()
                .map(|at| format!(", {}:{}", visible(&at.file), at.line))
                .unwrap_or_default();
            let waiting = format!(
                "waits: depends_on names {}{place}",
                listed(wired.waits_for.iter().cloned())
            );
            chain.then(block, waiting).then(address, "is therefore not read until the apply")
        }
        (None, Some(_)) => chain.then(address, "refers to it, and so is not read until the apply"),
        (None, None) => chain.then(address, "is not read until the apply"),
    }
}

pub fn is_new(change: &Change) -> bool {
    matches!(change.action, Action::Create | Action::Replace)
}

pub fn fate(plan: &Plan, change: &Change) -> String {
    let paths = change.before.paths().chain(change.after.paths());
    let edited = paths.filter(|&path| {
        change.before.get(path) != change.after.get(path) && !plan.is_unknown(change, path)
    });
    let names = std::collections::BTreeSet::from_iter(edited.map(|path| argument(plan.text(path))));
    // A provider often keeps a longer copy of an argument, as `tags_all` is of `tags`.
    let own = names
        .iter()
        .filter(|name| !name.rsplit_once('_').is_some_and(|(start, _)| names.contains(start)));
    match (change.action, listed(own.map(|name| visible(name)))) {
        (Action::Create, _) => "is new".to_owned(),
        (Action::Replace, _) => "is replaced".to_owned(),
        (Action::Delete | Action::Forget, _) => "is removed".to_owned(),
        (_, names) if names.is_empty() => "is updated".to_owned(),
        (_, names) => format!("gets a new value for {names}"),
    }
}
