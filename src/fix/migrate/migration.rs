//! What was rewritten, and what was declined.

use super::code::ModuleCode;
use super::family::Member;
use crate::base::address::Move;
use crate::base::failure::Location;
use crate::lang::edit::files::Rewritten;
use crate::lang::load::Definition;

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
    /// Callers pass its length apart from its list, as they must for values that an apply makes.
    pub may_get_late_keys: bool,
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
    pub(super) fn of(code: &ModuleCode<'_>, definition: &Definition) -> Self {
        let location =
            code.module.file(definition.header).map(|file| file.location(definition.header));
        Self { address: definition.address.clone(), location }
    }
}

impl Declined {
    pub(super) fn of(code: &ModuleCode<'_>, family: &[Member<'_>], reason: String) -> Self {
        Self {
            blocks: family.iter().map(|member| BlockSite::of(code, member.definition)).collect(),
            reason,
        }
    }
}
