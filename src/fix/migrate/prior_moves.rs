//! The `moved` blocks that the code has already. New ones may go on from them, but not undo them.

use foldhash::{HashMap, HashSet};

use crate::base::address::{Address, Move, Step};
use crate::lang::load::{Callee, Module, Node};

const ADVICE: &str = "once every workspace has applied that block, remove it";

/// Terraform refuses a cycle of moves, and two moves to one address.
pub fn check(root: &Node, moves: &[Move]) -> Result<(), String> {
    let mut named: HashMap<*const Module, HashSet<&Address>> = HashMap::default();
    let mut calls = HashSet::default();
    for Move { to, .. } in moves {
        let is_a_new_call =
            to.steps().last().is_some_and(Step::is_module) && calls.insert(to.without_keys());
        for (node, steps) in way(root, to.steps()).filter(|(node, _)| !node.module.moved.is_empty())
        {
            let named = named.entry(std::ptr::from_ref(&*node.module));
            let named = named.or_insert_with(|| ends(node).collect());
            if let Some(end) = Address::new(steps, &[]).filter(|end| named.contains(end)) {
                return Err(format!(
                    "a moved block names {end} already, and Terraform refuses a cycle or two moves to one address ({ADVICE})"
                ));
            }
            if is_a_new_call && let Some(end) = ends(node).find(|end| chains(node, end, steps)) {
                return Err(format!(
                    "a moved block names {end}, as does one inside that module, and Terraform takes that for a cycle when the module moves too ({ADVICE})"
                ));
            }
        }
    }
    Ok(())
}

fn ends(node: &Node) -> impl Iterator<Item = &Address> {
    node.module.moved.iter().flat_map(|moved| [&moved.addresses.from, &moved.addresses.to])
}

/// Each module on the way to an address, with the address from there.
fn way<'a, 's>(start: &'a Node, steps: &'s [Step]) -> impl Iterator<Item = (&'a Node, &'s [Step])> {
    std::iter::successors(Some((start, steps)), |(node, steps)| {
        let (first, rest) = steps.split_first().filter(|(_, rest)| !rest.is_empty())?;
        Some((callee(node, &first.block)?, rest))
    })
}

/// Whether `end` lies inside the call, where another block names it too.
fn chains(node: &Node, end: &Address, call: &[Step]) -> bool {
    let overlap = |one: &[Step], other: &[Step]| {
        one.iter().zip(other).all(|(one, other)| one.block == other.block)
    };
    overlap(end.steps(), call)
        && (way(node, end.steps()).skip(call.len()))
            .any(|(inner, rest)| ends(inner).any(|other| overlap(other.steps(), rest)))
}

pub fn callee<'a>(node: &'a Node, block: &str) -> Option<&'a Node> {
    node.calls.get(block.strip_prefix("module.")?).and_then(Callee::node)
}
