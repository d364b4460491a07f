//! Modules, their calls and their references, from a folder or a git revision.

mod files;
mod model;
mod source_file;

pub use files::{Entry, Files};
pub use model::*;
pub use source_file::SourceFile;
