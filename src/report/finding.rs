//! One problem, as plain data.

use super::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

/// Says what would happen, to which object, why, and what to do, in that order.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub title: String,
    pub body: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// One paragraph, free to be wrapped.
    Text(String),
    /// Lines to paste, never wrapped or cut.
    Code(String),
    /// The first rows of a list, and how many were left out to fit a screen.
    Table { rows: Vec<Vec<String>>, omitted: usize },
}

pub const TABLE_ROWS: usize = 8;

impl Finding {
    pub fn error(rule: Rule, title: impl Into<String>) -> Self {
        Self { rule, severity: Severity::Error, title: title.into(), body: Vec::new() }
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn text(mut self, paragraph: impl Into<String>) -> Self {
        self.body.push(Part::Text(paragraph.into()));
        self
    }

    pub fn text_if(self, wanted: bool, paragraph: impl Into<String>) -> Self {
        if wanted { self.text(paragraph) } else { self }
    }

    pub fn code(mut self, lines: impl Into<String>) -> Self {
        self.body.push(Part::Code(lines.into()));
        self
    }

    /// Only the rows that are shown are ever built.
    pub fn table<T>(
        mut self,
        items: impl IntoIterator<Item = T>,
        row: impl FnMut(T) -> Vec<String>,
    ) -> Self {
        let mut items = items.into_iter();
        let rows = items.by_ref().take(TABLE_ROWS).map(row).collect();
        self.body.push(Part::Table { rows, omitted: items.count() });
        self
    }
}
