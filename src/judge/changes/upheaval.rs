//! Gathers displaced objects by the one edit that displaced them.

use std::iter::successors;

use foldhash::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use crate::analysis::matching::{Groups, Matching};
use crate::base::address::{Address, Key, Move};
use crate::change::model::{Action, Plan, block_path};
use crate::finding::rule::Rule;
use crate::judge::displaced::{Displaced, Fate, Obstacles};

const MAX_TIES: usize = 32;

pub struct Displacement {
    /// The numbers of the changes that hold the object and the slot where it is wanted.
    pub object: usize,
    pub slot: usize,
    pub displaced: Displaced,
    pub rule: Rule,
    /// The block or module call in which the two addresses part, on either side.
    pub sites: [Address; 2],
}

pub struct Upheaval {
    pub rule: Rule,
    /// By the block that they are in. The first block leads, and the others depend on it.
    pub blocks: Vec<Vec<Displacement>>,
}

impl Upheaval {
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
) -> Vec<Upheaval> {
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
    let mut upheavals: Groups<_, Displacement> = Groups::default();
    for (number, case) in cases.into_iter().enumerate() {
        let upheaval = (joined.find(number), case.displaced.wanted.changes_type());
        upheavals.entry(upheaval).or_default().push(case);
    }
    let upheavals = Vec::from_iter(upheavals.into_values());
    upheavals.into_par_iter().map(|cases| upheaval(plan, matching, cases, &leads)).collect()
}

fn upheaval(
    plan: &Plan,
    matching: &Matching<'_>,
    cases: Vec<Displacement>,
    leads: impl Fn(usize) -> bool,
) -> Upheaval {
    let has = |rule: &Rule| cases.iter().any(|case| case.rule == *rule);
    let rule =
        [Rule::INDEX_SHIFT, Rule::WRONG_MOVE].into_iter().find(has).unwrap_or(Rule::UNMOVED_RENAME);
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
    Upheaval { rule, blocks }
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
    let rule = if from == to {
        Rule::WRONG_MOVE
    } else {
        displaced.rule(Obstacles {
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
        rule,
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
    let shifts = runs().map(|run| &run[0]).filter(|case| case.rule == Rule::INDEX_SHIFT);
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
    one.rule == other.rule && ours.iter().zip(theirs).all(|(ours, theirs)| ours.same_block(theirs))
}
