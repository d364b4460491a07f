//! The command line, with one file per command.

mod check;
mod config;
mod install;
mod lint;
mod moved_file;
mod output;
mod plan_input;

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
    Check(check::Arguments),
    Lint(lint::Arguments),
}

pub fn run() -> anyhow::Result<ExitCode> {
    match Arguments::parse().command {
        Some(Command::Install(arguments)) => install::run(&arguments),
        Some(Command::Lint(arguments)) => lint::run(&arguments),
        Some(Command::Check(arguments)) => check::run(&arguments),
        None => {
            Arguments::command().print_long_help()?;
            Ok(ExitCode::SUCCESS)
        }
    }
}
