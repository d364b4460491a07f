//! `migrate --verify`: a real plan, which must hold only moves.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, bail, ensure};

use crate::base::pattern::Patterns;
use crate::base::words::quoted_lines;
use crate::fix::migrate::secrets::SensitiveTexts;
use crate::host::interrupts::Interrupts;
use crate::lang::command_line::CommandLine;
use crate::lang::load::Dialect;
use crate::report::{Format, Venue};
use crate::run::planner::{Planned, Planner, RUN};

const MOST_ERRORS: usize = 5;

pub struct Verification<'a> {
    pub cli: PathBuf,
    pub folder: &'a Path,
    pub variables: Vec<String>,
    pub ignore: Patterns,
    pub secrets: SensitiveTexts,
}

impl Verification<'_> {
    /// Fails if it cannot be run, which is better known before any file changes.
    pub fn program(cli: Option<&Path>, dialect: Dialect) -> anyhow::Result<PathBuf> {
        let cli = match cli {
            Some(cli) if cli.components().count() > 1 => std::path::absolute(cli)?,
            Some(cli) => cli.into(),
            None => if dialect == Dialect::OpenTofu { "tofu" } else { "terraform" }.into(),
        };
        let mut probe = Command::new(&cli);
        let probe = probe.arg("version").env("CHECKPOINT_DISABLE", "1").output();
        probe.with_context(|| {
            format!("--verify cannot run {}; name the program with --cli", cli.display())
        })?;
        Ok(cli)
    }

    /// Plans the code as it is on disk. The error says why that plan is not one of moves alone.
    pub fn run(&self, interrupts: &mut Interrupts) -> anyhow::Result<()> {
        let words = [&["plan".to_owned()], &self.variables[..]].concat();
        let line = CommandLine::read(&words, |name| std::env::var(name).ok());
        let CommandLine::Planning(planning) = line.map_err(anyhow::Error::msg)? else {
            bail!("a variable reads as a request for help")
        };
        let planned =
            Planner::new(&self.cli, self.folder, &planning)?.plan_quietly(RUN, interrupts);
        let plan = match planned.context("The verification did not finish")? {
            Planned::Plan(plan) => plan,
            Planned::WithoutValues(_, cause) => bail!("The CLI cannot show its plan: {cause}"),
            Planned::Failed(errors) => {
                let causes = Vec::from_iter(errors.iter().take(MOST_ERRORS).map(|error| {
                    let place =
                        error.place().map(|place| format!(" ({place})")).unwrap_or_default();
                    format!("Error: {}{place}\n{}", error.summary, error.detail)
                }));
                bail!(
                    "The plan failed:\n{}",
                    quoted_lines(&self.secrets.hidden_in(&causes.join("\n\n")))
                )
            }
        };
        let report = crate::run::check::as_a_refactor(&plan, self.ignore.clone());
        ensure!(
            report.errors() == 0,
            "{}\nThe plan holds more than moves. Apply any pending change first, and pass the --var-file and --var flags that the state was applied with.",
            crate::report::render(&report, &Venue::Command, Format::Text, false)
        );
        Ok(())
    }
}
