//! `migrate --verify`: a real plan, which must hold only moves.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, bail, ensure};
use serde_json::Value;

use super::Patterns;
use crate::base::words::visible;
use crate::fix::migrate::secrets::SensitiveTexts;
use crate::host::interrupts::Interrupts;
use crate::lang::load::Dialect;
use crate::report::{Format, Venue};
use crate::run::plan_input;

const INTERRUPTED: &str = "The verification was interrupted.";
const MOST_ERRORS: usize = 5;

pub struct Verification<'a> {
    pub cli: PathBuf,
    pub folder: &'a Path,
    pub variables: Vec<OsString>,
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
        let scratch = tempfile::tempdir()?;
        let [plan, events, errors] =
            ["tfplan", "events", "errors"].map(|name| scratch.path().join(name));
        let mut out = OsString::from("-out=");
        out.push(&plan);
        // A plan writes no state, so it needs no lock, and can be killed without leaving one.
        let mut child = Command::new(&self.cli)
            .args(["plan", "-input=false", "-lock=false", "-no-color", "-json"])
            .arg(out)
            .args(&self.variables)
            .current_dir(self.folder)
            .env("CHECKPOINT_DISABLE", "1")
            .stdin(Stdio::null())
            .stdout(File::create(&events)?)
            .stderr(File::create(&errors)?)
            .spawn()?;
        let status = loop {
            let status = child.try_wait()?;
            if interrupts.came() {
                child.kill().and_then(|()| child.wait()).ok();
                bail!(INTERRUPTED);
            }
            if let Some(status) = status {
                break status;
            }
        };
        if !status.success() {
            let [events, errors] = [events, errors].map(|file| fs::read(file).unwrap_or_default());
            let causes =
                causes(&String::from_utf8_lossy(&events), &String::from_utf8_lossy(&errors));
            let causes = self.secrets.hidden_in(&causes);
            let lines =
                causes.lines().map(|line| format!("  {}", visible(line)).trim_end().to_owned());
            bail!("The plan failed ({status}):\n{}", lines.collect::<Vec<_>>().join("\n"));
        }

        let plan = plan_input::show(&plan, self.folder, &[&self.cli]);
        ensure!(!interrupts.came(), INTERRUPTED);
        let report = crate::run::check::as_a_refactor(&plan?, self.ignore.clone());
        ensure!(
            report.errors() == 0,
            "{}\nThe plan holds more than moves. Apply any pending change first, and pass the --var-file and --var flags that the state was applied with.",
            crate::report::render(&report, &Venue::Command, Format::Text, false)
        );
        Ok(())
    }
}

/// The plan's errors, without the code and the values that the CLI would quote.
fn causes(events: &str, stderr: &str) -> String {
    let events = events.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let errors = events.filter(|event| event["diagnostic"]["severity"] == "error").map(|event| {
        let [summary, detail, file] = ["summary", "detail", "range/filename"]
            .map(|field| event.pointer(&format!("/diagnostic/{field}")).and_then(Value::as_str));
        let line = &event["diagnostic"]["range"]["start"]["line"];
        let place = file.map(|file| format!(" ({file}:{line})")).unwrap_or_default();
        format!("Error: {}{place}\n{}", summary.unwrap_or_default(), detail.unwrap_or_default())
    });
    let headlines = stderr.lines().filter(|line| line.contains("Error")).map(str::to_owned);
    errors.chain(headlines).take(MOST_ERRORS).collect::<Vec<_>>().join("\n\n")
}
