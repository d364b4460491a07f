//! One problem, as plain data.

use super::fingerprint::{Fingerprint, Subject};
use super::fix::Fix;
use super::rule::Rule;
use crate::base::address::Move;
use crate::base::digest::Digest;
use crate::base::failure::{Excerpt, Location};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// Says what would happen, to which object, why, and what to do, in that order.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    /// Empty in the provider's own guards, whose diagnostics Terraform places.
    pub address: String,
    pub location: Option<Location>,
    /// Which of several plans it is in.
    pub plan: Option<String>,
    pub title: String,
    pub excerpts: Vec<Excerpt>,
    pub body: Vec<Part>,
    /// In `check` alone.
    pub mapping: Option<Mapping>,
    pub fingerprint: Fingerprint,
    /// Whether `approve` can accept it.
    pub approvable: bool,
}

/// Which object is wanted where.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mapping {
    pub matches: Vec<Move>,
    pub ambiguous: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// One paragraph, free to be wrapped.
    Text(String),
    /// Lines to paste, never wrapped.
    Code(String),
    /// The same for a shell.
    Command(String),
    Fix(Fix),
    /// The first rows of a list, and how many were left out to fit a screen.
    Table {
        header: &'static [&'static str],
        rows: Vec<Vec<String>>,
        omitted: usize,
    },
}

impl Part {
    pub fn is_for_pasting(&self) -> bool {
        matches!(self, Self::Code(_) | Self::Command(_) | Self::Fix(_))
    }
}

const TABLE_ROWS: usize = 8;

impl Finding {
    pub fn error(rule: Rule, title: impl Into<String>) -> Self {
        let title = title.into();
        Self {
            fingerprint: Digest::of(rule).with([&title]).fingerprint(Subject::Change),
            approvable: true,
            rule,
            severity: Severity::Error,
            address: String::new(),
            location: None,
            plan: None,
            title,
            excerpts: Vec::new(),
            body: Vec::new(),
            mapping: None,
        }
    }

    /// Takes the fingerprint from all that the finding is about, which its title may only count.
    pub fn identified_by(self, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        Self { fingerprint: Digest::of(self.rule).with(parts).fingerprint(Subject::Change), ..self }
    }

    /// Takes it from the address and the excerpts, wherever they stand and however they are spaced.
    pub fn identified_by_code(self) -> Self {
        let code = self.excerpts.iter().flat_map(|Excerpt { text, marked, .. }| {
            [text, text.get(marked.clone()).unwrap_or_default()]
        });
        let code = code.map(|text| text.replace(char::is_whitespace, ""));
        let digest = Digest::of(self.rule).with([&self.address]).with(code);
        Self { fingerprint: digest.fingerprint(Subject::Code), ..self }
    }

    /// For a provider's finding whose apply could find anything at all, and be refused for it.
    pub fn beyond_approval(self) -> Self {
        Self { approvable: false, ..self }.text(
            "This cannot be approved, since the apply might then be refused. To go on without \
             the check, set mode = \"warn\".",
        )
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

    pub fn command(mut self, lines: impl Into<String>) -> Self {
        self.body.push(Part::Command(lines.into()));
        self
    }

    /// Nothing at all, not even `lead`, if the fix is empty.
    pub fn fix(mut self, lead: &str, fix: Fix) -> Self {
        if !fix.is_empty() {
            self.body.extend([Part::Text(lead.to_owned()), Part::Fix(fix)]);
        }
        self
    }

    pub fn fixes(&self) -> impl Iterator<Item = &Fix> {
        self.body.iter().filter_map(|part| if let Part::Fix(fix) = part { Some(fix) } else { None })
    }

    /// The `moved` blocks that fix the finding as they are.
    pub fn ready_moves(&self) -> impl Iterator<Item = &Move> {
        self.fixes().flat_map(Fix::ready_moves)
    }

    pub fn table<T>(
        self,
        items: impl IntoIterator<Item = T>,
        row: impl FnMut(T) -> Vec<String>,
    ) -> Self {
        self.headed_table(&[], items, row)
    }

    /// Only the rows that are shown are ever built.
    pub fn headed_table<T>(
        mut self,
        header: &'static [&'static str],
        items: impl IntoIterator<Item = T>,
        row: impl FnMut(T) -> Vec<String>,
    ) -> Self {
        let mut items = items.into_iter();
        let rows = items.by_ref().take(TABLE_ROWS).map(row).collect();
        self.body.push(Part::Table { header, rows, omitted: items.count() });
        self
    }
}
