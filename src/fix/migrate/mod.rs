//! Rewrites `count` to `for_each`, so that the next plan holds moves and nothing else.

mod callers;
mod code;
mod draft;
mod edits;
mod element_reads;
mod evaluation;
mod group;
mod imports;
mod keys;
mod obstacles;
mod prior_moves;
mod proof;
mod render;
mod repetition;
mod round;
mod scheme;
pub mod secrets;
mod selection;
#[cfg(test)]
mod tests;
mod text;

use foldhash::HashSet;

use std::path::Path;

use crate::base::address::{Address, Move};
use crate::base::failure::{Failure, Location};
use crate::lang::edit::files::Rewritten;
use crate::lang::eval::Inputs;
use crate::lang::load::{Configuration, Definition};
use code::ModuleCode;
use group::Member;
pub use obstacles::mentions;

#[derive(Default)]
pub struct MigrationRequest {
    /// If there are none, every block that `lint` reports.
    pub blocks: Vec<Address>,
    pub key: Option<String>,
    /// Callers will write their own `moved` blocks, so no values are needed.
    pub omits_moves: bool,
    pub lint: crate::policy::Filter,
    pub edit_refusal: Option<EditRefusal>,
}

/// Why a file must not be edited, with what would help.
pub type EditRefusal = Box<dyn Fn(&Path) -> Option<String>>;

#[derive(Default)]
pub struct Migration {
    pub files: Vec<Rewritten>,
    pub moves: Vec<Move>,
    pub migrated: Vec<Migrated>,
    pub declined: Vec<Declined>,
}

pub struct BlockSite {
    /// As its own module writes it.
    pub address: String,
    pub location: Option<Location>,
}

pub struct Migrated {
    pub block: BlockSite,
    /// The arguments that still read a position.
    pub positional: Vec<String>,
    /// Some values, if only made-up ones, gave it instances to compare.
    pub is_proved: bool,
    /// The local values that only its `count` read.
    pub leftovers: Vec<String>,
}

/// Blocks that line up by position, and so stay together.
pub struct Declined {
    pub blocks: Vec<BlockSite>,
    /// With what would help.
    pub reason: String,
}

impl BlockSite {
    fn of(code: &ModuleCode<'_>, definition: &Definition) -> Self {
        let location =
            code.module.file(definition.header).map(|file| file.location(definition.header));
        Self { address: definition.address.clone(), location }
    }
}

impl Declined {
    fn of(code: &ModuleCode<'_>, group: &[Member<'_>], reason: String) -> Self {
        Self {
            blocks: group.iter().map(|member| BlockSite::of(code, member.definition)).collect(),
            reason,
        }
    }
}

const MOST_ROUNDS: usize = 8;

/// Runs in rounds, since one rewrite can make `lint` report another block.
/// Use it inside [`crate::lang::eval::with_deep_stack`].
pub fn migrate(
    configuration: &Configuration,
    inputs: &Inputs,
    request: &MigrationRequest,
) -> Result<Migration, Failure> {
    let (mut migration, result) = round::round(configuration, inputs, request)?;
    let Some(mut new) = result else { return Ok(migration) };
    for _ in (1..MOST_ROUNDS).filter(|_| request.blocks.is_empty()) {
        let (next, result) = round::round(&new, inputs, request)?;
        migration.absorb(next);
        let Some(result) = result else { break };
        new = result;
    }
    Ok(migration)
}

/// Identifies a block across rounds, in which its line changes.
fn name(block: &BlockSite) -> (String, Option<String>) {
    (block.address.clone(), block.location.as_ref().map(|at| at.file.clone()))
}

impl Migration {
    fn absorb(&mut self, next: Self) {
        let done: HashSet<_> = next.migrated.iter().map(|migrated| name(&migrated.block)).collect();
        self.declined.retain(|group| !group.blocks.iter().any(|block| done.contains(&name(block))));
        let told: HashSet<_> =
            self.declined.iter().flat_map(|group| &group.blocks).map(name).collect();
        let is_told = |block: &BlockSite| told.contains(&name(block));
        self.declined
            .extend(next.declined.into_iter().filter(|group| !group.blocks.iter().all(is_told)));
        next.files.into_iter().for_each(|file| file.join(&mut self.files));
        self.moves.extend(next.moves);
        self.migrated.extend(next.migrated);
    }
}
