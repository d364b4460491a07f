//! From the edits of definitions to whole files, and a view of the folder with those files in it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::edits::Edited;
use crate::base::failure::Failure;
use crate::lang::edit::align::aligned;
use crate::lang::edit::splice::{self, Edit};
use crate::lang::load::{Configuration, Entry, Files, Kind, Module};
use crate::lang::syntax::{self, Span};

#[derive(Clone)]
pub struct Rewritten {
    pub path: PathBuf,
    pub old: String,
    pub new: String,
}

/// Nothing if edits collide. A block that was aligned is aligned again.
pub fn rewritten(module: &Module, edited: &[Edited<'_>]) -> Option<Vec<Rewritten>> {
    let mut by_file: BTreeMap<u32, Vec<&Edited<'_>>> = BTreeMap::new();
    edited.iter().for_each(|each| by_file.entry(each.definition.span.file).or_default().push(each));
    let of_file = |(number, edited): (u32, Vec<&Edited<'_>>)| {
        let file = module.files.get(number as usize)?;
        let blocks = syntax::parse_native(&file.text, number).ok()?.body.blocks;
        let mut by_block: BTreeMap<Span, Vec<&Edited<'_>>> = BTreeMap::new();
        for each in edited {
            let at = blocks.partition_point(|block| block.span.end < each.definition.span.end);
            by_block.entry(blocks.get(at)?.span).or_default().push(each);
        }
        let edits =
            by_block.into_iter().map(|(span, edited)| block_edits(&file.text, span, &edited));
        let new = splice::apply_verbatim(&file.text, &edits.collect::<Option<Vec<_>>>()?.concat())?;
        Some(Rewritten {
            path: module.folder.join(Path::new(&file.name).file_name()?),
            old: file.text.clone(),
            new,
        })
    };
    by_file.into_iter().map(of_file).collect()
}

fn block_edits(text: &str, span: Span, edited: &[&Edited<'_>]) -> Option<Vec<Edit>> {
    let (range, start) = (span.range(), span.range().start);
    let old = [text.get(range.clone())?, splice::line_end(text, range.end)].concat();
    let shifted = |edit: &Edit| {
        Some(Edit {
            range: edit.range.start.checked_sub(start)?..edit.range.end.checked_sub(start)?,
            text: edit.text.clone(),
        })
    };
    let edits: Vec<Edit> =
        edited.iter().flat_map(|each| &each.edits).map(shifted).collect::<Option<_>>()?;
    let new = splice::apply(&old, &edits)?;
    let new = if aligned(&old).as_ref() == Some(&old) { aligned(&new).unwrap_or(new) } else { new };
    let preludes = edited
        .iter()
        .filter(|each| each.definition.kind != Kind::Local)
        .filter_map(|each| each.prelude.as_ref());
    let preludes = preludes.map(|prelude| {
        Edit::insert(start_of_comments(text, start), prelude).with_line_ends_of(text)
    });
    preludes.chain([Some(Edit { range, text: new.trim_end().to_owned() })]).collect()
}

/// Where the comment lines directly above an offset begin.
fn start_of_comments(text: &str, offset: usize) -> usize {
    let above = text[..offset].split_inclusive('\n').rev();
    let comments = above.take_while(|line| {
        ["#", "//"].iter().any(|mark| line.starts_with(mark)) && !line.contains("*/")
    });
    offset - comments.map(str::len).sum::<usize>()
}

/// The configuration as it will be with these files.
pub fn applied(old: &Configuration, files: &[Rewritten]) -> Result<Configuration, Failure> {
    let texts = files.iter().map(|file| (file.path.clone(), file.new.clone())).collect();
    let overlay = Arc::new(Overlay { below: old.files.clone(), texts });
    old.reload(overlay)
}

struct Overlay {
    below: Arc<dyn Files>,
    texts: BTreeMap<PathBuf, String>,
}

impl Files for Overlay {
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        self.below.list(folder)
    }

    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        self.texts
            .get(file)
            .map_or_else(|| self.below.read(file), |text| Ok(text.clone().into_bytes()))
    }

    fn enter_module(&self, folder: &Path) -> io::Result<PathBuf> {
        self.below.enter_module(folder)
    }
}
