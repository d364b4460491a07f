//! A block stays, but gives its instances other keys for the same inputs.

use foldhash::HashSet;

use super::shared::blocks::{about, way_to_moves, where_to_add};
use super::shared::displacement::place;
use crate::analysis::revisions::comparison::{Comparison, Site};
use crate::analysis::revisions::trial::Trial;
use crate::analysis::revisions::trial::{Break, Caller, Misfit};
use crate::base::address::{Address, Key, Move};
use crate::finding::Finding;
use crate::finding::fix::Fix;
use crate::finding::rule::Rule;
use crate::lang::eval::Repeat;

pub const RULE: Rule = Rule {
    name: "changed_keys",
    summary: "A block's keys change for the same inputs",
    advice: "Keep the old keys, or add a moved block for each key that changes.",
};

pub fn of_block(comparison: &Comparison<'_>, site: &Site<'_>) -> Option<Finding> {
    let at_hand = site.breaks.iter().filter(|(trial, _)| trial.caller == Caller::AtHand);
    let at_hand: HashSet<&Address> =
        at_hand.flat_map(|(_, objects)| *objects).map(|object| &object.from).collect();
    // What the values at hand lose in plain sight is an edit to those values, and is judged as one.
    let counts = |trial: &Trial, object: &Break| match (object.cause, &trial.caller) {
        (Misfit::BlockIsGone, _) => false,
        (Misfit::OtherKindOfKey, _) => {
            comparison.is_reusable || object.is_uncertain || !at_hand.contains(&object.from)
        }
        (_, Caller::Sample { .. }) => !at_hand.contains(&object.from),
        _ => false,
    };
    let broken: Vec<&(&Trial, &[Break])> = site
        .breaks
        .iter()
        .filter(|(trial, objects)| objects.iter().any(|object| counts(trial, object)))
        .collect();
    let is_concrete = |objects: &[Break]| objects.iter().all(|object| !object.is_uncertain);
    let &&(witness, objects) =
        broken.iter().find(|(_, objects)| is_concrete(objects)).or(broken.first())?;

    let is_spared =
        |trial: &Trial| trial.tried.contains(site.block) && !trial.breaks.contains_key(site.block);
    let changes_kind = site.objects().any(|object| object.cause == Misfit::OtherKindOfKey);
    let is_shown = changes_kind
        || broken.iter().any(|(trial, objects)| {
            is_concrete(objects)
                && matches!(trial.caller, Caller::Sample { is_rewritten: false, .. })
        });
    let is_certain = is_shown && !comparison.trials.iter().any(is_spared);

    let block = site.block;
    let whom = if is_certain { "its callers'" } else { "some callers'" };
    let whom = if comparison.is_reusable { whom } else { "its" };
    let finding =
        Finding::error(RULE, format!("New keys for {block} would destroy {whom} objects"))
            .only_warning_if(!(is_certain || is_shown && comparison.is_reusable))
            .text(cause(comparison, block, changes_kind));
    let finding = match &witness.caller {
        Caller::Sample { assignments, .. } => finding.text("For example, with:").code(assignments),
        _ => finding,
    };
    let row = |object: &Break| {
        let fate = match &object.wanted {
            _ if object.cause == Misfit::ComputedKey => {
                "gets a key that a provider computes".to_owned()
            }
            Some(wanted) => format!("destroyed, and created again as {}", place(block, wanted)),
            None => "destroyed".to_owned(),
        };
        vec![place(block, &object.from), fate]
    };
    let cure = single_move(site).into_iter().collect::<Vec<_>>();
    // One stand-in for unknown keys would read as the only object at risk.
    let is_a_stand_in = !comparison.is_reusable && !is_concrete(objects);
    let finding = if is_a_stand_in { finding } else { finding.table(objects, row) };
    let finding = match cure.is_empty() {
        true => finding.remedy("No moved block here can cover every set of values, so keep the old keys, or move each object.").part(way_to_moves(comparison, site)),
        false => finding,
    };
    let facts = objects.iter().map(|object| {
        format!("{} {:?}", object.from, object.wanted.as_ref().map(Address::to_string))
    });
    let finding =
        about(block, facts, finding.fix(where_to_add(comparison), Fix::AddMoves(cure.clone())));
    Some(finding.mapped(cure, false))
}

fn cause(comparison: &Comparison<'_>, block: &Address, changes_kind: bool) -> String {
    let word = |repeat| match repeat {
        Some(Repeat::Count) => "count",
        Some(Repeat::ForEach) => "for_each",
        _ => "a single instance",
    };
    let [old, new] = [comparison.old, comparison.new].map(|side| word(side.outline.repeat(block)));
    if changes_kind && old != new {
        return format!(
            "It goes from {old} to {new}, and no moved block takes the old instances along."
        );
    }
    "The same inputs now give its instances other keys, and no moved block takes them along."
        .to_owned()
}

/// A block that only ever has one instance needs the same move for every caller.
fn single_move(site: &Site<'_>) -> Option<Move> {
    let mut samples =
        site.breaks.iter().filter(|(_, objects)| objects.iter().all(|object| !object.is_uncertain));
    let [only] = samples.next()?.0.cures.get(site.block)?.as_slice() else { return None };
    let is_fixed = |address: &Address| matches!(address.key(), Key::None | Key::Index(0));
    let agree = samples
        .all(|(trial, _)| trial.cures.get(site.block).is_some_and(|moves| moves.iter().eq([only])));
    (agree && is_fixed(&only.from) && is_fixed(&only.to)).then(|| only.clone())
}
