//! Modules, their calls and their references, from a folder or a git revision.

mod calls;
mod definitions;
pub mod detect;
mod downloads;
mod escape;
pub mod files;
mod lifecycle;
mod merge;
mod model;
pub mod module;
mod moves;
mod references;
mod source_file;
mod sources;
#[cfg(test)]
mod tests;
mod unit_files;
mod version;

pub use calls::Overrides;
pub use downloads::Downloads;
pub use escape::ESCAPE;
pub use files::{Entry, Files};
pub use lifecycle::{Lifecycle, Trigger};
pub use model::*;
pub use module::{NO_FILES, holds_module, is_terraform_file};
pub use references::{Reference, references, references_in};
pub use source_file::SourceFile;
pub use sources::Computed;
pub use unit_files::UnitFiles;
