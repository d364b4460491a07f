//! From two evaluations to the changes that a plan would hold.

mod attributes;
pub mod backend;
pub mod forcing_values;
mod gaps;
pub mod inventory;
pub mod leaves;
pub mod moves;
pub mod outline;
pub mod outputs;
pub mod predict;
mod replacements;
#[cfg(test)]
mod tests;
