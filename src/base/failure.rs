//! Places in files, and why an input cannot be judged.

use std::ops::Range;

use serde::Serialize;

use super::words;

/// The header of the block that a finding is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Location {
    pub file: String,
    pub line: usize,
}

/// One line of source, already safe to print.
#[derive(Clone, Debug, PartialEq)]
pub struct Excerpt {
    pub file: String,
    pub line: usize,
    pub text: String,
    /// The bytes of `text` to underline.
    pub marked: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Failure {
    pub file: String,
    /// Line and column, from 1.
    pub position: Option<(usize, usize)>,
    pub cause: String,
}

impl Failure {
    pub fn of(file: impl Into<String>, cause: impl ToString) -> Self {
        Self { file: file.into(), position: None, cause: cause.to_string() }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let position = self.position.map(|(line, column)| format!(":{line}:{column}"));
        let line = format!("{}{}: {}", self.file, position.unwrap_or_default(), self.cause);
        f.write_str(&words::visible(&line))
    }
}
