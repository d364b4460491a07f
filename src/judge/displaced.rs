//! An object that the code still asks for, but not where the plan leaves it.

use crate::base::address::{Address, Key, Move};
use crate::finding::rule::Rule;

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
    pub fn rule(&self, obstacles: Obstacles) -> Rule {
        if obstacles.source_declared || obstacles.target_stored || self.changes_index() {
            Rule::INDEX_SHIFT
        } else if self.carried_to.is_some() || obstacles.target_moved_to {
            Rule::WRONG_MOVE
        } else {
            Rule::UNMOVED_RENAME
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
