//! What a module's tfvars files say about the keys in its variables. No value is kept.

use std::path::Path;

use foldhash::HashMap;

use super::Numerals;
use crate::lang::load::{Files, SourceFile, is_terraform_file};
use crate::lang::syntax;

/// By the variable's name.
pub type Tfvars = HashMap<String, Numerals>;

/// Any file in the folder may be given to a plan. So may one in a subfolder that is no module,
/// such as `envs/prod.tfvars`. A file that cannot be read says nothing.
pub fn read(files: &dyn Files, folder: &Path) -> Tfvars {
    let (subfolders, own): (Vec<_>, Vec<_>) =
        files.list(folder).unwrap_or_default().into_iter().partition(|entry| entry.is_folder);
    let below = (subfolders.iter())
        .filter_map(|subfolder| files.list(&subfolder.path).ok())
        .filter(|entries| !entries.iter().any(|entry| is_terraform_file(&entry.path)));
    let mut found = Tfvars::default();
    for entry in own.into_iter().chain(below.flatten()).filter(|entry| is_tfvars(&entry.path)) {
        let Ok(bytes) = files.read(&entry.path) else { continue };
        let file = SourceFile::decode(&entry.path, &bytes);
        let parse = if file.is_json() { syntax::parse_json_values } else { syntax::parse_native };
        let Ok(parsed) = parse(&file.text, 0) else { continue };
        for attribute in &parsed.body.attributes {
            let known = found.entry(attribute.name.text.to_string()).or_default();
            *known = Numerals::in_constant(&attribute.value).max(*known);
        }
    }
    found
}

fn is_tfvars(path: &Path) -> bool {
    let name = path.to_string_lossy();
    name.ends_with(".tfvars") || name.ends_with(".tfvars.json")
}
