//! Gathers displaced objects by the one edit that displaced them.

use foldhash::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::matching::{Matching, group};
use super::model::{Action, Plan, block_path};
use crate::address::{Address, Key, Move};
use crate::identity::{Displaced, Fate, Obstacles};
use crate::report::Rule;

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

pub struct Cause {
    pub rule: Rule,
    /// By the block that they are in. The first block leads, and the others depend on it.
    pub blocks: Vec<Vec<Displacement>>,
}

impl Cause {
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
    wanted: impl Fn(usize) -> bool + Sync,
    leads: impl Fn(usize) -> bool,
) -> Vec<Cause> {
    let cases: Vec<Displacement> = (0..plan.changes.len())
        .into_par_iter()
        .filter(|&it| wanted(it))
        .filter_map(|it| case(plan, matching, it))
        .collect();
    let joined = join(plan, matching, &cases);
    let causes = group(0..cases.len(), |case| {
        (joined.find(case), cases[case].displaced.wanted.changes_type())
    });
    let mut cases: Vec<Option<Displacement>> = cases.into_iter().map(Some).collect();
    let cause = |members: Vec<usize>| {
        let by_block =
            group(members, |it| cases[it].as_ref().map(|case| plan.changes[case.object].block));
        let mut blocks: Vec<Vec<Displacement>> = by_block
            .into_values()
            .map(|block| block.into_iter().filter_map(|it| cases[it].take()).collect())
            .collect();
        blocks.sort_by_cached_key(|block| {
            let destroys = block.iter().any(|case| case.displaced.fate == Fate::Destroyed);
            block.first().map(|case| {
                let follows =
                    matching.matches[case.object].is_some_and(|found| found.leader.is_some());
                // A snapshot hides most values, so one block may have names to show and another none.
                let is_unnamed = plan.is_predicted && case.displaced.name == UNNAMED;
                (follows, !leads(case.object), !destroys, is_unnamed)
            })
        });
        let has = |rule: &Rule| blocks.iter().flatten().any(|it| it.rule == *rule);
        let rule = [Rule::IndexShift, Rule::WrongMove]
            .into_iter()
            .find(has)
            .unwrap_or(Rule::UnmovedRename);
        Cause { rule, blocks }
    };
    causes.into_values().map(cause).collect()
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
        Rule::WrongMove
    } else {
        displaced.rule(Obstacles {
            source_declared: matching
                .change_at(from)
                .is_some_and(|it| plan.changes[it].is_declared()),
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
    if change.destroys() {
        Fate::Destroyed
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
    let paths: Vec<[String; 2]> =
        cases.iter().map(|it| it.sites.each_ref().map(|it| block_path(it.steps()))).collect();
    let shifted: HashSet<&str> = cases
        .iter()
        .zip(&paths)
        .filter(|it| it.0.rule == Rule::IndexShift)
        .flat_map(|it| it.1)
        .map(String::as_str)
        .collect();
    let by_object: HashMap<usize, usize> = cases.iter().map(|it| it.object).zip(0..).collect();
    let mut first_with: HashMap<&str, usize> = HashMap::default();
    let (mut first_over, mut first_between) = (HashMap::default(), HashMap::default());
    for (number, case) in cases.iter().enumerate() {
        // The fix of a shift renames a block, which concerns everything that enters or leaves it.
        let around = [&case.displaced.wanted.from, &case.displaced.wanted.to]
            .map(|it| block_path(it.steps()));
        let around = around.iter().flat_map(|path| {
            path.match_indices('.').map(|(at, _)| &path[..at]).chain([path.as_str()])
        });
        let renamed = around.filter_map(|path| shifted.get(path)).copied();
        for site in renamed.chain([paths[number][0].as_str()]) {
            joined.union(number, *first_with.entry(site).or_insert(number));
        }
        let leader = matching.matches[case.object].and_then(|it| it.leader);
        if let Some(&leader) = leader.and_then(|it| by_object.get(&it)) {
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
                .map(|it| &**it)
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
