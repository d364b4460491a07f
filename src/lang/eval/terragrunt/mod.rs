//! Evaluates a `terragrunt.hcl`. It runs nothing: what only a run can tell is a symbol.

mod dependencies;
mod extra_arguments;
mod functions;
mod reader;
mod settings;

use std::path::Path;
use std::sync::Arc;

use crate::base::failure::Failure;
use crate::lang::load::Files;
pub use settings::Settings;

pub const FILE: &str = "terragrunt.hcl";
/// It is merged over the unit's own file.
const AUTOINCLUDE: &str = "terragrunt.autoinclude.hcl";

pub fn is_in(files: &dyn Files, folder: &Path) -> bool {
    files.list(folder).is_ok_and(|entries| {
        entries.iter().any(|entry| !entry.is_folder && entry.path.ends_with(FILE))
    })
}

/// With all that it includes. Use it inside [`super::with_deep_stack`].
pub fn read(files: &Arc<dyn Files>, folder: &Path) -> Result<Settings, Failure> {
    read_with(files, folder, None)
}

/// The same, with what is known of other units' outputs.
pub fn read_with(
    files: &Arc<dyn Files>,
    folder: &Path,
    states: Option<&dyn super::States>,
) -> Result<Settings, Failure> {
    let mut reader = reader::Reader::new(files, folder);
    reader.states = states;
    let mut settings = reader.settings(&folder.join(FILE))?;
    if let Ok(file) = reader.file(&folder.join(AUTOINCLUDE)) {
        let included = std::mem::take(&mut settings.included);
        let above = reader.settings_in(&file, &folder.join(AUTOINCLUDE))?;
        settings = Settings { included, ..above.over(settings, false) };
    }
    Ok(Settings { place: Some((files.clone(), folder.to_owned())), ..settings })
}
