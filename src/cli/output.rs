//! Printing, and the exit codes of `lint` and `check`.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};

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
        print(&report.render(self.format, coloured))?;
        report.failures.iter().for_each(|failure| eprintln!("error: {failure}"));
        Ok(ExitCode::from(if report.failures.is_empty() {
            u8::from(report.errors() > 0)
        } else {
            crate::FAILED
        }))
    }
}

/// A reader that has closed the pipe, as `head` does, must not change the exit code.
pub fn print(text: &str) -> io::Result<()> {
    match AutoStream::always(io::stdout().lock()).write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
