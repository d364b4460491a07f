//! `migrate`: rewrites `count` to `for_each`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::{evaluation, flags};
use crate::base::address::Address;
use crate::lang::{eval, syntax};
use crate::run::migrate::{Migrate, migrate, migrate_all};
use crate::run::policies::Policies;

/// Rewrite count to for_each, with every reference and the moved blocks
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  terraform-provider-guard migrate
  terraform-provider-guard migrate --write --verify --var-file prod.tfvars
  terraform-provider-guard migrate --block aws_subnet.app --key 'var.zones[count.index]' --write
  terraform-provider-guard migrate modules/team --no-moved --write

Exit codes: 0 all rewritten, 1 some declined or not verified, 2 could not judge.")]
pub struct Arguments {
    /// The module's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Change the files, all of them or none. Without this, the diff is only printed
    #[arg(long)]
    write: bool,
    /// Rewrite every root under the folder, and a module that they share once
    #[arg(long, conflicts_with_all = ["block", "key", "moved", "no_moved", "verify"])]
    all: bool,
    /// Rewrite only this block, and those that follow its index
    #[arg(long, value_name = "ADDRESS", value_parser = block)]
    block: Vec<Address>,
    /// The key of each instance, written with count.index
    #[arg(long, value_name = "EXPRESSION", value_parser = key)]
    key: Option<String>,
    /// Where the moved blocks are added [default: moved.tf in the folder]
    #[arg(long, value_name = "FILE")]
    moved: Option<PathBuf>,
    /// Write no moved blocks, because callers will run `diff` for their own
    #[arg(long, conflicts_with_all = ["moved", "verify"])]
    no_moved: bool,
    /// Plan with the real CLI before and after, and keep the change only if both plans hold only moves
    #[arg(long, requires = "write")]
    verify: bool,
    /// The program that --verify runs, and whose rules apply [default: as the lock file says]
    #[arg(long, value_name = "PROGRAM")]
    cli: Option<PathBuf>,
    #[command(flatten)]
    evaluation: evaluation::Arguments,
    #[command(flatten)]
    settings: flags::Settings,
}

fn block(text: &str) -> Result<Address, &'static str> {
    text.parse().map_err(|_| "write a block's address, such as module.team.aws_iam_user.member")
}

fn key(text: &str) -> Result<String, String> {
    syntax::parse_expression(text).map(|_| text.trim().to_owned()).map_err(|error| error.cause)
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let request = Migrate {
        folder: &arguments.dir,
        reading: arguments.evaluation.reading(&arguments.cli),
        policies: &Policies::new(arguments.settings.flags()),
        blocks: &arguments.block,
        key: arguments.key.clone(),
        moved: arguments.moved.clone(),
        no_moved: arguments.no_moved,
        write: arguments.write,
        verify: arguments.verify,
    };
    let is_all_done = eval::with_deep_stack(|| {
        if arguments.all { migrate_all(&request) } else { migrate(&request) }
    })?;
    Ok(ExitCode::from(u8::from(!is_all_done)))
}
