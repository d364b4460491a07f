//! Modules, their calls and their references, from a folder or a git revision.

mod calls;
mod definitions;
mod detect;
mod disk;
mod downloads;
mod escape;
mod files;
mod git;
mod lifecycle;
mod merge;
mod model;
mod module;
mod moves;
mod paths;
mod references;
mod revision;
mod source_file;
mod sources;
#[cfg(test)]
mod tests;
mod version;

pub use calls::Overrides;
pub use disk::{Disk, read_regular_file};
pub use downloads::Downloads;
pub use escape::ESCAPE;
pub use files::{Entry, Files};
pub use git::was_committed;
pub use lifecycle::Lifecycle;
pub use model::*;
pub use module::{NO_FILES, holds_module, is_terraform_file};
pub use paths::{data_folder, or_here, real, repository_around};
pub use references::{Reference, references, references_in};
pub use revision::Revision;
pub use source_file::SourceFile;
pub use sources::Computed;
