//! What repairs a finding, as data, and the text that a reader pastes.

use serde::Serialize;

pub use crate::analysis::matching::Import;
use crate::base::address::{Address, Move, Quoted, moved_blocks};

#[derive(Clone, Debug, PartialEq)]
pub enum Fix {
    /// `moved` blocks that work as they are.
    AddMoves(Vec<Move>),
    /// `moved` blocks that work once the wrong ones from the same addresses are deleted.
    ReplaceMoves(Vec<Move>),
    /// New names for blocks, in the references too.
    RenameBlocks(Vec<Rename>),
    /// `moved` blocks that work only after the [`Fix::RenameBlocks`] beside them.
    MovesAfterRenaming(Vec<Move>),
    /// For objects that no `moved` block can carry: forget the old blocks, and import each object.
    Reimport { forget: Vec<Address>, imports: Vec<Import> },
    /// Values to write out, in place of computing them from a position.
    PinValues(Vec<Pin>),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rename {
    /// The block's address, without keys.
    pub block: String,
    /// Its last step, such as `aws_s3_bucket.audit_v2`.
    pub to: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Pin {
    pub address: Address,
    pub argument: String,
    /// The value that the object has now, if it may be shown.
    pub value: Option<String>,
}

impl Fix {
    /// The moves that need no edit to the blocks themselves.
    pub fn ready_moves(&self) -> &[Move] {
        match self {
            Self::AddMoves(moves) | Self::ReplaceMoves(moves) => moves,
            _ => &[],
        }
    }

    /// How many blocks or lines it has.
    pub fn len(&self) -> usize {
        match self {
            Self::AddMoves(moves) | Self::ReplaceMoves(moves) | Self::MovesAfterRenaming(moves) => {
                moves.len()
            }
            Self::RenameBlocks(renames) => renames.len(),
            Self::Reimport { forget, imports } => forget.len() + imports.len(),
            Self::PinValues(pins) => pins.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// All of it, however long.
    pub fn code(&self) -> String {
        match self {
            Self::AddMoves(moves) | Self::ReplaceMoves(moves) | Self::MovesAfterRenaming(moves) => {
                moved_blocks(moves)
            }
            Self::RenameBlocks(renames) => renames
                .iter()
                .map(|Rename { block, to }| {
                    let name = to.rsplit('.').next().unwrap_or(to);
                    format!("give {block} the name \"{name}\"\n")
                })
                .collect(),
            Self::Reimport { forget, imports } => {
                let blocks =
                    forget.iter().map(removed_block).chain(imports.iter().map(import_block));
                blocks.collect::<Vec<_>>().join("\n")
            }
            Self::PinValues(pins) => pins.iter().map(pinned_line).collect(),
        }
    }
}

pub fn removed_block(block: &Address) -> String {
    format!("removed {{\n  from = {block}\n  lifecycle {{\n    destroy = false\n  }}\n}}\n")
}

fn import_block(Import { to, id, certain }: &Import) -> String {
    let id = id.as_deref().map_or("\"\"".to_owned(), |id| Quoted(id).to_string());
    let doubt =
        if *certain { "" } else { " # not certain: the type's docs say what to import it by" };
    format!("import {{\n  to = {to}\n  id = {id}{doubt}\n}}\n")
}

fn pinned_line(Pin { address, argument, value }: &Pin) -> String {
    let value = value.as_deref().map_or("(not shown)".to_owned(), |text| Quoted(text).to_string());
    format!("{address}: {argument} = {value}\n")
}
