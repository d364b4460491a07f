//! Files with their new text, and the code as it will be with them.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::splice::{self, Edit};
use crate::base::failure::Failure;
use crate::lang::load::{Configuration, Entry, Files, Module, SourceFile};

#[derive(Clone)]
pub struct Rewritten {
    pub path: PathBuf,
    /// `None` for a new file.
    pub old: Option<String>,
    pub new: String,
}

impl Rewritten {
    pub fn of(module: &Module, file: &SourceFile, new: String) -> Self {
        let name = Path::new(&file.name).file_name().unwrap_or_default();
        Self { path: module.folder.join(name), old: Some(file.text.clone()), new }
    }

    /// Adds it to files whose new text it started from.
    pub fn join(self, earlier: &mut Vec<Self>) {
        match earlier.iter_mut().find(|file| file.path == self.path) {
            Some(file) => file.new = self.new,
            None => earlier.push(self),
        }
    }

    pub fn append(&mut self, blocks: &str) {
        if let Some(longer) = splice::apply(&self.new, &[appending(&self.new, blocks)]) {
            self.new = longer;
        }
    }
}

/// Puts top-level blocks at the end of a file.
pub fn appending(text: &str, blocks: &str) -> Edit {
    Edit::insert(text.len(), format!("{}{blocks}", separator(text)))
}

/// What makes a blank line between a file's text and a new block.
pub fn separator(text: &str) -> &'static str {
    match text.rsplit('\n').take(2).map(str::trim).collect::<Vec<_>>()[..] {
        [""] | ["", ""] => "",
        ["", _] => "\n",
        _ => "\n\n",
    }
}

/// The configuration as it will be with these files.
pub fn applied(old: &Configuration, files: &[Rewritten]) -> Result<Configuration, Failure> {
    old.reload(Arc::new(Overlay::new(old.files.clone(), files)))
}

/// Other files, with some rewritten or added.
pub struct Overlay {
    below: Arc<dyn Files>,
    texts: BTreeMap<PathBuf, String>,
}

impl Overlay {
    pub fn new(below: Arc<dyn Files>, files: &[Rewritten]) -> Self {
        let texts = files.iter().map(|file| (file.path.clone(), file.new.clone())).collect();
        Self { below, texts }
    }

    fn bytes(&self, file: &Path) -> Option<Vec<u8>> {
        self.texts.get(file).map(|text| text.clone().into_bytes())
    }
}

impl Files for Overlay {
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let mut entries = self.below.list(folder)?;
        let here = self.texts.keys().filter(|path| path.parent() == Some(folder));
        entries.extend(here.map(|path| Entry { path: path.clone(), is_folder: false }));
        entries.sort_by(|left, right| left.path.cmp(&right.path));
        entries.dedup_by(|left, right| left.path == right.path);
        Ok(entries)
    }

    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        self.bytes(file).map_or_else(|| self.below.read(file), Ok)
    }

    fn read_named(&self, file: &Path) -> io::Result<Vec<u8>> {
        self.bytes(file).map_or_else(|| self.below.read_named(file), Ok)
    }

    fn enter_module(&self, folder: &Path) -> io::Result<PathBuf> {
        self.below.enter_module(folder)
    }
}

#[test]
fn appended_blocks_follow_one_blank_line_and_keep_the_line_ends() {
    for (text, expected) in [
        ("", "b {}\n"),
        ("a {}", "a {}\n\nb {}\n"),
        ("a {}\n", "a {}\n\nb {}\n"),
        ("a {}\n\n", "a {}\n\nb {}\n"),
        ("a {}\r\n", "a {}\r\n\r\nb {}\r\n"),
    ] {
        let mut file = Rewritten { path: PathBuf::new(), old: None, new: text.into() };
        file.append("b {}\n");
        assert_eq!(file.new, expected);
    }
}

#[test]
fn the_new_code_holds_rewritten_and_new_files_once_each() {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path();
    std::fs::write(dir.join("b.tf"), "output \"old\" { value = 1 }").unwrap();
    let disk = Arc::new(crate::host::disk::Disk::around(dir));
    let old = Configuration::load(disk, dir, Default::default()).unwrap();
    let files = ["b", "a"].map(|name| Rewritten {
        path: dir.join(format!("{name}.tf")),
        old: None,
        new: format!("output \"{name}\" {{ value = 1 }}"),
    });
    let new = applied(&old, &files).unwrap();
    let names = new.root.module.definitions.iter().map(|output| output.name());
    assert_eq!(names.collect::<Vec<_>>(), ["a", "b"]);
}
