//! Printing, and the exit codes of `lint` and `check`.

use std::io;
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use anyhow::Context;

use crate::host::terminal::{note, print};
use crate::policy::Decision;
use crate::report::{self, Format, Venue};
use crate::run::repository_paths;

/// The exit code for "could not judge" and for any other failure.
pub const FAILED: u8 = 2;

#[derive(clap::Args)]
pub struct Output {
    #[arg(
        long,
        value_enum,
        default_value = "text",
        ignore_case = true,
        help = "How to print the findings"
    )]
    format: Format,
}

impl Output {
    /// Whether other text around it would spoil it.
    pub fn is_a_document(&self) -> bool {
        !matches!(self.format, Format::Text | Format::Github)
    }

    /// `on_stderr` is for a run whose standard output holds a fix.
    pub fn finish(
        &self,
        decision: &Decision,
        venue: &Venue,
        on_stderr: bool,
    ) -> anyhow::Result<ExitCode> {
        let choice = if on_stderr {
            AutoStream::choice(&io::stderr())
        } else {
            AutoStream::choice(&io::stdout())
        };
        let render =
            |decision| report::render(decision, venue, self.format, choice != ColorChoice::Never);
        let respelled = matches!(self.format, Format::Sarif | Format::Github)
            .then(|| repository_paths::from_root(decision));
        let text = render(respelled.as_ref().unwrap_or(decision));
        if on_stderr {
            note(text.trim_end());
        } else {
            print(&text).context("cannot write to standard output")?;
        }
        decision.failures.iter().for_each(|failure| note(format!("error: {failure}")));
        Ok(ExitCode::from(if decision.failures.is_empty() {
            u8::from(decision.errors() > 0)
        } else {
            FAILED
        }))
    }
}
