//! Would editing a collection make an existing index mean another object?

use super::Offence;
use crate::identity::naming::{Role, is_placement};
use crate::lint::names;
use crate::lint::trace::{
    CountIndex, Extent, Flow, Origin, Pick, Shape, Source, Traced, shapes_the_object, type_of,
};
use crate::report::words::visible;
use crate::report::{Finding, Rule, Severity};

/// What ties the number of instances to a list, from weak to strong.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    /// A plain number, but the list names the instances, or nothing else tells them apart.
    Implied,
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
    list: &'t Source,
    /// The counted block through which that list reaches this one.
    through: Option<&'t Source>,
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
) -> impl Iterator<Item = (&'t Extent, &'t Pick<'a>, &'t Source)> {
    let count = block.count.iter().filter(|count| !count.at_most_one);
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
            pick.collection.sources.iter().map(move |source| (count, pick, source))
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
        let numbers_itself = block.seen.numbers_itself || hangs_on_a_pool;
        for (count, pick, source) in picks(block) {
            match source.origin {
                Origin::Counted(leader) => followers[leader].push((number, count, pick, source)),
                _ => pending.extend(
                    tie(block, count, pick, source, numbers_itself)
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
            let tie = inherited(count, pick, block, evidence);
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
fn spreads(pick: &Pick<'_>, list: &Source) -> bool {
    is_placement(pick.context.key) || (pick.index.wraps && is_placement(&list.name))
}

/// Whether the source is a numbered pool that has the same count.
fn is_own_pool(trace: &Flow<'_>, count: &Extent, source: &Source) -> bool {
    let Origin::Counted(number) = source.origin else { return false };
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
    list: &Source,
    numbers_itself: bool,
) -> Option<Tie> {
    if count.scaled && spreads(pick, list) && (pick.index.wraps || block.seen.numbers_itself) {
        return None;
    }
    if count.lengths.contains(list) {
        return Some(Tie::Length);
    }
    if !count.lengths.is_empty() {
        let round_robin = pick.index.wraps && is_placement(pick.context.key);
        return Some(if round_robin { Tie::Indirect } else { Tie::Parallel });
    }
    if !matches!(list.origin, Origin::Input | Origin::Literal) {
        return None;
    }
    let role = pick.context.role(type_of(block.definition));
    if !spreads(pick, list)
        && count.counters.iter().any(|number| names::is_length_of(number, &list.name))
    {
        return Some(Tie::Indirect);
    }
    // Members that are called by their number are a pool, whatever lists supply their settings.
    if block.seen.numbered_name.is_some_and(|numbered| numbered >= role) {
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
        _ => !numbers_itself && (one_each || !spreads(pick, list)),
    };
    identifies.then_some(Tie::Implied)
}

/// The tie of a block that picks instances of `leader`, which is positional.
fn inherited(
    count: &Extent,
    pick: &Pick<'_>,
    leader: &Traced<'_>,
    evidence: Evidence<'_, '_>,
) -> Option<Tie> {
    match evidence.tie {
        Tie::Implied => None,
        _ if count.scaled && pick.index.wraps && is_placement(pick.context.key) => None,
        tie if count.lengths.contains(evidence.list) => Some(tie.max(Tie::Parallel)),
        tie if !count.lengths.is_empty() => Some(tie.min(Tie::Parallel)),
        _ => shares_a_number(leader, count).then_some(Tie::Indirect),
    }
}

fn hit<'a>(block: &Traced<'a>, evidence: Evidence<'_, 'a>) -> Option<Offence<'a>> {
    let Evidence { tie, pick, list, through } = evidence;
    let (definition, list) = (block.definition, list.called());
    let count = definition.get("count")?.bare();
    let route = through.map(|leader| format!(", through {}", leader.name)).unwrap_or_default();
    let title = format!("{} takes its identity from a position in {list}", definition.address);
    let finding = Finding::error(Rule::PositionalCount, title)
        .with_severity(if tie >= Tie::Parallel { Severity::Error } else { Severity::Warning })
        .text(format!(
            "Each instance gets its {} from {list} by count.index{route}. Remove, insert or reorder an \
             element, and the instances after it are destroyed or relabelled.",
            visible(pick.context.key)
        ))
        .text_if(tie < Tie::Parallel, format!(
            "count is not the length of {list}, so this may be a pool of interchangeable instances. \
             If it is, say so with `# guard:ignore positional_count`."
        ));
    Some(Offence { definition, spans: vec![count.span, pick.span], finding })
}
