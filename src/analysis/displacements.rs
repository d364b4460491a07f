//! Objects that the code still asks for, but not where the plan leaves them, gathered by the one edit
//! that displaced them.

use std::iter::successors;

use foldhash::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::matching::{Groups, Matching};
use crate::base::address::{Address, Key, Move};
use crate::change::model::{Action, Plan, block_path};

const MAX_TIES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// It is wanted at an address that is taken, or that no `moved` block can reach.
    Shift,
    Rename,
    /// A `moved` block takes it, or another object, to the wrong address.
    WrongMove,
}

/// What the plan does to an object.
#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    Destroyed,
    /// Updated in place, to this name if it has one.
    Relabelled(Option<String>),
    /// Given other arguments, and this name. The code does not show whether that replaces it.
    Rewritten(Option<String>),
    /// `ignore_changes` keeps it as it is.
    Untouched,
}

#[derive(Clone, Debug)]
pub struct Displaced {
    pub name: String,
    /// From where state has it, before any `moved` block, to where the code wants it.
    pub wanted: Move,
    pub fate: Fate,
    /// Where a `moved` block takes it instead.
    pub carried_to: Option<Address>,
    /// Whether a new object is created where it is wanted.
    pub recreated: bool,
    /// Several mappings fit, and `wanted.to` is only one of them. It must not be printed.
    pub ambiguous: bool,
}

/// An object that the code no longer asks for: the real cause of a shift.
#[derive(Clone, Debug)]
pub struct Dropped {
    pub name: String,
    pub address: Address,
    pub fate: Fate,
}

/// What stands in the way of a `moved` block.
#[derive(Clone, Copy)]
pub struct Obstacles {
    /// Terraform refuses a move from an address that is still declared.
    pub source_declared: bool,
    /// It ignores a move to an address that state already holds.
    pub target_stored: bool,
    /// Another `moved` block already puts some other object there.
    pub target_moved_to: bool,
}

impl Displaced {
    pub fn kind(&self, obstacles: Obstacles) -> Kind {
        if obstacles.source_declared || obstacles.target_stored || self.changes_index() {
            Kind::Shift
        } else if self.carried_to.is_some() || obstacles.target_moved_to {
            Kind::WrongMove
        } else {
            Kind::Rename
        }
    }

    /// No `moved` block works between two indexes of one block.
    fn changes_index(&self) -> bool {
        let Move { from, to } = &self.wanted;
        let mut keys = from.steps().iter().zip(to.steps()).map(|(a, b)| (&a.key, &b.key));
        from.same_block(to)
            && keys.all(|(a, b)| a == b || matches!((a, b), (Key::Index(_), Key::Index(_))))
    }
}

pub struct Displacement {
    /// The numbers of the changes that hold the object and the slot where it is wanted.
    pub object: usize,
    pub slot: usize,
    pub displaced: Displaced,
    pub kind: Kind,
    /// The block or module call in which the two addresses part, on either side.
    pub sites: [Address; 2],
}

pub struct DisplacementGroup {
    pub kind: Kind,
    /// By the block that they are in. The first block leads, and the others depend on it.
    pub blocks: Vec<Vec<Displacement>>,
}

impl DisplacementGroup {
    pub fn cases(&self) -> impl Iterator<Item = &Displacement> + Clone {
        self.blocks.iter().flatten()
    }

    pub fn lead(&self) -> &[Displacement] {
        self.blocks.first().map_or(&[], Vec::as_slice)
    }
}

/// `wanted` says of an object's change whether to report it, and `leads` whether it would make a
/// good headline.
pub fn find(
    plan: &Plan,
    matching: &Matching<'_>,
    wanted: impl Fn(usize) -> bool,
    leads: impl Fn(usize) -> bool + Sync,
) -> Vec<DisplacementGroup> {
    // `ignore_changes` may leave an object as it is, although its values pass to another address.
    // A dependent may show no change either, but it must go where its leader goes.
    let is_harmed = |number: usize| {
        let mut chain = successors(Some(number), |&follower| matching.matches[follower]?.leader);
        !plan.is_predicted || chain.any(|link| plan.changes[link].alters())
    };
    let displaced =
        |&number: &usize| matching.matches[number].is_some() && is_harmed(number) && wanted(number);
    let displaced: Vec<usize> = (0..plan.changes.len()).filter(displaced).collect();
    let cases: Vec<_> = displaced.par_iter().map(|&number| case(plan, matching, number)).collect();
    let cases: Vec<Displacement> = cases.into_iter().flatten().collect();
    let joined = join(plan, matching, &cases);
    let mut groups: Groups<_, Displacement> = Groups::default();
    for (number, case) in cases.into_iter().enumerate() {
        let edit = (joined.find(number), case.displaced.wanted.changes_type());
        groups.entry(edit).or_default().push(case);
    }
    let groups = Vec::from_iter(groups.into_values());
    groups.into_par_iter().map(|cases| by_block(plan, matching, cases, &leads)).collect()
}

fn by_block(
    plan: &Plan,
    matching: &Matching<'_>,
    cases: Vec<Displacement>,
    leads: impl Fn(usize) -> bool,
) -> DisplacementGroup {
    let has = |kind: &Kind| cases.iter().any(|case| case.kind == *kind);
    let kind = [Kind::Shift, Kind::WrongMove].into_iter().find(has).unwrap_or(Kind::Rename);
    let mut by_block: Groups<_, Displacement> = Groups::default();
    for case in cases {
        by_block.entry(plan.changes[case.object].block).or_default().push(case);
    }
    let mut blocks = Vec::from_iter(by_block.into_values());
    blocks.sort_by_cached_key(|block| {
        let destroys = block.iter().any(|case| case.displaced.fate == Fate::Destroyed);
        block.first().map(|case| {
            let follows = matching.matches[case.object].is_some_and(|found| found.leader.is_some());
            (follows, !leads(case.object), !destroys)
        })
    });
    DisplacementGroup { kind, blocks }
}

fn case(plan: &Plan, matching: &Matching<'_>, number: usize) -> Option<Displacement> {
    let found = matching.matches[number]?;
    let (object, slot) = (&plan.changes[number], &plan.changes[found.slot]);
    let wanted = Move { from: object.stored_address().clone(), to: slot.address.clone() };
    let displaced = Displaced {
        name: matching.name_or_id(number).unwrap_or_else(|| UNNAMED.to_owned()),
        fate: fate(plan, matching, number),
        carried_to: object.previous.as_ref().map(|_| object.address.clone()),
        recreated: matches!(slot.action, Action::Create | Action::Replace),
        ambiguous: found.ambiguous,
        wanted,
    };
    let Move { from, to } = &displaced.wanted;
    // A stray block may carry an object away from where it is wanted.
    let kind = if from == to {
        Kind::WrongMove
    } else {
        displaced.kind(Obstacles {
            source_declared: matching
                .change_at(from)
                .is_some_and(|number| plan.changes[number].is_declared()),
            target_stored: slot.is_stored() && slot.previous.is_none(),
            target_moved_to: slot.previous.is_some(),
        })
    };
    Some(Displacement {
        object: number,
        slot: found.slot,
        kind,
        sites: sites(from, to)?,
        displaced,
    })
}

/// For an object whose name is sensitive, or that has none.
pub const UNNAMED: &str = "(name not shown)";

pub fn fate(plan: &Plan, matching: &Matching<'_>, number: usize) -> Fate {
    let change = &plan.changes[number];
    let follows = matching.matches[number].is_some_and(|found| found.leader.is_some());
    if change.destroys() {
        Fate::Destroyed
    } else if !change.alters() && !follows {
        Fate::Untouched
    } else if plan.is_predicted {
        Fate::Rewritten(matching.name(number, &change.after))
    } else {
        Fate::Relabelled(matching.name(number, &change.after))
    }
}

fn sites(from: &Address, to: &Address) -> Option<[Address; 2]> {
    let (a, b) = (from.steps(), to.steps());
    let lengths = if from.same_block(to) {
        [a.iter().zip(b).position(|(a, b)| a != b).map_or(a.len(), |at| at + 1); 2]
    } else {
        let shared = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
        [a.len(), b.len()].map(|length| length - shared.min(a.len() - 1).min(b.len() - 1))
    };
    let site = |steps: &[_]| Some(Address::new(steps, &[])?.with_key(Key::None));
    Some([site(&a[..lengths[0]])?, site(&b[..lengths[1]])?])
}

/// Cases belong together if they share a site, if one follows the other, if they go between the
/// same two modules, or if their blocks are tied in the code and their keys change alike.
fn join(plan: &Plan, matching: &Matching<'_>, cases: &[Displacement]) -> UnionFind<usize> {
    let mut joined = UnionFind::new(cases.len());
    let site_path = |case: &Displacement, side: usize| block_path(case.sites[side].steps());
    // The cases of one block come in a row, and the paths of one stand for those of all.
    let runs = || cases.chunk_by(lie_alike);
    let shifts = runs().map(|run| &run[0]).filter(|case| case.kind == Kind::Shift);
    let shifted: HashSet<String> =
        shifts.flat_map(|case| [0, 1].map(|side| site_path(case, side))).collect();
    let mut first_with: HashMap<String, usize> = HashMap::default();
    let mut first = 0;
    for run in runs() {
        // The fix of a shift renames a block, which concerns everything that enters or leaves it.
        let Move { from, to } = &run[0].displaced.wanted;
        let around = [from, to].map(|address| block_path(address.steps()));
        let around = around.iter().flat_map(|path| {
            path.match_indices('.').map(|(at, _)| &path[..at]).chain([path.as_str()])
        });
        let renamed = around.filter(|path| shifted.contains(*path)).map(str::to_owned);
        for site in renamed.chain([site_path(&run[0], 0)]) {
            joined.union(first, *first_with.entry(site).or_insert(first));
        }
        for number in first + 1..first + run.len() {
            joined.union(number, first);
        }
        first += run.len();
    }
    let by_object: HashMap<usize, usize> = cases.iter().map(|case| case.object).zip(0..).collect();
    let (mut first_over, mut first_between) = (HashMap::default(), HashMap::default());
    for (number, case) in cases.iter().enumerate() {
        let leader = matching.matches[case.object].and_then(|found| found.leader);
        if let Some(&leader) = leader.and_then(|object| by_object.get(&object)) {
            joined.union(number, leader);
        }
        let (Move { from, to }, slot) = (&case.displaced.wanted, &plan.changes[case.slot]);
        if from.module() != to.module() && !from.same_block(to) {
            joined.union(
                number,
                *first_between.entry((from.module(), to.module())).or_insert(number),
            );
        }
        if let Some(block) = plan.configuration(slot).filter(|_| from.key() != to.key()) {
            let own = [to.last_block()].into_iter();
            for tie in block
                .repeated_over
                .iter()
                .chain(&block.parents)
                .map(|name| &**name)
                .chain(own)
                .take(MAX_TIES)
            {
                joined.union(
                    number,
                    *first_over.entry((to.module(), tie, from.key(), to.key())).or_insert(number),
                );
            }
        }
    }
    joined
}

/// Whether both go between the same blocks, for the same reason.
fn lie_alike(one: &Displacement, other: &Displacement) -> bool {
    let [ours, theirs] = [one, other].map(|Displacement { displaced, sites, .. }| {
        [&displaced.wanted.from, &displaced.wanted.to, &sites[0], &sites[1]]
    });
    one.kind == other.kind && ours.iter().zip(theirs).all(|(ours, theirs)| ours.same_block(theirs))
}
