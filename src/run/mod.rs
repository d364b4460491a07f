//! Takes units through the pipeline, for the commands and for the provider.

mod across_states;
pub mod check;
pub mod code;
pub mod diff;
pub mod diff_all;
pub mod fix_files;
pub mod instances;
pub mod lint;
mod locate;
pub mod look_ahead;
pub mod migrate;
mod parallel;
mod plan_input;
pub mod planner;
pub mod policies;
pub mod protect;
pub mod repository_paths;
pub mod review;
mod root;
mod roots;
pub mod wrapper;
