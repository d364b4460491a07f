//! What one module gains, and the files that result.

use std::collections::BTreeMap;
use std::path::Path;

use super::providers::{self, Requirement};
use crate::lang::edit::files::{Rewritten, appending, separator};
use crate::lang::edit::insert;
use crate::lang::edit::splice::{self, Edit};
use crate::lang::load::{Definition, Module, SourceFile};

pub const GUARDS_FILE: &str = "guards.tf";

/// By the module's folder.
#[derive(Default)]
pub struct Additions<'a>(BTreeMap<&'a Path, Addition<'a>>);

pub struct Addition<'a> {
    pub module: &'a Module,
    /// New top-level blocks.
    pub blocks: Vec<String>,
    needs_provider: bool,
    /// To existing code, by the number of the file.
    edits: BTreeMap<u32, Vec<Edit>>,
}

impl<'a> Additions<'a> {
    pub fn to(&mut self, module: &'a Module) -> &mut Addition<'a> {
        let empty = || Addition {
            module,
            blocks: Vec::new(),
            needs_provider: false,
            edits: BTreeMap::new(),
        };
        self.0.entry(&module.folder).or_insert_with(empty)
    }

    pub fn has_edits(&self) -> bool {
        self.0.values().any(|addition| !addition.edits.is_empty())
    }

    /// `source` is the provider's address, for a module that does not require it yet.
    pub fn files(&self, source: &str) -> Result<Vec<Rewritten>, String> {
        Ok(self
            .0
            .values()
            .map(|addition| addition.files(source))
            .collect::<Result<Vec<_>, _>>()?
            .concat())
    }
}

impl<'a> Addition<'a> {
    pub fn guard(&mut self, block: String) {
        self.needs_provider = true;
        self.blocks.push(block);
    }

    /// For a guard that is there already.
    pub fn require_provider(&mut self) {
        self.needs_provider = true;
    }

    pub fn edit(&mut self, block: &Definition, edits: impl IntoIterator<Item = Edit>) {
        edits
            .into_iter()
            .for_each(|edit| self.edits.entry(block.span.file).or_default().push(edit));
    }

    /// What must stand between the present `guards.tf` and a new block.
    pub fn separator(&self) -> &'static str {
        separator(self.guards_file().map_or("", |(file, _)| &file.text))
    }

    fn files(&self, source: &str) -> Result<Vec<Rewritten>, String> {
        let (mut blocks, mut edits) = (self.blocks.clone(), self.edits.clone());
        if self.needs_provider {
            match providers::requirement(self.module, source)? {
                Requirement::Met => {}
                Requirement::Block(block) => blocks.insert(0, block),
                Requirement::Edit(file, edit) => edits.entry(file).or_default().push(edit),
            }
        }
        let mut files = Vec::new();
        match (self.guards_file(), blocks.join("\n")) {
            (_, new) if new.is_empty() => {}
            (Some((file, number)), new) => {
                edits.entry(number).or_default().push(appending(&file.text, &new));
            }
            (None, new) => {
                files.push(Rewritten {
                    path: self.module.folder.join(GUARDS_FILE),
                    old: None,
                    new,
                });
            }
        }
        for (file, number) in self.module.files.iter().zip(0..) {
            let Some(edits) = edits.get(&number) else { continue };
            let new = splice::apply(&file.text, edits)
                .ok_or_else(|| format!("{}: guard cannot edit this layout", file.name))?;
            files.push(Rewritten::of(self.module, file, new));
        }
        Ok(files)
    }

    /// OpenTofu reads `guards.tofu` in place of `guards.tf`, and the module holds the one read.
    fn guards_file(&self) -> Option<(&'a SourceFile, u32)> {
        let mut files = self.module.files.iter().zip(0..);
        files.find(|(file, _)| [GUARDS_FILE, "guards.tofu"].contains(&base_name(file)))
    }
}

fn base_name(file: &SourceFile) -> &str {
    Path::new(&file.name).file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The text of the block's file, unless it is JSON or another file overrides the block.
pub fn editable_text<'a>(module: &'a Module, block: &Definition) -> Option<&'a str> {
    let file = module.file(block.span).filter(|file| !file.is_json() && !block.is_overridden)?;
    Some(&file.text)
}

/// As `terraform fmt` would leave it.
pub fn block(head: &str, lines: &[String]) -> String {
    let body: String = lines.iter().map(|line| insert::indented("", line)).collect();
    format!("{head} {{\n{body}}}\n")
}
