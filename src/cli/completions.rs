//! `completions`: prints a shell's completion script.

use std::process::ExitCode;

use clap_complete::Shell;

use crate::host::terminal::print;

const NAME: &str = env!("CARGO_PKG_NAME");

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(terraform-provider-guard completions bash)
  terraform-provider-guard completions fish | source")]
pub struct Arguments {
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(arguments: &Arguments, mut command: clap::Command) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, NAME, &mut script);
    // In bash, clap_complete spells a name with dashes in two ways, and then completes no flag.
    let script = String::from_utf8(script)?
        .replace(&NAME.replace('-', "__subcmd__"), &NAME.replace('-', "__"));
    print(&script)?;
    Ok(ExitCode::SUCCESS)
}
