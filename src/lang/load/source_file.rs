//! One source file's text, and the lines that its offsets fall on.

use std::path::Path;
use std::sync::OnceLock;

use crate::base::failure::{Excerpt, Failure, Location};
use crate::base::words::{shown, visible};
use crate::lang::syntax::Span;

/// How much of a long line, such as minified JSON, stands on either side of the mark.
const EXCERPT_MARGIN: usize = 100;

pub struct SourceFile {
    /// The path that messages show.
    pub name: String,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    pub fn new(name: String, text: String) -> Self {
        Self { name, text, line_starts: OnceLock::new() }
    }

    /// UTF-8, unless a byte order mark says UTF-16.
    pub fn decode(path: &Path, bytes: &[u8]) -> Self {
        Self::new(shown(path), encoding_rs::UTF_8.decode(bytes).0.into_owned())
    }

    pub fn is_json(&self) -> bool {
        self.name.ends_with(".json")
    }

    /// The line's number, from 1, and the offsets of its start and end.
    fn line_at(&self, offset: usize) -> (usize, usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let later = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
            [0].into_iter().chain(later).collect()
        });
        let number = starts.partition_point(|&start| start <= offset);
        (number, starts[number - 1], starts.get(number).map_or(self.text.len(), |next| next - 1))
    }

    pub fn location(&self, span: Span) -> Location {
        Location { file: self.name.clone(), line: self.line_at(span.range().start).0 }
    }

    pub fn failure(&self, offset: usize, cause: String) -> Failure {
        let offset = self.text.floor_char_boundary(offset);
        let (line, start, _) = self.line_at(offset);
        let column = self.text[start..offset].chars().count() + 1;
        Failure { position: Some((line, column)), ..Failure::of(&self.name, cause) }
    }

    pub fn excerpt(&self, span: Span) -> Excerpt {
        let span = span.range();
        let (line, line_start, line_end) = self.line_at(span.start);
        let boundary =
            |offset: usize| self.text.floor_char_boundary(offset.clamp(line_start, line_end));
        let (start, end) =
            (boundary(span.start), boundary(span.end.min(span.start + EXCERPT_MARGIN)));
        let [before, marked, after] = [
            boundary(start.saturating_sub(EXCERPT_MARGIN))..start,
            start..end,
            end..boundary(end + EXCERPT_MARGIN),
        ]
        .map(|range| visible(self.text[range].trim_end_matches('\r')));
        let range = before.len()..before.len() + marked.len();
        Excerpt { file: self.name.clone(), line, text: before + &marked + &after, marked: range }
    }
}
