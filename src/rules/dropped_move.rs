//! A reusable module loses a `moved` block that a late upgrader still needs.

use std::collections::{BTreeMap, BTreeSet};

use super::shared::blocks::about;
use crate::analysis::revisions::comparison::Comparison;
use crate::base::address::{Address, Move};
use crate::base::words::count;
use crate::change::code::outline::Statement;
use crate::finding::Finding;
use crate::finding::rule::Rule;

pub const RULE: Rule = Rule {
    name: "dropped_move",
    summary: "A reusable module loses a moved block",
    advice: "Put the moved block back, since some callers have not applied it.",
};

pub fn find(comparison: &Comparison<'_>) -> Vec<Finding> {
    let (old, new) = (comparison.old.outline, comparison.new.outline);
    let kept: BTreeSet<_> =
        new.moves.iter().map(|statement| (&statement.module, &statement.written.from)).collect();
    let is_dropped = |statement: &&Statement| {
        let is_the_users = statement.location.is_some();
        comparison.is_reusable
            && is_the_users
            && !kept.contains(&(&statement.module, &statement.written.from))
            && new.blocks.contains_key(&statement.block(&statement.written.to))
    };
    let mut by_block: BTreeMap<Address, Vec<&Statement>> = BTreeMap::new();
    for statement in old.moves.iter().filter(is_dropped) {
        by_block.entry(statement.block(&statement.written.from)).or_default().push(statement);
    }
    let finding = |(block, statements): (&Address, &Vec<&Statement>)| {
        let moves = || statements.iter().map(|statement| &statement.written);
        let finding = Finding::warning(
            RULE,
            format!("{} from {block} would be dropped", count(statements.len(), "moved block")),
        )
        .text("A caller who upgrades from a version before the move would lose these objects:")
        .table(moves(), |Move { from, to }| {
            vec![from.to_string(), format!("no longer moves to {to}")]
        })
        .text("Keep the blocks, or tell callers which version they must apply first.");
        let location = statements.first().and_then(|statement| statement.location.clone());
        Finding {
            location,
            losses: Vec::new(),
            ..about(block, moves().map(|each| each.from.to_string()), finding)
        }
    };
    by_block.iter().map(finding).collect()
}
