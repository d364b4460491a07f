//! Printing, and the exit codes of `lint` and `check`.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use anyhow::Context;

use super::repository_paths;
use crate::report::{Format, Report};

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
    ExitCode::from(if judged { u8::from(report.errors() > 0) } else { crate::FAILED })
}

/// A reader that has closed the pipe, as `head` does, must not change the exit code.
pub fn print(text: &str) -> io::Result<()> {
    let mut stdout = AutoStream::always(io::stdout().lock());
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// A line on standard error. If that is closed or full, there is nowhere left to say so.
pub fn note(line: impl Display) {
    writeln!(AutoStream::always(io::stderr().lock()), "{line}").ok();
}
