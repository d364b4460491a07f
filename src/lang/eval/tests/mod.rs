mod expansion;
mod generator;
mod language;
mod limits;

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use tempfile::TempDir;

use super::oracle::our_text;
use super::{Expansion, Inputs, expand, with_deep_stack};
use crate::base::failure::Failure;
use crate::host::disk::Disk;
use crate::lang::load::{Configuration, Overrides};

fn folder_of(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name.as_ref());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.as_ref()).unwrap();
    }
    folder
}

fn load(folder: &TempDir) -> Configuration {
    let files = Arc::new(Disk::around(folder.path()));
    Configuration::load(files, folder.path(), Overrides::default()).unwrap()
}

fn expanded<T: Send>(
    folder: &TempDir,
    read: impl FnOnce(Expansion) -> T + Send,
) -> Result<T, Failure> {
    with_deep_stack(|| expand(&load(folder), &Inputs::default()).map(read))
}

fn addresses(expansion: &Expansion) -> Vec<String> {
    let resources =
        expansion.blocks.iter().filter(|block| block.address.resource_type() != "module");
    let mut addresses: Vec<_> = resources
        .flat_map(|block| {
            block.instances.iter().map(|each| block.address.with_key(each.key.clone()).to_string())
        })
        .collect();
    addresses.sort();
    addresses
}

fn outputs(expansion: &Expansion) -> BTreeMap<String, String> {
    expansion.outputs.iter().map(|(name, value)| (name.clone(), our_text(value))).collect()
}
