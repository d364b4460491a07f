//! A shift that `ignore_changes` hides. The instances keep their old values, so the plan only
//! deletes the last one, as if that had left the list. The list in the plan's variables shows better.

use foldhash::HashSet;

use crate::analysis::matching::group;
use crate::base::address::Key;
use crate::base::words::{bare, count};
use crate::change::model::Action;
use crate::finding::rule::Rule;
use crate::finding::{Advice, Finding};
use crate::judge::changes::context::{Context, Flagged};

pub fn find(context: &Context<'_>) -> Vec<Flagged> {
    let plan = context.plan;
    let is_counted = |number: &usize| {
        let change = context.change(*number);
        matches!(change.address.key(), Key::Index(_)) && change.is_stored()
    };
    let counted = (0..plan.changes.len()).filter(|_| !plan.lists.is_empty()).filter(is_counted);
    let blocks = group(counted, |number| {
        (context.change(number).address.module(), context.change(number).block)
    });
    blocks.values().filter_map(|members| of_block(context, members)).collect()
}

fn of_block(context: &Context<'_>, members: &[usize]) -> Option<Flagged> {
    let (plan, matching) = (context.plan, &context.matching);
    let goes = |number: usize| context.change(number).action == Action::Delete;
    let last = *members.iter().find(|&&number| goes(number) && !context.is_excused(number))?;
    let variable = plan.configuration(context.change(last))?.counted_by.as_deref()?;
    let list = plan.lists.get(variable)?;
    let held_name = |&number: &usize| {
        let change = context.change(number);
        let name = matching.name(number, &change.before)?;
        let is_held = goes(number) || matching.name(number, &change.after)? == name;
        (is_held && matching.matches[number].is_none()).then_some(name)
    };
    let names: Vec<String> = members.iter().map(held_name).collect::<Option<_>>()?;
    let entries: Vec<HashSet<&str>> = names
        .iter()
        .map(|name| phrases(name).filter(|part| list.contains(*part)).collect())
        .collect();
    // An entry that several names hold, such as a team, says nothing about one of them.
    let holders = group(entries.iter().flatten(), |entry| *entry);
    let is_listed = |at: usize| entries[at].iter().any(|entry| holders[entry].len() == 1);
    let (lost, kept): (Vec<usize>, Vec<usize>) =
        (0..members.len()).partition(|&at| goes(members[at]));
    let left: Vec<usize> = kept.into_iter().filter(|&at| !is_listed(at)).collect();
    if left.len() != lost.len() || !lost.iter().all(|&at| is_listed(at)) {
        return None;
    }

    let block = context.change(last).address.with_key(Key::None);
    let rows = (left.iter().map(|&at| (at, "removed from the list, but left as it is")))
        .chain(lost.iter().map(|&at| (at, "still listed, but destroyed")));
    let title =
        format!("Index shift in {block} would destroy {} you kept", count(lost.len(), "object"));
    let finding = Finding::error(Rule::INDEX_SHIFT, title)
        .text(format!("The instances do not follow var.{variable}, as under ignore_changes, so a shorter list costs the last one, whichever entry left:"))
        .table(rows, |(at, fate)| {
            vec![context.change(members[at]).address.key().to_string(), bare(&names[at]), fate.to_owned()]
        })
        .remedy(Advice::Migrate(vec![block.without_keys().to_string()]));
    let lost = lost.into_iter().map(|at| members[at]).collect();
    Some(Flagged::explaining(finding.about(&block), lost))
}

/// Each run of whole words in a name: `acme`, `acme-bob` and `bob`.
fn phrases(name: &str) -> impl Iterator<Item = &str> {
    let gaps = || name.match_indices(|letter: char| !letter.is_alphanumeric());
    let starts = [0].into_iter().chain(gaps().map(|(at, gap)| at + gap.len()));
    starts.flat_map(move |start| {
        let ends = gaps().map(|(at, _)| at).chain([name.len()]);
        ends.filter(move |&end| end > start).map(move |end| &name[start..end])
    })
}
