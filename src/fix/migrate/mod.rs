//! Rewrites `count` to `for_each`, so that the next plan holds moves and nothing else.

mod code;
mod draft;
mod edits;
mod family;
mod files;
mod history;
mod imports;
mod keys;
mod leftovers;
mod migration;
mod obstacles;
mod picks;
mod proof;
mod render;
mod repetition;
mod request;
mod round;
mod rounds;
mod sampling;
mod scheme;
pub mod secrets;
mod selection;
#[cfg(test)]
mod tests;
mod text;
mod witness;

pub use migration::{BlockSite, Declined, Migrated, Migration};
pub use obstacles::mentions;
pub use request::{MigrationRequest, Objection};
pub use rounds::migrate;
