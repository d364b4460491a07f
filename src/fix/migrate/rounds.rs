//! Rewrites until nothing is left to do, since one rewrite can make `lint` report another block.

use foldhash::HashSet;

use super::round::round;
use super::{BlockSite, Migration, MigrationRequest};
use crate::base::failure::Failure;
use crate::lang::eval::Inputs;
use crate::lang::load::Configuration;

const MOST_ROUNDS: usize = 8;

/// Use it inside [`crate::lang::eval::with_deep_stack`].
pub fn migrate(
    configuration: &Configuration,
    inputs: &Inputs,
    request: &MigrationRequest,
) -> Result<Migration, Failure> {
    let (mut migration, result) = round(configuration, inputs, request)?;
    let Some(mut new) = result else { return Ok(migration) };
    for _ in (1..MOST_ROUNDS).filter(|_| request.blocks.is_empty()) {
        let (next, result) = round(&new, inputs, request)?;
        migration.absorb(next);
        let Some(result) = result else { break };
        new = result;
    }
    Ok(migration)
}

/// The same in every round, as its line is not.
fn name(block: &BlockSite) -> (String, Option<String>) {
    (block.address.clone(), block.location.as_ref().map(|at| at.file.clone()))
}

impl Migration {
    fn absorb(&mut self, next: Self) {
        let done: HashSet<_> = next.migrated.iter().map(|migrated| name(&migrated.block)).collect();
        self.declined
            .retain(|family| !family.blocks.iter().any(|block| done.contains(&name(block))));
        let told: HashSet<_> =
            self.declined.iter().flat_map(|family| &family.blocks).map(name).collect();
        let is_told = |block: &BlockSite| told.contains(&name(block));
        self.declined
            .extend(next.declined.into_iter().filter(|family| !family.blocks.iter().all(is_told)));
        next.files.into_iter().for_each(|file| file.join(&mut self.files));
        self.moves.extend(next.moves);
        self.migrated.extend(next.migrated);
    }
}
