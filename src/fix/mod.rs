//! What mends a finding: edits to the user's code, and moves in the state.

pub mod migrate;
pub mod protect;
pub mod state_mv;
