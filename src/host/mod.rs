//! Files, git, signals and the Terraform CLI.

pub mod disk;
pub mod exclude;
pub mod getter;
pub mod git;
pub mod interrupts;
pub mod listed;
pub mod module_search;
pub mod new_file;
pub mod parent;
pub mod paths;
pub mod plan_search;
pub mod pre_commit;
pub mod private_file;
pub mod recorder;
pub mod revision;
pub mod rewrite;
pub mod settings_file;
pub mod supervisor;
pub mod terminal;
