//! Printing, and the exit codes of `lint` and `check`.

use std::io;
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use anyhow::Context;

use crate::host::terminal::{note, print};
use crate::report::{Format, Report};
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
    pub fn finish(&self, report: &Report) -> anyhow::Result<ExitCode> {
        let coloured = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        print(&self.render(report, coloured)).context("cannot write to standard output")?;
        Ok(conclude(report))
    }

    /// For a run whose standard output holds a fix.
    pub fn finish_on_stderr(&self, report: &Report) -> ExitCode {
        let coloured = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
        note(self.render(report, coloured).trim_end());
        conclude(report)
    }

    fn render(&self, report: &Report, coloured: bool) -> String {
        match self.format {
            Format::Sarif | Format::Github => {
                repository_paths::from_root(report).render(self.format, coloured)
            }
            _ => report.render(self.format, coloured),
        }
    }
}

fn conclude(report: &Report) -> ExitCode {
    report.failures.iter().for_each(|failure| note(format!("error: {failure}")));
    let judged = report.failures.is_empty();
    ExitCode::from(if judged { u8::from(report.errors() > 0) } else { FAILED })
}
