//! `migrate`: rewrites `count` to `for_each`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, anyhow};

use super::evaluation;
use crate::base::address::Address;
use crate::base::failure::Failure;
use crate::base::pattern::Patterns;
use crate::base::words::{count, listed, shown, visible};
use crate::fix::migrate::secrets::{self, SensitiveTexts};
use crate::fix::migrate::{self, MigrationRequest as Request};
use crate::host::disk::Disk;
use crate::host::interrupts::Interrupts;
use crate::host::rewrite::{self, FileChange, Restored};
use crate::host::terminal::{note, print};
use crate::judge::changes::Options;
use crate::judge::lint;
use crate::lang::load::SourceFile;
use crate::lang::{eval, syntax};
use crate::policy::settings::{self, Config};
use crate::report::migration;
use crate::run::migrate::files::{self, Territory, Turn};
use crate::run::migrate::verify::Verification;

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
    /// FileChange the files, all of them or none. Without this, the diff is only printed
    #[arg(long)]
    write: bool,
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
    config: settings::Argument,
}

fn block(text: &str) -> Result<Address, &'static str> {
    text.parse().map_err(|_| "write a block's address, such as module.team.aws_iam_user.member")
}

fn key(text: &str) -> Result<String, String> {
    syntax::parse_expression(text).map(|_| text.trim().to_owned()).map_err(|error| error.cause)
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    eval::with_deep_stack(|| is_all_done(arguments))
        .map(|is_done| ExitCode::from(u8::from(!is_done)))
}

fn is_all_done(arguments: &Arguments) -> anyhow::Result<bool> {
    let Arguments { dir, evaluation, cli, .. } = arguments;
    let Config { severities, ignore, .. } =
        Config::load(arguments.config.file_for(dir).as_deref())?;
    let failed = |failure: Failure| anyhow!("{failure}");
    let files = Arc::new(Disk::around(dir));
    let configuration = evaluation.load(files, dir, cli.as_deref()).map_err(failed)?;
    evaluation.check_declared(&[&configuration]).map_err(failed)?;
    let inputs = evaluation.inputs(&configuration).map_err(failed)?;
    let territory = Territory::of(dir, arguments.no_moved || !arguments.block.is_empty())?;
    let request = Request {
        blocks: arguments.block.clone(),
        key: arguments.key.clone(),
        leaves_moves: arguments.no_moved,
        lint: lint::Options { severities, ignore: Patterns::new(&ignore)? },
        objection: Some(territory.objection()),
    };
    let migration = migrate::migrate(&configuration, &inputs, &request).map_err(failed)?;
    let moved = arguments.moved.clone().unwrap_or_else(|| dir.join("moved.tf"));
    let changes =
        files::changes(&migration, &moved, configuration.dialect).context("no file was changed")?;

    print(&changes.iter().map(|(_, change)| preview(change)).collect::<String>())
        .context("cannot write to standard output")?;
    let cautions = territory.cautions(&migration, &moved);
    note(migration::summary(&migration, &cautions, configuration.is_root, arguments.no_moved));
    if changes.is_empty() || !arguments.write {
        if !changes.is_empty() {
            note("Nothing was written. Pass --write to make these changes.");
        }
        return Ok(migration.declined.is_empty());
    }

    let verification = arguments.verify.then(|| {
        anyhow::Ok(Verification {
            cli: Verification::program(cli.as_deref(), configuration.dialect)?,
            folder: dir,
            variables: evaluation.cli_arguments()?,
            options: Options {
                refactor: true,
                ignore: Patterns::new(&ignore)?,
                ..Options::default()
            },
            secrets: SensitiveTexts::of(&configuration, &inputs),
        })
    });
    let is_kept = write(changes, verification.transpose()?.as_ref(), arguments.no_moved)?;
    Ok(is_kept && migration.declined.is_empty())
}

fn preview(change: &FileChange) -> String {
    let text = |bytes: &[u8]| secrets::masked(&SourceFile::decode(&change.path, bytes).text);
    migration::diff(
        &change.path,
        &text(change.old.as_deref().unwrap_or_default()),
        &text(&change.new),
    )
}

/// Returns whether the change is made, and verified if that was asked for.
fn write(
    mut changes: Vec<(Turn, FileChange)>,
    verification: Option<&Verification<'_>>,
    leaves_moves: bool,
) -> anyhow::Result<bool> {
    changes.sort_by_key(|(turn, _)| *turn);
    let changes: Vec<FileChange> = changes.into_iter().map(|(_, change)| change).collect();
    let mut interrupts = Interrupts::hold()?;
    // The moved blocks are right only if the state was applied with the values at hand. A plan of
    // the old code shows that, so the rewrite is safe to leave where it cannot be taken back.
    if let Some(Err(cause)) = verification.map(|verification| verification.run(&mut interrupts)) {
        note(format!("{cause:#}\nThat was the code before the rewrite. Every file is as it was."));
        return Ok(false);
    }
    let written = rewrite::write_all(&changes)?;
    let verdict = verification
        .map(|verification| verification.run(&mut interrupts).and_then(|()| written.check_kept()));
    let next = match verdict {
        None if leaves_moves => "Without moved blocks, a plan destroys these objects.",
        None => {
            "The next plan should hold only moves: `terraform-provider-guard check tfplan --refactor` confirms that."
        }
        Some(Ok(())) => "The plan holds only moves.",
        Some(Err(cause)) => {
            note(format!("{cause:#}"));
            note(what_is_left(&written.restore()?));
            return Ok(false);
        }
    };
    note(format!("Wrote {}. {next}", count(changes.len(), "file")));
    Ok(true)
}

fn what_is_left(restored: &Restored) -> String {
    let named = |files: &[PathBuf]| listed(files.iter().map(|file| visible(&shown(file))));
    match restored {
        Restored::All { edited } if edited.is_empty() => {
            "That was the rewritten code. Every file is as it was.".to_owned()
        }
        Restored::All { edited } => {
            format!("The rewrite is taken back, and your edit to {} stays.", named(edited))
        }
        Restored::Nothing { edited } => format!(
            "You edited {} meanwhile, so nothing is put back: the whole rewrite stays, with its moved blocks. It is not verified. Before you apply, save a plan and run `terraform-provider-guard check tfplan --refactor`.",
            named(edited)
        ),
    }
}
