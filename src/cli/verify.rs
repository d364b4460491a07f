//! `migrate --verify`: a real plan, which must hold only moves.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use serde_json::Value;
use tokio::runtime::Runtime;

use super::migrate_secrets::Secrets;
use super::plan_input;
use crate::changes::{self, Options};
use crate::config::Dialect;
use crate::report::Format;
use crate::report::words::visible;

const INTERRUPTED: &str = "The verification was interrupted.";
const MOST_ERRORS: usize = 5;

pub struct Verification<'a> {
    pub cli: PathBuf,
    pub folder: &'a Path,
    pub variables: Vec<OsString>,
    pub options: Options,
    pub secrets: Secrets,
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

    /// The error is why the files must be put back.
    pub fn run(self, interrupts: &mut Interrupts) -> anyhow::Result<()> {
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
        let report = changes::judge(&plan?, &self.options);
        ensure!(
            report.errors() == 0,
            "{}\nThe plan holds more than moves. Apply any pending change first, and pass the variables that the state was applied with.",
            report.render(Format::Text, false)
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
        let place =
            file.map(|file| format!(" ({file}:{line} of the new code)")).unwrap_or_default();
        format!("Error: {}{place}\n{}", summary.unwrap_or_default(), detail.unwrap_or_default())
    });
    let headlines = stderr.lines().filter(|line| line.contains("Error")).map(str::to_owned);
    errors.chain(headlines).take(MOST_ERRORS).collect::<Vec<_>>().join("\n\n")
}

/// From its making on, an interrupt is only noted, and does not end the process.
pub struct Interrupts {
    runtime: Runtime,
    signals: Signals,
}

impl Interrupts {
    pub fn hold() -> std::io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let signals = runtime.block_on(async { Signals::listen() })?;
        Ok(Self { runtime, signals })
    }

    /// Waits a moment for one.
    fn came(&mut self) -> bool {
        let signal = self.signals.next();
        self.runtime.block_on(async {
            tokio::time::timeout(Duration::from_millis(20), signal).await.is_ok()
        })
    }
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 3]);

#[cfg(unix)]
impl Signals {
    fn listen() -> std::io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
            signal(SignalKind::hangup())?,
        ]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate, hangup] = &mut self.0;
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {}, _ = hangup.recv() => {} }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn listen() -> std::io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
