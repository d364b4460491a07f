//! Previews, writes and verifies a migration.

pub mod files;
pub mod verify;
