//! Edits that add to a block, a map or a list, and keep a formatted file formatted.

use super::splice::Edit;
use crate::lang::syntax::{Expr, Span};

/// Adds lines at the end of the block or map at `span`, whose brace opens after `head`.
pub fn lines(text: &str, span: Span, head: usize, lines: &[String]) -> Option<Edit> {
    let open = head + text.get(head..)?.find('{')? + 1;
    let close = span.range().end.checked_sub(1)?;
    let inner = text.get(open..close)?;
    let indent = indent_at(text, open)?;
    let new: String = lines.iter().map(|line| indented(indent, line)).collect();
    let starts_own_line = |offset| Some(line_before(text, offset)?.trim().is_empty());
    if starts_own_line(close)? {
        return Some(Edit::insert(close - line_before(text, close)?.len(), new));
    }
    // The blank line spares what was there from being aligned with the rest.
    let kept = match inner.trim() {
        "" => String::new(),
        kept => format!("{}\n", indented(indent, kept)),
    };
    let new = new.trim_start_matches('\n');
    Some(Edit { range: open..close, text: format!("\n{kept}{new}{indent}") })
}

/// Adds `key = value` lines to a map, and aligns them with the lines just above.
pub fn entries(
    text: &str,
    map: Span,
    old: &[(Expr, Expr)],
    new: &[(String, String)],
) -> Option<Vec<Edit>> {
    let mut neighbours = Vec::new();
    let mut next = map.range().end.checked_sub(1)?;
    for (key, value) in old.iter().rev() {
        let (key, value) = (key.span.range(), value.span.range());
        if text.get(key.start..next)?.matches('\n').count() != 1
            || !line_before(text, key.start)?.trim().is_empty()
            || text.get(key.end..value.start)?.trim() != "="
        {
            break;
        }
        next = key.start;
        neighbours.push((text.get(key.clone())?.chars().count(), key.end..value.start));
    }
    let least = neighbours.iter().map(|(width, _)| *width).max().unwrap_or(0);
    let width = least.max(widest_key(new));
    let pad = |(own, range)| Edit { range, text: format!("{} = ", " ".repeat(width - own)) };
    let mut edits = vec![lines(text, map, map.range().start, &aligned(new, width))?];
    if edits.iter().all(|edit| edit.range.is_empty()) {
        edits.extend(neighbours.into_iter().map(pad));
    }
    Some(edits)
}

pub fn elements(list: Span, old: &[Expr], new: &[String]) -> Edit {
    match old.last() {
        Some(last) => Edit::insert(last.span.range().end, format!(", {}", new.join(", "))),
        None => Edit::insert(list.range().start + 1, new.join(", ")),
    }
}

/// `key = value` lines with their signs below each other, and keys at least `least` wide.
pub fn aligned(entries: &[(String, String)], least: usize) -> Vec<String> {
    let width = least.max(widest_key(entries));
    entries.iter().map(|(key, value)| format!("{key:width$} = {value}")).collect()
}

/// One level deeper than `outer`, with its line end.
pub fn indented(outer: &str, line: &str) -> String {
    if line.is_empty() { "\n".to_owned() } else { format!("{outer}  {line}\n") }
}

fn widest_key(entries: &[(String, String)]) -> usize {
    entries.iter().map(|(key, _)| key.chars().count()).max().unwrap_or(0)
}

fn line_before(text: &str, offset: usize) -> Option<&str> {
    text.get(..offset)?.rsplit('\n').next()
}

fn indent_at(text: &str, offset: usize) -> Option<&str> {
    let line = line_before(text, offset)?;
    line.strip_suffix(line.trim_start())
}

/// The lines of an argument whose value is a map.
pub fn map_argument(name: &str, entries: &[(String, String)]) -> Vec<String> {
    if entries.is_empty() {
        return vec![format!("{name} = {{}}")];
    }
    let inner = aligned(entries, 0).into_iter().map(|line| format!("  {line}"));
    [format!("{name} = {{")].into_iter().chain(inner).chain(["}".to_owned()]).collect()
}
