//! The `moved` blocks that the code has already. New ones may go on from them, but not undo them.

use foldhash::{HashMap, HashSet};

use crate::address::{Address, Move, Step};
use crate::config::{Callee, Module, Node};

/// Terraform refuses a cycle of moves, and two moves to one address.
pub fn check(root: &Node, moves: &[Move]) -> Result<(), String> {
    let mut named: HashMap<*const Module, HashSet<&Address>> = HashMap::default();
    for Move { to, .. } in moves {
        let (mut holder, mut steps): (_, &[Step]) = (Some(root), to.steps());
        while let Some((node, (first, rest))) = holder.zip(steps.split_first()) {
            let ends = named.entry(std::ptr::from_ref(&*node.module)).or_insert_with(|| {
                let all = node.module.moved.iter().map(|moved| &moved.addresses);
                all.flat_map(|Move { from, to }| [from, to]).collect()
            });
            if let Some(end) = Address::new(steps, &[]).filter(|end| ends.contains(end)) {
                return Err(format!(
                    "a moved block names {end} already, and Terraform refuses a cycle or two moves to one address (once every workspace has applied that block, remove it)"
                ));
            }
            (holder, steps) = (callee(node, &first.block), rest);
        }
    }
    Ok(())
}

pub fn callee<'a>(node: &'a Node, block: &str) -> Option<&'a Node> {
    node.calls.get(block.strip_prefix("module.")?).and_then(Callee::node)
}
