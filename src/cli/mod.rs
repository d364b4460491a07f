//! The command line, with one file per command.

mod check;
mod completions;
mod diff;
mod evaluation;
mod flags;
mod install;
mod instances;
mod lint;
mod migrate;
mod output;
mod protect;
mod run;
mod source;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::host::terminal::note;

/// Stops a Terraform or OpenTofu plan that would destroy or relabel objects by accident.
///
/// This program is also the provider itself, which Terraform starts. To begin, run `install`.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
#[command(after_help = "\
Examples:
  terraform-provider-guard install
  terraform-provider-guard protect --write
  terraform-provider-guard run -- terraform apply
  terraform-provider-guard check tfplan
  terraform-provider-guard diff --base origin/main
  terraform-provider-guard lint")]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Install(install::Arguments),
    Protect(protect::Arguments),
    Run(run::Arguments),
    Check(check::Arguments),
    Diff(diff::Arguments),
    Lint(lint::Arguments),
    Instances(instances::Arguments),
    Migrate(migrate::Arguments),
    Completions(completions::Arguments),
}

pub fn run() -> anyhow::Result<ExitCode> {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error)
            if error.use_stderr()
                && std::env::args_os().nth(1).is_some_and(|word| word == "run") =>
        {
            return Ok(error.print().map(|()| ExitCode::FAILURE)?);
        }
        Err(error) => error.exit(),
    };
    match arguments.command {
        Some(Command::Run(arguments)) => Ok(run::run(&arguments)),
        Some(Command::Install(arguments)) => install::run(&arguments),
        Some(Command::Lint(arguments)) => lint::run(&arguments),
        Some(Command::Instances(arguments)) => instances::run(&arguments),
        Some(Command::Check(arguments)) => check::run(&arguments),
        Some(Command::Diff(arguments)) => diff::run(&arguments),
        Some(Command::Migrate(arguments)) => migrate::run(&arguments),
        Some(Command::Protect(arguments)) => protect::run(&arguments),
        Some(Command::Completions(arguments)) => completions::run(&arguments, Arguments::command()),
        None => {
            Arguments::command().print_long_help()?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

pub fn exit_code(result: anyhow::Result<ExitCode>) -> ExitCode {
    result.unwrap_or_else(|error| {
        note(format!("error: {error:#}"));
        ExitCode::from(output::FAILED)
    })
}
