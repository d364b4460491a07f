//! Takes units through the pipeline, for the commands and for the provider.

#[cfg(feature = "fuzzing")]
pub mod check;
pub mod locate;
pub mod migrate;
pub mod plan_input;
pub mod repository_paths;
