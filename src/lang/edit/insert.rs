//! Edits that add to a block, a map or a list, and keep a formatted file formatted.

use super::splice::Edit;
use crate::lang::syntax::Span;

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

/// One level deeper than `outer`, with its line end.
pub fn indented(outer: &str, line: &str) -> String {
    if line.is_empty() { "\n".to_owned() } else { format!("{outer}  {line}\n") }
}

fn line_before(text: &str, offset: usize) -> Option<&str> {
    text.get(..offset)?.rsplit('\n').next()
}

fn indent_at(text: &str, offset: usize) -> Option<&str> {
    let line = line_before(text, offset)?;
    line.strip_suffix(line.trim_start())
}
