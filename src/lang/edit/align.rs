//! Lines up equals signs and trailing comments as `terraform fmt` does.

use unicode_segmentation::UnicodeSegmentation;

use super::splice::{self, Edit};
use crate::lang::syntax::{self, Body, ExprKind, Parsed};

/// A gap on one line, which ends where the aligned thing starts.
struct Gap {
    line: usize,
    /// The last line of the same statement, which is a later one only for a heredoc.
    last_line: usize,
    start: usize,
    end: usize,
}

/// Nothing if the text is no valid body.
pub fn aligned(text: &str) -> Option<String> {
    let Parsed { body, .. } = syntax::parse_native(text, 0).ok()?;
    let lines = Lines::of(text);
    let mut signs = Vec::new();
    equals_signs(&body, &lines, &mut signs);
    signs.sort_by_key(|gap| gap.start);
    let text = splice::apply(text, &lines.line_up(&signs))?;

    let (Parsed { comments, .. }, lines) = (syntax::parse_native(&text, 0).ok()?, Lines::of(&text));
    let trailing = comments.iter().filter_map(|comment| {
        let end = comment.span.range().start;
        let (line, before) = (lines.number(end), lines.before(end));
        let start = end - (before.len() - before.trim_end().len());
        (!before.trim().is_empty() && !text[end..].starts_with("/*")).then_some(Gap {
            line,
            last_line: line,
            start,
            end,
        })
    });
    splice::apply(&text, &lines.line_up(&trailing.collect::<Vec<_>>()))
}

/// A value that opens a bracket and goes on in the next line is aligned with nothing.
fn equals_signs(body: &Body, lines: &Lines<'_>, gaps: &mut Vec<Gap>) {
    let mut pending = Vec::from_iter(
        body.attributes.iter().map(|attribute| (attribute.name.span.range(), &attribute.value)),
    );
    while let Some((name, value)) = pending.pop() {
        if let ExprKind::Object(entries) = &value.kind {
            pending.extend(entries.iter().map(|(key, inner)| (key.span.range(), inner)));
        }
        let (start, value) = (name.end, value.span.range());
        let (line, last_line) = (lines.number(start), lines.number(value.end.saturating_sub(1)));
        let Some(end) = lines.text[start..value.start].find('=').map(|gap| start + gap) else {
            continue;
        };
        let is_whole = line == last_line || lines.text[value].starts_with("<<");
        let starts_its_line = lines.before(name.start).trim().is_empty();
        if is_whole && starts_its_line && lines.text[start..end].trim().is_empty() {
            gaps.push(Gap { line, last_line, start, end });
        }
    }
    body.blocks.iter().for_each(|block| equals_signs(&block.body, lines, gaps));
}

struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    fn of(text: &'a str) -> Self {
        Self {
            text,
            starts: [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect(),
        }
    }

    fn number(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }

    fn before(&self, offset: usize) -> &'a str {
        &self.text[self.starts[self.number(offset)]..offset]
    }

    fn line_up(&self, gaps: &[Gap]) -> Vec<Edit> {
        let width = |gap: &Gap| self.before(gap.start).graphemes(true).count();
        let runs = gaps.chunk_by(|above, below| above.last_line + 1 == below.line);
        let of_run = |run: &[Gap]| -> Vec<Edit> {
            let widest = run.iter().map(width).max().unwrap_or_default();
            run.iter()
                .map(|gap| Edit {
                    range: gap.start..gap.end,
                    text: " ".repeat(1 + widest - width(gap)),
                })
                .collect()
        };
        runs.flat_map(of_run).collect()
    }
}
