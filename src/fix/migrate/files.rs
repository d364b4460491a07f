//! From the edits of definitions to whole files.

use std::collections::BTreeMap;

use super::edits::Edited;
use crate::lang::edit::align::aligned;
use crate::lang::edit::files::Rewritten;
use crate::lang::edit::splice::{self, Edit};
use crate::lang::load::{Kind, Module};
use crate::lang::syntax::{self, Span};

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
        Some(Rewritten::of(module, file, new))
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
