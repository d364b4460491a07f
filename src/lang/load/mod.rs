//! Modules, their calls and their references, from a folder or a git revision.

mod calls;
mod definitions;
pub mod detect;
mod downloads;
pub mod files;
mod graph;
mod lifecycle;
mod model;
mod module;
mod references;
mod source_file;
#[cfg(test)]
mod tests;
mod unit_files;

pub use calls::{Computed, Overrides};
pub use definitions::ESCAPE;
pub use downloads::meets;
pub use files::{Entry, Files};
pub use graph::{CallGraph, GraphModule, dependencies_first};
pub use lifecycle::{Lifecycle, Trigger};
pub use model::*;
pub use module::{NO_FILES, holds_module, is_terraform_file, tfvars_name};
pub use references::{Reference, references, references_in};
pub use source_file::SourceFile;
pub use unit_files::UnitFiles;
