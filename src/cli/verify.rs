//! `migrate --verify`: a real plan, which must hold only moves.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use tokio::runtime::Runtime;

use super::plan_input;
use crate::changes::{self, Options};
use crate::config::Dialect;
use crate::report::Format;

/// From its making on, an interrupt ends the verification and not the process.
pub struct Verification {
    cli: PathBuf,
    runtime: Runtime,
    interrupts: Interrupts,
}

impl Verification {
    pub fn prepare(cli: Option<&Path>, dialect: Dialect) -> anyhow::Result<Self> {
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
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let interrupts = runtime.block_on(async { Interrupts::listen() })?;
        Ok(Self { cli, runtime, interrupts })
    }

    /// The error is why the files must be put back.
    pub fn run(mut self, folder: &Path, variables: Vec<OsString>) -> anyhow::Result<()> {
        let scratch = tempfile::tempdir()?;
        let (plan, errors) = (scratch.path().join("tfplan"), scratch.path().join("errors"));
        let mut out = OsString::from("-out=");
        out.push(&plan);
        // A plan writes no state, so it needs no lock, and can be killed without leaving one.
        let mut child = Command::new(&self.cli)
            .args(["plan", "-input=false", "-lock=false", "-no-color"])
            .arg(out)
            .args(variables)
            .current_dir(folder)
            .env("CHECKPOINT_DISABLE", "1")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(std::fs::File::create(&errors)?)
            .spawn()?;
        let status = loop {
            if self.is_interrupted() {
                child.kill().and_then(|()| child.wait()).ok();
                bail!("The verification was interrupted.");
            }
            if let Some(status) = child.try_wait()? {
                break status;
            }
        };
        // Only the headlines: the rest quotes code and values.
        let errors = String::from_utf8_lossy(&std::fs::read(errors)?).into_owned();
        let headlines: Vec<&str> =
            errors.lines().filter(|line| line.starts_with("Error: ")).collect();
        ensure!(status.success(), "The plan failed:\n  {}", headlines.join("\n  "));

        let plan = plan_input::show(&plan, folder, &[&self.cli])?;
        let report = changes::judge(&plan, &Options { refactor: true, ..Options::default() });
        ensure!(!self.is_interrupted(), "The verification was interrupted.");
        ensure!(
            report.errors() == 0,
            "{}\nThe plan holds more than moves. Apply any pending change first, and pass the variables that the state was applied with.",
            report.render(Format::Text, false)
        );
        Ok(())
    }

    /// Waits a moment for an interrupt.
    fn is_interrupted(&mut self) -> bool {
        let interrupt = self.interrupts.next();
        self.runtime.block_on(async {
            tokio::time::timeout(Duration::from_millis(20), interrupt).await.is_ok()
        })
    }
}

#[cfg(unix)]
struct Interrupts([tokio::signal::unix::Signal; 3]);

#[cfg(unix)]
impl Interrupts {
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
struct Interrupts(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Interrupts {
    fn listen() -> std::io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
