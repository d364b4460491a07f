//! Edits that take from a block or a map, and keep a formatted file formatted.

use std::ops::Range;

use super::align;
use super::splice::{self, Edit};
use crate::lang::syntax::Span;

/// An argument or an entry with the comma after it, and with its lines if it has them to itself.
pub fn item(text: &str, Range { start, end }: Range<usize>) -> Option<Edit> {
    let line_start = text.get(..start)?.rfind('\n').map_or(0, |at| at + 1);
    let after = text.get(end..)?.trim_start_matches([' ', '\t']);
    let after = after.strip_prefix(',').unwrap_or(after).trim_start_matches([' ', '\t']);
    let rest_of_line = after.split_inclusive('\n').next().unwrap_or_default();
    let is_alone = text[line_start..start].trim().is_empty()
        && (rest_of_line.trim().is_empty() || after.starts_with('#') || after.starts_with("//"));
    let end = text.len() - after.len();
    let range = if is_alone { line_start..end + rest_of_line.len() } else { start..end };
    Some(Edit { range, text: String::new() })
}

/// The text without these blocks, and without the blank lines that set them off.
pub fn blocks(text: &str, mut spans: Vec<Span>) -> String {
    spans.sort_by_key(|span| span.range().start);
    let (mut kept, mut position) = (String::new(), 0);
    for Range { start, end } in spans.into_iter().map(|span| span.range()) {
        kept += text.get(position..start).unwrap_or_default().trim_end_matches([' ', '\t']);
        let is_set_off =
            kept.split_inclusive('\n').next_back().is_none_or(|line| line.trim().is_empty());
        let rest = text.get(end..).unwrap_or_default().trim_start_matches([' ', '\t']);
        let blank = rest.split_inclusive('\n').take_while(|line| line.trim().is_empty());
        let gap: usize = blank.take(if is_set_off { usize::MAX } else { 1 }).map(str::len).sum();
        position = text.len() - rest.len() + gap;
    }
    match &text[position..] {
        "" if kept.trim().is_empty() => String::new(),
        "" => format!("{}{}", kept.trim_end(), splice::line_end(&kept, kept.trim_end().len())),
        rest => kept + rest,
    }
}

/// Edits within one top-level block as one, which aligns it again if it was aligned.
pub fn realigning(text: &str, block: Span, edits: Vec<Edit>) -> Option<Edit> {
    let (range, old) = (block.range(), text.get(block.range())?);
    let within = |Edit { range: own, text }| {
        Some(Edit { range: own.start.checked_sub(range.start)?..own.end - range.start, text })
    };
    let new = splice::apply(old, &edits.into_iter().map(within).collect::<Option<Vec<_>>>()?)?;
    let aligned = align::aligned(&new).filter(|_| align::aligned(old).as_deref() == Some(old));
    Some(Edit { range, text: aligned.unwrap_or(new) })
}

#[test]
fn an_item_takes_its_line_only_if_it_is_alone_there() {
    for (text, expected) in [
        ("{\r\n  a = 1, # why\r\n  b = 2\r\n}", "{\r\n  b = 2\r\n}"),
        ("{ a = 1, b = 2 }", "{ b = 2 }"),
        ("{\n  a = 1 }", "{\n  }"),
    ] {
        let start = text.find('a').unwrap();
        assert_eq!(
            splice::apply(text, &[item(text, start..start + 5).unwrap()]).unwrap(),
            expected
        );
    }
}
