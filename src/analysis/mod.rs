//! Facts about changes and code, for the rules to judge. Nothing here makes a finding.

pub mod attachments;
pub mod between_states;
pub mod causes;
pub mod changes;
pub mod displacements;
pub mod expiry;
pub mod keys;
mod marks;
pub mod matching;
pub mod merge;
pub mod ownership;
pub mod positions;
pub mod remembered;
pub mod revisions;
pub mod stakes;
pub mod updates;
