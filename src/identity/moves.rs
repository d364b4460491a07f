//! `moved` blocks.

use crate::address::Address;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Move {
    pub from: Address,
    pub to: Address,
}

/// Formatted as `terraform fmt` would leave them.
pub fn moved_blocks<'a>(moves: impl IntoIterator<Item = &'a Move>) -> String {
    let block =
        |Move { from, to }: &Move| format!("moved {{\n  from = {from}\n  to   = {to}\n}}\n");
    moves.into_iter().map(block).collect::<Vec<_>>().join("\n")
}
