//! Changes to a file's text that leave all else as it is.

use std::ops::Range;

/// Puts `text` in place of the bytes in `range`. An empty range inserts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self { range: offset..offset, text: text.into() }
    }
}

/// `None` if two edits overlap, or one lies outside the text. Insertions at one place keep their
/// order. New lines end as the first line of `text` does.
pub fn apply(text: &str, edits: &[Edit]) -> Option<String> {
    let is_crlf = text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    let mut ordered: Vec<&Edit> = edits.iter().collect();
    ordered.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let (mut edited, mut done) = (String::new(), 0);
    for edit in ordered {
        text.get(edit.range.clone())?;
        edited += text.get(done..edit.range.start)?;
        if is_crlf {
            edited += &edit.text.replace("\r\n", "\n").replace('\n', "\r\n");
        } else {
            edited += &edit.text;
        }
        done = edit.range.end;
    }
    Some(edited + text.get(done..)?)
}

#[test]
fn edits_apply_in_any_order_and_never_overlap() {
    let replace = |range| Edit { range, text: "x\n".into() };
    let edits = [Edit::insert(4, "1"), replace(0..1), Edit::insert(4, "2")];
    assert_eq!(apply("a\r\nb", &edits).unwrap(), "x\r\n\r\nb12");
    assert_eq!(apply("abc", &[replace(0..2), replace(1..3)]), None);
    assert_eq!(apply("é", &[replace(0..1)]), None);
}
