//! Wording and plumbing that several rules use.

pub mod allow_destroy;
pub mod blocks;
pub mod displacement;
pub mod fingerprint;
pub mod guard_fingerprint;
pub mod harms;
pub mod ignore_comments;
pub mod keeping;
pub mod losses;
pub mod release;
pub mod replacement;
pub mod routes;
pub mod scope;
pub mod upstream;
