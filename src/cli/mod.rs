//! The command line, with one file per command.

mod install;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Stops a Terraform or OpenTofu plan that would destroy or relabel objects by accident.
///
/// This program is also the provider itself, which Terraform starts. To begin, run `install`.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Install(install::Arguments),
}

pub fn run() -> anyhow::Result<ExitCode> {
    match Arguments::parse().command {
        Some(Command::Install(arguments)) => install::run(&arguments),
        None => {
            Arguments::command().print_long_help()?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

/// A reader that has closed the pipe, as `head` does, must not change the exit code.
fn print(text: &str) -> std::io::Result<()> {
    use std::io::{ErrorKind, Write};
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
