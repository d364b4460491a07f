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

    /// The same edit, in which each line ends as the line of `source` that it replaces. That
    /// matters in a heredoc, whose value holds the ends. A new line ends as its neighbour does.
    pub fn with_line_ends_of(&self, source: &str) -> Option<Self> {
        let (old, new) = (ended_lines(source.get(self.range.clone())?), ended_lines(&self.text));
        // The lines after the last change pair up from the end, and all others from the start.
        let from_the_end = old.iter().rev().zip(new.iter().rev());
        let unchanged = from_the_end.take_while(|(old, new)| old.content == new.content).count();
        let (old_head, old_tail) = old.split_at(old.len() - unchanged);
        let (new_head, _) = new.split_at(new.len() - unchanged);
        let mut text = String::new();
        if !new_head.is_empty() {
            let added_end =
                old_head.last().map_or_else(|| line_end(source, self.range.start), |line| line.end);
            for (number, line) in new_head.iter().enumerate() {
                text.extend([line.content, old_head.get(number).map_or(added_end, |old| old.end)]);
            }
        }
        text.extend(old_tail.iter().flat_map(|line| [line.content, line.end]));
        text.extend(self.text.rsplit('\n').next());
        Some(Self { range: self.range.clone(), text })
    }
}

struct Line<'a> {
    content: &'a str,
    end: &'static str,
}

/// Without what follows the last line break.
fn ended_lines<'a>(text: &'a str) -> Vec<Line<'a>> {
    let split = |line: &'a str| {
        let mut ends = ["\r\n", "\n"].into_iter();
        ends.find_map(|end| Some(Line { content: line.strip_suffix(end)?, end }))
    };
    text.split_inclusive('\n').filter_map(split).collect()
}

/// How the line at `offset` ends. If it has no end, how the line before it does.
pub fn line_end(text: &str, offset: usize) -> &'static str {
    let next = text.get(offset..).and_then(|rest| rest.find('\n')).map(|length| offset + length);
    let line_break = next.or_else(|| text.rfind('\n'));
    if line_break.is_some_and(|at| text[..at].ends_with('\r')) { "\r\n" } else { "\n" }
}

/// `None` if two edits overlap, or one lies outside the text. Insertions at one place keep their
/// order, and each line keeps its end.
pub fn apply(text: &str, edits: &[Edit]) -> Option<String> {
    let edits = edits.iter().map(|edit| edit.with_line_ends_of(text));
    apply_verbatim(text, &edits.collect::<Option<Vec<_>>>()?)
}

/// The same for edits whose line ends are right already.
pub fn apply_verbatim(text: &str, edits: &[Edit]) -> Option<String> {
    let mut ordered: Vec<&Edit> = edits.iter().collect();
    ordered.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let (mut edited, mut done) = (String::new(), 0);
    for edit in ordered {
        text.get(edit.range.clone())?;
        edited += text.get(done..edit.range.start)?;
        edited += &edit.text;
        done = edit.range.end;
    }
    Some(edited + text.get(done..)?)
}

#[test]
fn each_line_keeps_its_end() {
    let text = "a\r\nb\nc\r\nd\ne";
    let edited = |range, new: &str| apply(text, &[Edit { range, text: new.into() }]).unwrap();
    assert_eq!(edited(0..text.len(), "A\nB\nC\nD\r\nE"), "A\r\nB\nC\r\nD\nE");
    assert_eq!(edited(0..text.len(), "a\nB\nnew\nc\nd\ne"), "a\r\nB\nnew\nc\r\nd\ne");
    assert_eq!(edited(0..text.len(), "AB\nc\nd\ne"), "AB\r\nc\r\nd\ne");
    assert_eq!(edited(4..4, "\nnew"), "a\r\nb\nnew\nc\r\nd\ne");
    assert_eq!(edited(6..6, "\nnew"), "a\r\nb\nc\r\nnew\r\nd\ne");
    assert_eq!(edited(11..11, "\nnew\n"), "a\r\nb\nc\r\nd\ne\nnew\n");
}

#[test]
fn edits_apply_in_any_order_and_never_overlap() {
    let replace = |range| Edit { range, text: "x\n".into() };
    let edits = [Edit::insert(4, "1"), replace(0..1), Edit::insert(4, "2")];
    assert_eq!(apply("a\r\nb", &edits).unwrap(), "x\r\n\r\nb12");
    assert_eq!(apply("abc", &[replace(0..2), replace(1..3)]), None);
    assert_eq!(apply("é", &[replace(0..1)]), None);
}
