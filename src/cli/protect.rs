//! `protect`: prints or writes the guards that a configuration lacks.

use std::path::PathBuf;
use std::process::ExitCode;

use super::source::Source;
use super::{evaluation, flags};
use crate::lang::eval;
use crate::run::policies::Policies;
use crate::run::protect::{Goal, Protect, protect, protect_all};

/// Print or write the guards that a configuration lacks, and say what they cover
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  terraform-provider-guard protect --write
  terraform-provider-guard protect envs/prod --write --var-file prod.tfvars
  terraform-provider-guard protect --write --protect aws_iam_user
  terraform-provider-guard protect --write --source example.com/acme/guard
  terraform-provider-guard protect --check

Exit codes: 0 done, 1 --check found work for --write, 2 could not read the code, write a file,
or guard the data of a called module without --root.")]
pub struct Arguments {
    /// The module's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Write or mend guards.tf, add guard to required_providers, and take out retired guards
    #[arg(long, group = "goal")]
    write: bool,
    /// Change nothing, and fail if --write would
    #[arg(long, group = "goal")]
    check: bool,
    /// Do so for every root under the folder
    #[arg(long, requires = "goal")]
    all: bool,
    /// Write a guard_instances for each block, in place of guard_plan
    #[arg(long)]
    no_config: bool,
    /// The source to write into required_providers [default: the one in the code, or else terraform.local/local/guard]
    #[arg(long, value_name = "ADDRESS", value_parser = Source::parse)]
    source: Option<Source>,
    /// Guard more resource types or addresses
    #[arg(long, value_name = "GLOB")]
    protect: Vec<String>,
    #[command(flatten)]
    evaluation: evaluation::Arguments,
    /// Read the code as this program would: terraform or tofu. It is not run
    #[arg(long, value_name = "PROGRAM")]
    cli: Option<PathBuf>,
    #[command(flatten)]
    settings: flags::Settings,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let request = Protect {
        folder: &arguments.dir,
        reading: arguments.evaluation.reading(&arguments.cli),
        policies: &Policies::new(arguments.settings.flags()),
        protect: &arguments.protect,
        source: arguments.source.as_ref().map(|source| source.text.as_str()),
        no_config: arguments.no_config,
        goal: match (arguments.write, arguments.check) {
            (true, _) => Goal::Write,
            (_, true) => Goal::Check,
            _ => Goal::Print,
        },
    };
    eval::with_deep_stack(|| if arguments.all { protect_all(&request) } else { protect(&request) })
        .map(|is_right| ExitCode::from(u8::from(!is_right)))
}
