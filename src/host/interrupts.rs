//! Holds off the signals that would end the process while the user's files, or a CLI, are in its hands.

use std::time::Duration;

use tokio::runtime::Runtime;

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

    /// Does `work` on another thread, and reacts to each signal that comes meanwhile.
    pub fn during<T: Send>(
        &mut self,
        work: impl FnOnce() -> T + Send,
        mut react: impl FnMut(Signal),
    ) -> T {
        let (working, mut done) = tokio::sync::oneshot::channel::<()>();
        std::thread::scope(|scope| {
            let worker = scope.spawn(move || (work(), drop(working)).0);
            self.runtime.block_on(async {
                loop {
                    tokio::select! {
                        biased;
                        signal = self.signals.next() => react(signal),
                        _ = &mut done => break,
                    }
                }
            });
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    /// Waits a moment for one.
    pub fn came(&mut self) -> bool {
        let signal = self.signals.next();
        self.runtime.block_on(async {
            tokio::time::timeout(Duration::from_millis(1), signal).await.is_ok()
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Signal {
    /// The terminal sends it to the CLI too, and a second one would make that stop at any cost.
    FromTerminal,
    Other,
}

impl Signal {
    /// Asks a CLI that shares the terminal to stop.
    #[cfg_attr(windows, allow(unused_variables))]
    pub fn pass_to(self, process: u32) {
        #[cfg(unix)]
        if let (Self::Other, Some(process)) =
            (self, i32::try_from(process).ok().and_then(rustix::process::Pid::from_raw))
        {
            rustix::process::kill_process(process, rustix::process::Signal::TERM).ok();
        }
    }
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 4]);

#[cfg(unix)]
impl Signals {
    fn listen() -> std::io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
            signal(SignalKind::hangup())?,
            signal(SignalKind::quit())?,
        ]))
    }

    async fn next(&mut self) -> Signal {
        let [interrupt, terminate, hangup, quit] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => Signal::FromTerminal,
            _ = quit.recv() => Signal::FromTerminal,
            _ = terminate.recv() => Signal::Other,
            _ = hangup.recv() => Signal::Other,
        }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn listen() -> std::io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) -> Signal {
        self.0.recv().await;
        Signal::FromTerminal
    }
}
