//! From two evaluations to the changes that a plan would hold.

pub mod inventory;
pub mod leaves;
pub mod moves;
pub mod outline;
pub mod predict;
