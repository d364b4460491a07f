//! Evaluates a `terragrunt.hcl`. It runs nothing: what only a run can tell is a symbol.

mod functions;
mod reader;
mod settings;

use std::path::Path;
use std::sync::Arc;

use crate::base::failure::Failure;
use crate::lang::load::Files;
pub use settings::Settings;

pub const FILE: &str = "terragrunt.hcl";

pub fn is_in(files: &dyn Files, folder: &Path) -> bool {
    files.list(folder).is_ok_and(|entries| {
        entries.iter().any(|entry| !entry.is_folder && entry.path.ends_with(FILE))
    })
}

/// With all that it includes. Use it inside [`super::with_deep_stack`].
pub fn read(files: &Arc<dyn Files>, folder: &Path) -> Result<Settings, Failure> {
    let settings = reader::Reader::new(files, folder).settings(&folder.join(FILE))?;
    Ok(Settings { place: Some((files.clone(), folder.to_owned())), ..settings })
}
