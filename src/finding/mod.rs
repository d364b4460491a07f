//! One problem, as plain data. `report` lays it out, and words what depends on where it is read.

pub mod fingerprint;
pub mod fix;
pub mod rule;

use std::fmt;

use crate::analysis::causes::Cause;
use crate::base::address::{Address, Move};
use crate::base::failure::{Excerpt, Location};
use crate::finding::fingerprint::{Domain, Fingerprint};
use crate::finding::fix::Fix;
use crate::finding::rule::Rule;

pub const TABLE_ROWS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub subject: Subject,
    pub location: Option<Location>,
    /// It comes from facts, never from the message.
    pub fingerprint: Fingerprint,
    /// Whether `approve` can accept it.
    pub approvable: bool,
    /// The objects whose approval would let it pass.
    pub losses: Vec<Loss>,
    pub mapping: Mapping,
    /// Of the replacements among its losses.
    pub causes: Vec<Cause>,
    pub message: Message,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    pub title: String,
    pub excerpts: Vec<Excerpt>,
    /// What is lost, and why.
    pub explanation: Vec<Part>,
    /// The first is the one to recommend.
    pub remedies: Vec<Vec<Part>>,
    /// The one thing behind all its replacements. Findings that have the same are told together.
    pub sole_cause: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

/// What a finding is about.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// The guard that reports it.
    Guard,
    Everything,
    /// An instance, a block or a module.
    At(Address),
    /// What has no address of that kind, such as an action.
    Named(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loss {
    pub address: Address,
    pub name: Option<String>,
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
    Advice(Advice),
    /// The first rows of a list, and how many were left out.
    Table {
        header: &'static [&'static str],
        rows: Vec<Vec<String>>,
        omitted: usize,
    },
}

/// A step whose command differs between `check`, `diff` and a plan.
#[derive(Clone, Debug, PartialEq)]
pub enum Advice {
    /// Have `migrate` key these blocks by name, or all if none is named.
    Migrate(Vec<String>),
    /// The same in the source of a Terragrunt unit, which has no folder if it is pinned or remote.
    MigrateSource {
        folder: Option<String>,
        blocks: Vec<String>,
    },
    /// Write the `for_each` by hand, and come back for the `moved` blocks.
    WriteKeys,
    MoveInState,
    /// Only the real values tell the `moved` blocks.
    MovesNeedValues,
    /// The keys come from a data source or a provider.
    MovesNeedPlan,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Guard => Ok(()),
            Self::Everything => f.write_str("*"),
            Self::At(address) => address.fmt(f),
            Self::Named(name) => f.write_str(name),
        }
    }
}

impl From<&Address> for Subject {
    fn from(address: &Address) -> Self {
        Self::At(address.clone())
    }
}

impl Finding {
    pub fn error(rule: Rule, title: impl Into<String>) -> Self {
        Self {
            rule,
            severity: Severity::Error,
            subject: Subject::Guard,
            location: None,
            fingerprint: Fingerprint::new(Domain::Change, rule.digest()),
            approvable: true,
            losses: Vec::new(),
            mapping: Mapping::default(),
            causes: Vec::new(),
            message: Message { title: title.into(), ..Message::default() },
        }
    }

    pub fn warning(rule: Rule, title: impl Into<String>) -> Self {
        Self::error(rule, title).only_warning_if(true)
    }

    pub fn about(self, subject: impl Into<Subject>) -> Self {
        Self { subject: subject.into(), ..self }
    }

    pub fn address(&self) -> Option<&Address> {
        if let Subject::At(address) = &self.subject { Some(address) } else { None }
    }

    pub fn matches(&self) -> &[Move] {
        &self.mapping.matches
    }

    pub fn lost(&self) -> impl Iterator<Item = &Address> {
        self.losses.iter().map(|loss| &loss.address)
    }

    pub fn mapped(self, matches: Vec<Move>, ambiguous: bool) -> Self {
        Self { mapping: Mapping { matches, ambiguous }, ..self }
    }

    /// Takes the fingerprint from all that the finding is about, which its title may only count.
    pub fn identified_by(self, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        Self {
            fingerprint: Fingerprint::new(Domain::Change, self.rule.digest().with(parts)),
            ..self
        }
    }

    /// Takes it from the subject and the excerpts, wherever they stand and however they are spaced.
    pub fn identified_by_code(self) -> Self {
        let code = self.message.excerpts.iter().flat_map(|Excerpt { text, marked, .. }| {
            [text, text.get(marked.clone()).unwrap_or_default()]
        });
        let code = code.map(|text| text.replace(char::is_whitespace, ""));
        let digest = self.rule.digest().with([self.subject.to_string()]).with(code);
        Self { fingerprint: Fingerprint::new(Domain::Code, digest), ..self }
    }

    /// For a provider's finding whose apply could find anything at all, and be refused for it.
    pub fn beyond_approval(self) -> Self {
        Self { approvable: false, ..self }.text(
            "This cannot be approved, since the apply might then be refused. To go on without \
             the check, set mode = \"warn\".",
        )
    }

    pub fn only_warning_if(self, is_doubtful: bool) -> Self {
        Self { severity: if is_doubtful { Severity::Warning } else { self.severity }, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Begins a remedy. What follows belongs to it, and is left to JSON unless it is the first.
    pub fn remedy(mut self, first: impl Into<Part>) -> Self {
        self.message.remedies.push(vec![first.into()]);
        self
    }

    pub fn remedy_if(self, wanted: bool, first: impl Into<Part>) -> Self {
        if wanted { self.remedy(first) } else { self }
    }

    /// Adds to the last remedy, or to the explanation while there is none.
    pub fn part(mut self, part: impl Into<Part>) -> Self {
        self.message.remedies.last_mut().unwrap_or(&mut self.message.explanation).push(part.into());
        self
    }

    /// Adds to the explanation at any time.
    pub fn explained(mut self, paragraph: impl Into<String>) -> Self {
        self.message.explanation.push(Part::Text(paragraph.into()));
        self
    }

    pub fn text(self, paragraph: impl Into<String>) -> Self {
        self.part(Part::Text(paragraph.into()))
    }

    pub fn text_if(self, wanted: bool, paragraph: impl Into<String>) -> Self {
        if wanted { self.text(paragraph) } else { self }
    }

    pub fn code(self, lines: impl Into<String>) -> Self {
        self.part(Part::Code(lines.into()))
    }

    pub fn command(self, lines: impl Into<String>) -> Self {
        self.part(Part::Command(lines.into()))
    }

    /// Nothing at all, not even `lead`, if the fix is empty.
    pub fn fix(self, lead: &str, fix: Fix) -> Self {
        match (fix.is_empty(), self.message.remedies.is_empty()) {
            (true, _) => self,
            (false, true) => self.remedy(lead).part(Part::Fix(fix)),
            (false, false) => self.text(lead).part(Part::Fix(fix)),
        }
    }

    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.message.explanation.iter().chain(self.message.remedies.iter().flatten())
    }

    pub fn fixes(&self) -> impl Iterator<Item = &Fix> {
        self.parts().filter_map(|part| if let Part::Fix(fix) = part { Some(fix) } else { None })
    }

    pub fn table<T>(
        self,
        items: impl IntoIterator<Item = T>,
        row: impl FnMut(T) -> Vec<String>,
    ) -> Self {
        self.headed_table(&[], TABLE_ROWS, items, row)
    }

    /// Only the rows that are shown are ever built.
    pub fn headed_table<T>(
        self,
        header: &'static [&'static str],
        most_rows: usize,
        items: impl IntoIterator<Item = T>,
        row: impl FnMut(T) -> Vec<String>,
    ) -> Self {
        let mut items = items.into_iter();
        let rows = items.by_ref().take(most_rows).map(row).collect();
        self.part(Part::Table { header, rows, omitted: items.count() })
    }
}

impl From<&str> for Part {
    fn from(paragraph: &str) -> Self {
        Self::Text(paragraph.to_owned())
    }
}

impl From<String> for Part {
    fn from(paragraph: String) -> Self {
        Self::Text(paragraph)
    }
}

impl From<Advice> for Part {
    fn from(advice: Advice) -> Self {
        Self::Advice(advice)
    }
}
