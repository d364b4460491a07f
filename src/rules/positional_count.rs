//! Would editing a collection make an existing index mean another object?

use super::on_code::Offence;
use crate::analysis::positions::names;
use crate::analysis::positions::{
    CountIndex, Extent, Facts, Flow, ListSource, Pick, Provenance, Shape, Traced,
    shapes_the_object, type_of,
};
use crate::base::words::visible;
use crate::finding::Finding;
use crate::finding::rule::Rule;
use crate::knowledge::naming::{Role, is_placement};
use crate::lang::load::Kind;

pub const RULE: Rule = Rule {
    name: "positional_count",
    summary: "Instances take their identity from a list by count.index",
    advice: "Use for_each with a name as the key, and add moved blocks for existing objects.",
};

/// What ties the number of instances to a list, from weak to strong.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    /// A plain number, but the list names the instances, or nothing else tells them apart.
    Implied,
    /// The length of this very list, which has one item so far.
    LengthOfOne,
    /// A number that is named for the list, or the length of some other list.
    Indirect,
    /// The length of a list that the instances line up with.
    Parallel,
    /// The length of this very list.
    Length,
}

#[derive(Clone, Copy)]
struct Evidence<'t, 'a> {
    tie: Tie,
    pick: &'t Pick<'a>,
    /// The list that a user edits.
    list: &'t ListSource,
    /// The counted block through which that list reaches this one.
    through: Option<&'t ListSource>,
}

/// What all of a block's picks together say about it.
#[derive(Clone, Copy)]
struct Layout {
    hangs_on_a_pool: bool,
    is_a_grid: bool,
}

pub fn find<'a>(trace: &Flow<'a>) -> Vec<Offence<'a>> {
    let judged = trace
        .blocks
        .iter()
        .zip(evidence_by_block(trace))
        .filter(|(block, _)| block.definition.holds_objects());
    judged.filter_map(|(block, evidence)| hit(block, evidence?)).collect()
}

/// Each pick by `count.index`, once for each collection that it reaches.
fn picks<'t, 'a>(
    block: &'t Traced<'a>,
) -> impl Iterator<Item = (&'t Extent, &'t Pick<'a>, &'t ListSource)> {
    let count =
        block.count.iter().filter(|count| !count.at_most_one || !count.lists_of_one.is_empty());
    count.flat_map(move |count| {
        let picks = block.seen.picks.iter().filter(|pick| match pick.index.count_index {
            Some(CountIndex::Itself) => true,
            // A picked value may be an index into another list, or merely a key.
            Some(CountIndex::Picked) => {
                !count.lengths.is_empty() && pick.collection.shape != Shape::Map
            }
            None => false,
        });
        let picks = picks.filter(|pick| shapes_the_object(pick.context.argument));
        picks.flat_map(move |pick| {
            let Facts { sources, length, .. } = &pick.collection;
            let lists = if sources.is_empty() { &length.lists_of_one } else { sources };
            lists.iter().map(move |source| (count, pick, source))
        })
    })
}

fn evidence_by_block<'t, 'a>(trace: &'t Flow<'a>) -> Vec<Option<Evidence<'t, 'a>>> {
    let mut strongest: Vec<Option<Evidence<'t, 'a>>> = vec![None; trace.blocks.len()];
    let mut followers = vec![Vec::new(); trace.blocks.len()];
    let mut pending = Vec::new();
    for (number, block) in trace.blocks.iter().enumerate() {
        let hangs_on_a_pool =
            picks(block).any(|(count, _, source)| is_own_pool(trace, count, source));
        let layout = Layout { hangs_on_a_pool, is_a_grid: is_a_grid(block) };
        for (count, pick, source) in picks(block) {
            match source.origin {
                Provenance::Counted(leader) => {
                    followers[leader].push((number, count, pick, source))
                }
                _ => pending.extend(
                    tie(block, count, pick, source, layout)
                        .map(|tie| (number, Evidence { tie, pick, list: source, through: None })),
                ),
            }
        }
    }
    // Evidence only ever gets stronger, so each block's followers are visited a few times at most.
    pending.reverse();
    while let Some((number, evidence)) = pending.pop() {
        let block = &trace.blocks[number];
        if strongest[number].is_some_and(|known| rank(block, &known) >= rank(block, &evidence)) {
            continue;
        }
        strongest[number] = Some(evidence);
        for &(follower, count, pick, leader) in &followers[number] {
            let tie = inherited(&trace.blocks[follower], count, pick, block, evidence);
            pending.extend(
                tie.map(|tie| {
                    (follower, Evidence { tie, pick, through: Some(leader), ..evidence })
                }),
            );
        }
    }
    strongest
}

/// The strongest tie decides. Among equals, the pick that makes the clearest message wins.
fn rank(block: &Traced<'_>, evidence: &Evidence<'_, '_>) -> impl Ord {
    let Evidence { tie, pick, through, .. } = evidence;
    let same_size =
        block.count.as_ref().is_some_and(|count| count.lengths == pick.collection.length.lengths);
    (
        *tie,
        same_size,
        through.is_none(),
        pick.context.role(type_of(block.definition)) >= Role::Label,
    )
}

/// Whether the pick only says where an instance runs.
fn spreads(pick: &Pick<'_>, list: &ListSource) -> bool {
    let key = pick.context.key;
    is_placement(key) || (pick.index.wraps && is_placement(&list.name) && !names::is_a_range(key))
}

/// Whether each instance is one pair: `count.index / n` picks a thing, and the remainder its partner.
fn is_a_grid(block: &Traced<'_>) -> bool {
    picks(block).any(|(_, pick, list)| {
        pick.index.is_divided && !is_placement(pick.context.key) && !is_placement(&list.name)
    })
}

/// Whether the source is a numbered pool that has the same count.
fn is_own_pool(trace: &Flow<'_>, count: &Extent, source: &ListSource) -> bool {
    let Provenance::Counted(number) = source.origin else { return false };
    let pool = &trace.blocks[number];
    pool.is_numbered_pool() && shares_a_number(pool, count)
}

fn shares_a_number(block: &Traced<'_>, count: &Extent) -> bool {
    block.count.iter().flat_map(|own| &own.counters).any(|number| count.counters.contains(number))
}

fn tie(
    block: &Traced<'_>,
    count: &Extent,
    pick: &Pick<'_>,
    list: &ListSource,
    layout: Layout,
) -> Option<Tie> {
    if count.lists_of_one.contains(list) && pick.collection.sources.is_empty() {
        return (!count.scaled || !spreads(pick, list)).then_some(Tie::LengthOfOne);
    }
    if count.at_most_one || pick.collection.sources.is_empty() {
        return None;
    }
    let is_spread = spreads(pick, list) && (pick.index.wraps || block.seen.numbers_itself);
    if count.scaled && is_spread && !layout.is_a_grid {
        return None;
    }
    if count.lengths.contains(list) {
        return Some(Tie::Length);
    }
    if !count.lengths.is_empty() {
        let round_robin = pick.index.wraps && is_placement(pick.context.key);
        return Some(if round_robin { Tie::Indirect } else { Tie::Parallel });
    }
    // What a resource or a module makes may well be a pool. What a data source finds can change.
    let is_looked_up = list.name.starts_with("data.")
        && !is_placement(&list.name)
        && !is_placement(pick.context.key);
    if !matches!(list.origin, Provenance::Input | Provenance::Literal) && !is_looked_up {
        return None;
    }
    let role = pick.context.role(type_of(block.definition));
    if !spreads(pick, list)
        && count.counters.iter().any(|number| names::is_length_of(number, &list.name))
    {
        return Some(Tie::Indirect);
    }
    // Members that are called by their number are a pool, whatever lists supply their settings.
    // But a name that has an element of its own beside the number changes with that element.
    let has_own_element = !pick.index.wraps && !is_placement(&list.name);
    if block
        .seen
        .numbered_name
        .is_some_and(|numbered| numbered > role || (numbered == role && !has_own_element))
    {
        return None;
    }
    let is_written_out = |number: &str| *number == *block.definition.address;
    let named_for_it = |number: &str| {
        !is_written_out(number)
            && names::counts(number, &list.name)
            && (is_placement(number) || !spreads(pick, list))
    };
    if count.counters.iter().any(|number| named_for_it(number)) {
        return Some(Tie::Indirect);
    }
    // `list[count.index]` fails past the end, so there is an element for each instance. So there
    // is, most likely, where the author has counted them by hand.
    let one_each = !pick.index.wraps || count.counters.iter().all(|number| is_written_out(number));
    let identifies = match role {
        _ if pick.index.cycles => false,
        Role::Name | Role::Label => true,
        Role::Setting => false,
        _ if layout.hangs_on_a_pool => false,
        // A priority or a slot only puts the elements in order. A module may make a name of it.
        _ if block.seen.numbers_itself => {
            !block.seen.numbers_its_text
                && block.definition.kind == Kind::Resource
                && has_own_element
                && !spreads(pick, list)
        }
        _ => one_each || !spreads(pick, list),
    };
    identifies.then_some(Tie::Implied)
}

/// The tie of a block that picks instances of `leader`, which is positional.
fn inherited(
    follower: &Traced<'_>,
    count: &Extent,
    pick: &Pick<'_>,
    leader: &Traced<'_>,
    evidence: Evidence<'_, '_>,
) -> Option<Tie> {
    match evidence.tie {
        Tie::Implied => None,
        Tie::LengthOfOne => count.lists_of_one.contains(evidence.list).then_some(Tie::LengthOfOne),
        _ if count.at_most_one => None,
        _ if count.scaled && pick.index.wraps && is_placement(pick.context.key) => None,
        tie if count.lengths.contains(evidence.list) => Some(tie.max(Tie::Parallel)),
        tie if !count.lengths.is_empty() => Some(tie.min(Tie::Parallel)),
        _ if shares_a_number(leader, count) => Some(Tie::Indirect),
        // Counted apart, but with one of the leader's instances each, and nothing else to go by.
        tie => {
            let is_a_switch = count.counters.iter().all(|number| names::is_a_switch(number));
            let is_a_pool = follower.seen.numbers_its_text
                || pick.index.wraps
                || is_placement(pick.context.key);
            (tie >= Tie::Parallel && !is_a_switch && !is_a_pool).then_some(Tie::Implied)
        }
    }
}

/// Instances that each have a name from a list are no pool, however they are counted.
fn takes_its_name(block: &Traced<'_>, pick: &Pick<'_>, list: &ListSource) -> bool {
    let is_a_name = pick.context.role(type_of(block.definition)) >= Role::Label
        || (names::is_a_list_of_names(&list.name)
            && !pick.index.wraps
            && !block.seen.numbers_itself);
    is_a_name
        && block.seen.numbered_name.is_none()
        && !pick.index.cycles
        && !is_placement(&list.name)
}

fn hit<'a>(block: &Traced<'a>, evidence: Evidence<'_, 'a>) -> Option<Offence<'a>> {
    let Evidence { tie, pick, list, through } = evidence;
    let is_counted_apart = matches!(tie, Tie::Implied | Tie::Indirect);
    let is_named = is_counted_apart && through.is_none() && takes_its_name(block, pick, list);
    let (definition, list) = (block.definition, list.called());
    let count = definition.get("count")?.bare();
    let route = through.map(|leader| format!(", through {}", leader.name)).unwrap_or_default();
    let title = format!("{} takes its identity from a position in {list}", definition.address);
    let finding = Finding::error(RULE, title)
        .only_warning_if(tie < Tie::Parallel && !is_named)
        .text(format!(
            "Each instance gets its {} from {list} by count.index{route}. Remove, insert or reorder an \
             element, and the instances after it are destroyed or relabelled.",
            visible(pick.context.key)
        ))
        .text_if(tie == Tie::LengthOfOne, "The list has one element so far, so this starts when another is put before it.")
        .text_if(is_counted_apart && !is_named, format!(
            "count is not the length of {list}, so this may be a pool of interchangeable instances. \
             If it is, say so with `# guard:ignore positional_count`."
        ));
    Some(Offence { definition, spans: vec![count.span, pick.span], finding })
}
