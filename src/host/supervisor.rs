//! Runs a program so that it ends with guard, however guard ends. A killed process cannot clean up,
//! so a second copy of guard stands between the two.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::interrupts::Interrupts;

const DETACHED: &str = "--supervise";
const ATTACHED: &str = "--tie-to-parent";
const INTERRUPTED: u8 = 130;
/// For the CLI to stop its providers, and for them to remove their sockets.
const GRACE: Duration = Duration::from_secs(1);

pub struct Captured {
    pub status: ExitStatus,
    pub stdout: File,
    pub stderr: String,
}

/// For [`capture`]. The program gets no terminal and no input, and all that it starts ends with it.
/// If it is cut short, the `leftovers` are removed.
pub fn detached<'a>(
    program: &Path,
    leftovers: impl IntoIterator<Item = &'a Path>,
) -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(DETACHED).args(leftovers).arg("--").arg(program);
    Ok(command)
}

/// The program keeps the terminal. On Linux it is asked to stop if guard is killed.
pub fn attached(program: &Path) -> io::Result<Command> {
    if !cfg!(target_os = "linux") {
        return Ok(Command::new(program));
    }
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(ATTACHED).arg("--").arg(program);
    Ok(command)
}

/// Fails with [`io::ErrorKind::Interrupted`] if one of the `interrupts` came.
pub fn capture(mut command: Command, interrupts: Option<&mut Interrupts>) -> io::Result<Captured> {
    // A pipe would break when guard is killed, and kill the CLI before it has stopped its providers.
    let (mut stdout, mut stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn()?;
    let mut lifeline = child.stdin.take();
    let status = match interrupts {
        Some(interrupts) => interrupts.during(|| child.wait(), |_| lifeline = None)?,
        None => child.wait()?,
    };
    if lifeline.is_none() || status.code() == Some(INTERRUPTED.into()) {
        return Err(io::Error::new(io::ErrorKind::Interrupted, "it was interrupted"));
    }
    let mut errors = Vec::new();
    stdout
        .rewind()
        .and_then(|()| stderr.rewind())
        .and_then(|()| stderr.read_to_end(&mut errors))?;
    Ok(Captured { status, stdout, stderr: String::from_utf8_lossy(&errors).into_owned() })
}

/// Nothing unless this process is that second copy.
pub fn serve() -> Option<io::Result<ExitCode>> {
    let mut words = std::env::args_os().skip(1);
    let mode = words.next().filter(|mode| mode == DETACHED || mode == ATTACHED)?;
    let leftovers = Vec::from_iter(words.by_ref().take_while(|word| word != "--"));
    let mut command = Command::new(words.next()?);
    command.args(words);
    Some(if mode == DETACHED {
        supervise(command, &leftovers)
    } else {
        Err(system::exec_tied(command))
    })
}

fn supervise(mut command: Command, leftovers: &[OsString]) -> io::Result<ExitCode> {
    static IS_STOPPED: AtomicBool = AtomicBool::new(false);
    let mut interrupts = Interrupts::hold()?;
    let mut child = system::isolate(&mut command)?.spawn()?;
    let group = child.id();
    let stop = move || {
        IS_STOPPED.store(true, Ordering::SeqCst);
        system::end(group, false);
        std::thread::sleep(GRACE);
        system::end(group, true);
    };
    // The input ends when guard closes it, or dies.
    std::thread::spawn(move || io::copy(&mut io::stdin(), &mut io::sink()).map(|_| stop()));
    let status = interrupts.during(|| child.wait(), |_| drop(std::thread::spawn(stop)))?;
    system::end(group, true);
    if IS_STOPPED.load(Ordering::SeqCst) {
        leftovers.iter().for_each(|folder| drop(fs::remove_dir_all(folder)));
        return Ok(INTERRUPTED.into());
    }
    Ok(exit_code(status))
}

/// A program that a signal ended has failed.
pub fn exit_code(status: ExitStatus) -> ExitCode {
    status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1).into()
}

#[cfg(unix)]
mod system {
    use std::io;
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixStream;
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    use rustix::process::{Pid, Signal, kill_process_group, setsid};

    /// With no terminal, a prompt fails and does not hang. The input is a closed socket, which Linux
    /// cannot open again: `file("/dev/stdin")` then fails, where it would read as empty.
    pub fn isolate(command: &mut Command) -> io::Result<&mut Command> {
        setsid()?;
        Ok(command.process_group(0).stdin(OwnedFd::from(UnixStream::pair()?.0)))
    }

    pub fn end(group: u32, at_once: bool) {
        let group = i32::try_from(group).ok().and_then(Pid::from_raw);
        let signal = if at_once { Signal::KILL } else { Signal::INT };
        group.and_then(|group| kill_process_group(group, signal).ok());
    }

    pub fn exec_tied(mut command: Command) -> io::Error {
        #[cfg(target_os = "linux")]
        rustix::process::set_parent_process_death_signal(Some(Signal::TERM)).ok();
        command.exec()
    }
}

#[cfg(windows)]
mod system {
    use std::io;
    use std::process::{Command, Stdio};

    pub fn isolate(command: &mut Command) -> io::Result<&mut Command> {
        Ok(command.stdin(Stdio::null()))
    }

    /// Ctrl-C reaches the whole console by itself, and nothing is left of a program that has ended.
    pub fn end(process: u32, at_once: bool) {
        if !at_once {
            Command::new("taskkill").args(["/F", "/T", "/PID", &process.to_string()]).output().ok();
        }
    }

    pub fn exec_tied(_: Command) -> io::Error {
        io::ErrorKind::Unsupported.into()
    }
}
