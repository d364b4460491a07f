//! `migrate`: rewrites `count` to `for_each`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, anyhow};

use super::config::{self, Config};
use super::output::{note, print};
use super::rewrite::{self, Change};
use super::verify::Verification;
use super::{evaluation, migrate_report};
use crate::address::{Address, moved_blocks};
use crate::config::{Dialect, Disk, SourceFile, read_regular_file};
use crate::migrate::{self, Migration, Request, Rewritten};
use crate::pattern::Patterns;
use crate::report::Failure;
use crate::report::words::{count, shown};
use crate::syntax::edit::{self, Edit};
use crate::{eval, lint, syntax};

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
    /// Plan with the real CLI, and put every file back unless the plan holds only moves
    #[arg(long, requires = "write")]
    verify: bool,
    /// The program that --verify runs, and whose rules apply [default: as the lock file says]
    #[arg(long, value_name = "PROGRAM")]
    cli: Option<PathBuf>,
    #[command(flatten)]
    evaluation: evaluation::Arguments,
    #[command(flatten)]
    config: config::Argument,
}

fn block(text: &str) -> Result<Address, &'static str> {
    text.parse().map_err(|_| "write a block's address, such as module.team.aws_iam_user.member")
}

fn key(text: &str) -> Result<String, String> {
    syntax::parse_expression(text).map(|_| text.trim().to_owned()).map_err(|error| error.cause)
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let Config { severities, ignore, .. } =
        Config::load(arguments.config.file_for(&arguments.dir).as_deref())?;
    let request = Request {
        blocks: arguments.block.clone(),
        key: arguments.key.clone(),
        leaves_moves: arguments.no_moved,
        lint: lint::Options { severities, ignore: Patterns::new(&ignore)? },
    };
    let (migration, dialect, is_root) = eval::with_deep_stack(|| {
        let Arguments { dir, evaluation, cli, .. } = arguments;
        let configuration = evaluation.load(Arc::new(Disk::around(dir)), dir, cli.as_deref())?;
        evaluation.check_declared(&[&configuration])?;
        let migration =
            migrate::migrate(&configuration, &evaluation.inputs(&configuration)?, &request)?;
        Ok((migration, configuration.dialect, configuration.is_root))
    })
    .map_err(|failure: Failure| anyhow!("{failure}"))?;

    let mut changes = Vec::new();
    let mut preview = String::new();
    let moved = moved_file(arguments, &migration)?;
    let edited = migration
        .files
        .iter()
        .map(|file| (file, true))
        .chain(moved.iter().map(|(file, exists)| (file, *exists)));
    for (Rewritten { path, old, new }, exists) in edited {
        // The moved blocks may go to a file that is edited too.
        changes.retain(|change: &Change| !is_same_file(&change.path, path));
        changes.push(Change::of_text(path, exists.then_some(old), new)?);
    }
    for change in &changes {
        let text = |bytes: &[u8]| SourceFile::decode(&change.path, bytes).text;
        preview += &migrate_report::diff(
            &change.path,
            &text(change.old.as_deref().unwrap_or_default()),
            &text(&change.new),
        );
    }
    print(&preview).context("cannot write to standard output")?;
    note(migrate_report::summary(&migration, is_root, arguments.no_moved));

    let is_kept = match (changes.is_empty(), arguments.write) {
        (true, _) => true,
        (false, false) => {
            note("Nothing was written. Pass --write to make these changes.");
            true
        }
        (false, true) => write(arguments, &changes, dialect)?,
    };
    Ok(ExitCode::from(u8::from(!is_kept || !migration.declined.is_empty())))
}

/// Returns whether the files stay.
fn write(arguments: &Arguments, changes: &[Change], dialect: Dialect) -> anyhow::Result<bool> {
    let verification = arguments
        .verify
        .then(|| Verification::prepare(arguments.cli.as_deref(), dialect))
        .transpose()?;
    let written = rewrite::write_all(changes)?;
    let files = count(changes.len(), "file");
    let Some(verification) = verification else {
        note(format!(
            "Wrote {files}. The next plan should hold only moves: `terraform-provider-guard check tfplan --refactor` confirms that."
        ));
        return Ok(true);
    };
    match verification.run(&arguments.dir, arguments.evaluation.cli_arguments()?) {
        Ok(()) => note(format!("Wrote {files}. The plan holds only moves.")),
        Err(cause) => {
            written.restore()?;
            note(format!("{cause:#}\nEvery file is as it was."));
            return Ok(false);
        }
    }
    Ok(true)
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// The file with the blocks added, and whether it exists.
fn moved_file(
    arguments: &Arguments,
    migration: &Migration,
) -> anyhow::Result<Option<(Rewritten, bool)>> {
    if migration.moves.is_empty() {
        return Ok(None);
    }
    let path = arguments.moved.clone().unwrap_or_else(|| arguments.dir.join("moved.tf"));
    anyhow::ensure!(
        path.extension().is_some_and(|extension| extension == "tf" || extension == "tofu"),
        "{}: moved blocks belong in a .tf file",
        shown(&path)
    );
    let exists = path.symlink_metadata().is_ok();
    let bytes =
        if exists { read_regular_file(&path).with_context(|| shown(&path))? } else { Vec::new() };
    let old = SourceFile::decode(&path, &bytes).text;
    let start = migration
        .files
        .iter()
        .find(|file| is_same_file(&file.path, &path))
        .map_or(&old, |file| &file.new);
    let gap = if start.is_empty() {
        ""
    } else if start.ends_with('\n') {
        "\n"
    } else {
        "\n\n"
    };
    let mut blocks = format!("{gap}{}", moved_blocks(&migration.moves));
    if start.is_empty() && migration.files.iter().all(|file| file.old.contains("\r\n")) {
        blocks = blocks.replace('\n', "\r\n");
    }
    let new = edit::apply(start, &[Edit::insert(start.len(), blocks)]).unwrap_or_default();
    Ok(Some((Rewritten { path, old, new }, exists)))
}
