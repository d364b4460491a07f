use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let descriptors = protox::compile(["provider.proto", "controller.proto"], ["proto"])?;
    tonic_prost_build::configure().build_client(false).btree_map(".").compile_fds(descriptors)?;
    embed("providers", "toml")?;
    embed("forcing", "txt")
}

/// Lists a folder's files with their texts, so that a new provider needs no line of Rust.
fn embed(name: &str, extension: &str) -> Result<(), Box<dyn Error>> {
    let folder = format!("src/knowledge/{name}");
    println!("cargo::rerun-if-changed={folder}");
    let mut entries = Vec::new();
    for entry in fs::read_dir(&folder)? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        if let Some(stem) = file.strip_suffix(&format!(".{extension}")) {
            let text = format!(
                "include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{folder}/{file}\"))"
            );
            entries.push(format!("({stem:?}, {text})"));
        }
    }
    entries.sort();
    let list = Path::new(&env::var("OUT_DIR")?).join(format!("{name}.rs"));
    Ok(fs::write(list, format!("&[{}]", entries.join(",\n")))?)
}
