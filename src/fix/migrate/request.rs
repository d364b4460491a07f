//! What the user asks of `migrate`.

use std::path::Path;

use crate::base::address::Address;

#[derive(Default)]
pub struct MigrationRequest {
    /// If there are none, every block that `lint` reports.
    pub blocks: Vec<Address>,
    pub key: Option<String>,
    /// Callers will write their own `moved` blocks, so no values are needed.
    pub leaves_moves: bool,
    pub lint: crate::judge::options::Options,
    pub objection: Option<Objection>,
}

/// Why a file must not be edited, with what would help.
pub type Objection = Box<dyn Fn(&Path) -> Option<String>>;
