mod outcome;
mod workspace;

use std::path::{Path, PathBuf};
use std::process::Command;

pub use outcome::{Outcome, Ran};
pub use workspace::{REQUIRED_PROVIDERS, Workspace};

pub const GUARD: &str = env!("CARGO_BIN_EXE_terraform-provider-guard");

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(&path).unwrap_or_else(|e| panic!("{}: {e}", path.as_ref().display()))
}

/// The fenced blocks of a page in this language.
pub fn code_blocks(page: &str, language: &str) -> Vec<String> {
    let text = read(repository(page));
    let blocks = text.split("```").skip(1).step_by(2);
    blocks
        .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned()))
        .collect()
}

/// The same text as users' editors and shells save it.
pub fn encodings(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    vec![utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), marked.clone().into(), text.into()]
}

/// Installs a tool if need be. One that cannot be had fails the test.
pub fn tool(spec: &str) -> PathBuf {
    Ran::from(Command::new(repository("scripts/tool")).arg(spec)).exits(0).stdout.trim().into()
}

/// A printed approval ends a week from today, which no snapshot can hold.
pub fn undated(text: &str) -> String {
    regex::Regex::new(r"(until\W+)\d{4}-\d\d-\d\d").unwrap().replace_all(text, "${1}DATE").into()
}
