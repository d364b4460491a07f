//! The layout and wording of findings, and one file for each way to print a decision.

mod github;
mod json;
mod markdown;
pub mod migration;
mod once;
mod sarif;
pub mod screen;
mod summary;
mod text;
mod venue;
mod way_out;

use crate::policy::Decision;
pub use once::Group;
pub use venue::{Flag, Invocation, Venue};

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

/// Only text is ever `coloured`.
pub fn render(decision: &Decision, venue: &Venue, format: Format, coloured: bool) -> String {
    match format {
        Format::Text => text::render(decision, venue, coloured),
        Format::Json => json::render(decision, venue),
        Format::Markdown => markdown::render(decision, venue),
        Format::Sarif => sarif::render(decision, venue),
        Format::Github => github::render(decision, venue),
    }
}
