//! What every rule produces, and one file for each way to print it.

mod advice;
mod github;
mod invocation;
mod json;
mod markdown;
pub mod migration;
mod plain;
mod sarif;
mod screen;
mod text;

use crate::base::failure::Failure;
use crate::base::words;
use crate::judge::finding::Finding;
pub use invocation::{Flag, Invocation};
pub use screen::Venue;

/// The result of one run of a command.
#[derive(Clone, Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// What could not be judged.
    pub failures: Vec<Failure>,
    /// What was looked at, such as "3 modules".
    pub scope: String,
    /// The file to point at for a finding that has no location.
    pub subject: String,
    /// Empty unless `check` was given several plans, or a folder.
    pub plans: Vec<Judged>,
}

/// One of several plans.
#[derive(Clone, serde::Serialize)]
pub struct Judged {
    #[serde(rename = "plan")]
    pub name: String,
    /// What it holds, such as "3 resource instances: 1 to create".
    #[serde(rename = "summary")]
    pub scope: String,
    /// It could be read, and did not error.
    #[serde(rename = "complete")]
    pub is_complete: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// For a pull request comment
    Markdown,
    /// SARIF 2.1.0
    Sarif,
    /// GitHub Actions annotations
    Github,
}

impl Report {
    /// The scope where no input could be read.
    const NOTHING: &str = "nothing";

    pub fn unjudged(failure: Failure) -> Self {
        Self { failures: vec![failure], scope: Self::NOTHING.to_owned(), ..Self::default() }
    }

    /// Only text is ever `coloured`.
    pub fn render(&self, format: Format, coloured: bool) -> String {
        match format {
            Format::Text => text::render(self, coloured),
            Format::Json => json::render(self),
            Format::Markdown => markdown::render(self),
            Format::Sarif => sarif::render(self),
            Format::Github => github::render(self),
        }
    }

    pub fn errors(&self) -> usize {
        self.findings.iter().filter(|finding| finding.is_error()).count()
    }

    fn has_passed(&self) -> bool {
        self.errors() == 0 && self.failures.is_empty()
    }

    fn verdict(&self) -> String {
        let (errors, failures) = (self.errors(), self.failures.len());
        let warnings = self.findings.len() - errors;
        let tally = [(failures, "failure"), (errors, "error"), (warnings, "warning")];
        let tally = tally.into_iter().filter(|(number, _)| *number > 0);
        let tally = words::listed(tally.map(|(number, noun)| words::count(number, noun)));
        let word = match (failures, errors) {
            (0, 0) => "Passed",
            (0, _) => "Failed",
            _ => "Incomplete",
        };
        let tally = if tally.is_empty() { "no findings" } else { &tally };
        format!("{word}: {tally}. Looked at {}.", self.scope)
    }
}
