//! What the findings of `index_shift`, `unmoved_rename` and `wrong_move` share. `block` is always the
//! address, without its last key, that the message is about.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::scope::{Flagged, Scope};
use crate::analysis::displacements::{Displaced, DisplacementGroup, Dropped, Fate, UNNAMED, fate};
use crate::analysis::matching::Doubt;
use crate::analysis::merge::Merger;
use crate::base::address::{Address, Key, Move};
use crate::base::words::{bare, by_number, count, listed, listed_quoted};
use crate::change::model::block_path;
use crate::finding::Finding;

/// So many blocks are named, whatever room that leaves.
const MOST_BLOCKS: usize = 30;

pub struct Index<'a> {
    pub merger: Merger<'a>,
    /// From the path of a block or module call to the changes within it.
    within: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Index<'a> {
    pub fn new(scope: &Scope<'a>, merger: Merger<'a>) -> Self {
        let mut within: HashMap<&str, Vec<usize>> = HashMap::default();
        for (number, change) in
            scope.plan.changes.iter().enumerate().filter(|(_, change)| !change.deposed)
        {
            let (path, mut end) = (scope.plan.text(change.block), 0);
            for step in change.address.steps() {
                end += step.block.len() + usize::from(end > 0);
                within.entry(&path[..end]).or_default().push(number);
            }
        }
        Self { merger, within }
    }

    pub fn within(&self, path: &str) -> &[usize] {
        self.within.get(path).map_or(&[], Vec::as_slice)
    }
}

/// The block or module call that the finding is about.
pub fn site(group: &DisplacementGroup) -> Option<&Address> {
    group.lead().first().map(|case| &case.sites[0])
}

pub fn lead(group: &DisplacementGroup) -> Vec<Displaced> {
    group.lead().iter().map(|case| case.displaced.clone()).collect()
}

pub fn dropped(scope: &Scope<'_>, number: usize) -> Dropped {
    Dropped {
        name: scope.matching.name_or_id(number).unwrap_or_else(|| UNNAMED.to_owned()),
        address: scope.change(number).stored_address().clone(),
        fate: fate(scope.plan, &scope.matching, number),
    }
}

/// The moves that are beyond doubt.
pub fn certain<'a>(displaced: impl IntoIterator<Item = &'a Displaced>) -> Vec<Move> {
    let sure = displaced
        .into_iter()
        .filter(|object| !object.ambiguous && object.wanted.from != object.wanted.to);
    sure.map(|object| object.wanted.clone()).collect()
}

pub fn with_dependents(finding: Finding, group: &DisplacementGroup) -> Finding {
    let dependents = group.blocks.get(1..).unwrap_or_default();
    if dependents.is_empty() {
        return finding;
    }
    finding
        .text(format!(
            "The same goes for {}:",
            by_number(dependents.len(), "this block", "these blocks")
        ))
        .headed_table(&[], MOST_BLOCKS, dependents, |block| {
            let path = block.first().map(|case| block_path(case.displaced.wanted.from.steps()));
            let cases = || block.iter().map(|case| &case.displaced);
            let names = cases().filter(|case| case.name != UNNAMED).map(|case| bare(&case.name));
            vec![path.unwrap_or_default(), tally(cases()), listed(names)]
        })
}

/// The blocks of code that these are instances of, each with the last of its instances.
pub fn block_paths<'a>(
    addresses: impl Iterator<Item = &'a Address>,
) -> BTreeMap<String, &'a Address> {
    let addresses = Vec::from_iter(addresses);
    let distinct = addresses.chunk_by(|one, next| one.same_block(next)).filter_map(<[_]>::last);
    distinct.map(|&address| (block_path(address.steps()), address)).collect()
}

pub fn title_of(lead: &str, group: &DisplacementGroup) -> Option<String> {
    let others = block_paths(group.cases().map(|case| &case.sites[0])).len() - 1;
    Some(title(lead, site(group)?, others, group.cases().map(|case| &case.displaced)))
}

pub fn finish(group: &DisplacementGroup, finding: Finding) -> Option<Flagged> {
    let ambiguous = group.cases().any(|case| case.displaced.ambiguous);
    let finding = if ambiguous { finding.explained(NO_GUESS) } else { finding };
    let finding = finding
        .about(site(group)?)
        .mapped(certain(group.cases().map(|case| &case.displaced)), ambiguous);
    Some(Flagged::losing(finding, group.cases().map(|case| case.object).collect()))
}

/// The end of a finding of `guard_instances`. It has no line to paste, which would compete with the
/// real fix, and destroy data.
pub fn finish_remembered(finding: Finding, displaced: &[Displaced]) -> Finding {
    let places = displaced.iter().flat_map(|object| {
        let carried_to = object.carried_to.as_ref().map(ToString::to_string);
        let fate = if object.fate == Fate::Destroyed { "destroyed" } else { "relabelled" };
        [object.wanted.from.to_string(), carried_to.unwrap_or_default(), fate.to_owned()]
    });
    finding.identified_by(places).remedy(format!(
        "If {} may really be lost, add {} to allow_destroy.",
        listed_quoted(displaced.iter().map(|case| case.name.as_str())),
        by_number(displaced.len(), "it", "them"),
    ))
}

/// A warning about pairs that may be one object, or two. It offers no fix.
pub fn doubt(
    scope: &Scope<'_>,
    doubts: &[&Doubt],
    advice: &str,
    start: impl FnOnce(String) -> Finding,
) -> Flagged {
    let block = scope.change(doubts[0].object).stored_address().with_key(Key::None);
    let row = |doubt: &&Doubt| {
        let (from, to) =
            (scope.change(doubt.object).stored_address(), &scope.change(doubt.slot).address);
        vec![place(&block, from), format!("may belong at {}", place(&block, to))]
    };
    let finding = start(format!("{} of {block}", count(doubts.len(), "object")))
        .table(doubts, row)
        .remedy(advice);
    let changes = doubts.iter().flat_map(|doubt| [doubt.object, doubt.slot]).collect();
    Flagged::about(finding.about(&block).mapped(Vec::new(), true), changes)
}

pub const NO_GUESS: &str = "Several mappings fit some of these objects, so guard prints no \
    blocks for those. Find out which object is which, and write their moved blocks by hand: a \
    clean plan does not prove a mapping.";

/// The worst loss comes first. `displaced` holds the objects of `block` and of the other blocks.
pub fn title<'a>(
    lead: &str,
    block: &Address,
    other_blocks: usize,
    displaced: impl Iterator<Item = &'a Displaced>,
) -> String {
    let others = if other_blocks == 0 {
        String::new()
    } else {
        format!(" and {}", count(other_blocks, "other block"))
    };
    let objects =
        |number| if number == 1 { "an object".to_owned() } else { count(number, "object") };
    let harm = match Losses::of(displaced) {
        Losses { destroyed, altered: 0, .. } => format!("destroy {} you kept", objects(destroyed)),
        Losses { destroyed: 0, altered, verbs: [verb, _] } => {
            format!("{verb} {} you kept", objects(altered))
        }
        Losses { destroyed, altered, verbs: [verb, _] } => {
            format!("destroy {} you kept, and {verb} {altered} more", objects(destroyed))
        }
    };
    format!("{lead} {block}{others} would {harm}")
}

/// Such as "2 destroyed, 1 relabelled".
pub fn tally<'a>(displaced: impl Iterator<Item = &'a Displaced>) -> String {
    let Losses { destroyed, altered, verbs: [_, verb] } = Losses::of(displaced);
    let parts =
        [(destroyed, "destroyed"), (altered, verb)].into_iter().filter(|(number, _)| *number > 0);
    parts.map(|(number, fate)| format!("{number} {fate}")).collect::<Vec<_>>().join(", ")
}

struct Losses {
    destroyed: usize,
    altered: usize,
    /// What happens to the altered ones, in the present and the past.
    verbs: [&'static str; 2],
}

impl Losses {
    fn of<'a>(displaced: impl Iterator<Item = &'a Displaced>) -> Self {
        let mut losses = Self { destroyed: 0, altered: 0, verbs: ["relabel", "relabelled"] };
        for object in displaced {
            *if object.fate == Fate::Destroyed {
                &mut losses.destroyed
            } else {
                &mut losses.altered
            } += 1;
            if matches!(object.fate, Fate::Rewritten(_)) {
                losses.verbs = ["replace or relabel", "replaced or relabelled"];
            }
        }
        losses
    }
}

pub enum Row<'a> {
    Dropped(&'a Dropped),
    Displaced(&'a Displaced),
}

impl Row<'_> {
    pub fn address(&self) -> &Address {
        match self {
            Self::Dropped(object) => &object.address,
            Self::Displaced(case) => &case.wanted.from,
        }
    }

    /// Where the object is, its name, and what happens to it.
    pub fn cells(&self, block: &Address) -> [String; 3] {
        let (name, fate) = match self {
            Self::Dropped(object) => (&object.name, dropped_fate(object)),
            Self::Displaced(case) => (&case.name, displaced_fate(block, case)),
        };
        [place(block, self.address()), bare(name), fate]
    }
}

/// The causes come first, so that they are never the rows that a long table leaves out.
pub fn rows<'a>(
    displaced: &'a [Displaced],
    dropped: &'a [Dropped],
) -> impl Iterator<Item = Row<'a>> {
    const CAUSES_FIRST: usize = 4;
    let (first, rest) = dropped.split_at(dropped.len().min(CAUSES_FIRST));
    (first.iter().map(Row::Dropped))
        .chain(displaced.iter().map(Row::Displaced))
        .chain(rest.iter().map(Row::Dropped))
}

pub fn table(
    finding: Finding,
    block: &Address,
    displaced: &[Displaced],
    dropped: &[Dropped],
) -> Finding {
    finding.table(rows(displaced, dropped), |row| row.cells(block).into())
}

fn dropped_fate(object: &Dropped) -> String {
    match &object.fate {
        Fate::Destroyed => "removed from the list".to_owned(),
        Fate::Rewritten(_) => format!("removed from the list, and {}", outcome(&object.fate)),
        fate => format!("removed from the list, but lives on, {}", outcome(fate)),
    }
}

fn displaced_fate(block: &Address, object: &Displaced) -> String {
    let outcome = outcome(&object.fate);
    let target = if object.ambiguous {
        "one of several addresses".to_owned()
    } else {
        place(block, &object.wanted.to)
    };
    match &object.carried_to {
        Some(wrong) => {
            format!("moved to {} and {outcome}; it belongs at {target}", place(block, wrong))
        }
        None if object.recreated && object.fate == Fate::Destroyed => {
            format!("still listed, but destroyed and created again as {target}")
        }
        None => format!("still listed, but {outcome}; its name passes to {target}"),
    }
}

fn outcome(fate: &Fate) -> String {
    match fate {
        Fate::Destroyed => "destroyed".to_owned(),
        Fate::Relabelled(Some(name)) => format!("relabelled as {}", bare(name)),
        Fate::Relabelled(None) => "relabelled".to_owned(),
        Fate::Rewritten(Some(name)) => format!("replaced or relabelled as {}", bare(name)),
        Fate::Rewritten(None) => "replaced or relabelled".to_owned(),
        Fate::Untouched => "left as it is by ignore_changes".to_owned(),
    }
}

/// What lies in an instance of `block` from its key on, and anything else by its whole address.
pub fn place(block: &Address, address: &Address) -> String {
    match address.steps().strip_prefix(block.module()) {
        Some([instance, inside @ ..])
            if instance.block == block.last_block()
                && instance.key != Key::None
                && *block.key() == Key::None =>
        {
            match Address::new(inside, &[]) {
                Some(inside) => format!("{}.{inside}", instance.key),
                None => instance.key.to_string(),
            }
        }
        _ => address.to_string(),
    }
}
