//! Tells from a folder which CLI it is meant for, and whether it is a root module.

use std::path::Path;

use super::module::FileName;
use super::{Dialect, Files, Kind, Module, SourceFile};
use crate::base::paths::data_folder;
use crate::lang::syntax::{self, Block};

pub const LOCK_FILE: &str = ".terraform.lock.hcl";
/// What only a root module's folder holds.
pub const ROOT_FILES: [&str; 3] = [LOCK_FILE, "terraform.tfstate", "terraform.tfstate.d"];

impl Dialect {
    pub fn of(files: &dyn Files, folder: &Path) -> Self {
        let lock_file = folder.join(LOCK_FILE);
        let is_tofu = match files.read(&lock_file) {
            Ok(bytes) => SourceFile::decode(&lock_file, &bytes).text.contains("\"tofu init\""),
            Err(_) => files.list(folder).unwrap_or_default().iter().any(|entry| {
                !entry.is_folder && FileName::of(&entry.path).is_some_and(|name| name.is_tofu)
            }),
        };
        if is_tofu { Self::OpenTofu } else { Self::Terraform }
    }

    /// `None` for a wrapper, whose name does not tell.
    pub fn of_program(program: &Path) -> Option<Self> {
        let name = program.file_stem()?.to_string_lossy().to_lowercase();
        let terraform = name.contains("terraform").then_some(Self::Terraform);
        if name.contains("tofu") { Some(Self::OpenTofu) } else { terraform }
    }
}

impl Module {
    pub fn has_backend(&self) -> bool {
        self.all(Kind::Terraform).any(|settings| {
            ["backend", "cloud", "state_store"].iter().any(|name| {
                settings.get(name).is_some() || settings.body.blocks_named(name).next().is_some()
            })
        })
    }

    /// Whether it has a backend, a provider block, a lock file or a state.
    pub fn looks_like_root(&self, files: &dyn Files) -> bool {
        let holds = |folder: &Path, names: &[&str]| {
            let entries = files.list(folder).unwrap_or_default();
            entries.iter().any(|entry| names.iter().any(|name| entry.path.ends_with(name)))
        };
        self.has_backend()
            || self.all(Kind::Provider).next().is_some()
            || holds(&self.folder, &ROOT_FILES)
            || holds(&data_folder(&self.folder), &["terraform.tfstate"])
    }
}

/// Each provider in the lock file, by the prefix of its resource types, with its version.
pub fn locked_versions(files: &dyn Files, folder: &Path) -> Vec<(String, String)> {
    let path = folder.join(LOCK_FILE);
    let text =
        files.read(&path).map(|bytes| SourceFile::decode(&path, &bytes).text).unwrap_or_default();
    let blocks =
        syntax::parse_native(&text, 0).map(|parsed| parsed.body.blocks).unwrap_or_default();
    let locked = |block: &Block| {
        Some((
            block.labels.first()?.text.rsplit('/').next()?.trim_end_matches("-beta").to_owned(),
            block.body.get("version")?.as_str()?.to_owned(),
        ))
    };
    blocks.iter().filter_map(locked).collect()
}
