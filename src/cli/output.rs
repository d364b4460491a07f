//! Printing, and the exit codes of `lint` and `check`.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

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
        let text = report.render(self.format);
        if self.format == Format::Text {
            write(anstream::stdout().lock(), &text)?;
        } else {
            print(&text)?;
        }
        report.failures.iter().for_each(|failure| eprintln!("error: {failure}"));
        Ok(ExitCode::from(if report.failures.is_empty() {
            u8::from(report.errors() > 0)
        } else {
            crate::FAILED
        }))
    }
}

pub fn print(text: &str) -> io::Result<()> {
    write(io::stdout().lock(), text)
}

/// A reader that has closed the pipe, as `head` does, must not change the exit code.
fn write(mut stream: impl Write, text: &str) -> io::Result<()> {
    match stream.write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
