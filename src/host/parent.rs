//! The CLI that started this provider. The protocol does not say what it was asked to do.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

pub struct Parent {
    pub program: PathBuf,
    /// Without the program's name.
    pub arguments: Vec<String>,
}

impl Parent {
    pub fn read() -> io::Result<Self> {
        let (program, words) = program_and_words()?;
        let arguments =
            words.into_iter().skip(1).map(OsString::into_string).collect::<Result<_, _>>();
        Ok(Self {
            program,
            arguments: arguments.map_err(|_| io::Error::other("an argument is not UTF-8"))?,
        })
    }
}

#[cfg(target_os = "linux")]
fn process_folder() -> PathBuf {
    format!("/proc/{}", std::os::unix::process::parent_id()).into()
}

/// `sysinfo` would trim the words here, and drop the empty ones.
#[cfg(target_os = "linux")]
fn program_and_words() -> io::Result<(PathBuf, Vec<OsString>)> {
    use std::os::unix::ffi::OsStringExt;
    let line = std::fs::read(process_folder().join("cmdline"))?;
    let words = line.strip_suffix(&[0]).unwrap_or(&line).split(|&byte| byte == 0);
    let words = words.map(|word| OsString::from_vec(word.to_vec())).collect();
    Ok((std::fs::read_link(process_folder().join("exe"))?, words))
}

#[cfg(not(target_os = "linux"))]
fn program_and_words() -> io::Result<(PathBuf, Vec<OsString>)> {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
    let mut system = System::new().map_err(|error| io::Error::other(error.to_string()))?;
    let wanted =
        ProcessRefreshKind::nothing().with_exe(UpdateKind::Always).with_cmd(UpdateKind::Always);
    let mut look_up = |pid| {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
        let process = system.process(pid)?;
        Some((process.parent(), process.exe()?.to_owned(), process.cmd().to_vec()))
    };
    let parent = sysinfo::get_current_pid().ok().and_then(&mut look_up).and_then(|own| own.0);
    let (_, program, words) = parent
        .and_then(look_up)
        .filter(|(_, _, words)| !words.is_empty())
        .ok_or_else(|| io::Error::other("the system does not show the parent process"))?;
    Ok((program, words))
}

/// A CLI starts a process for each provider block. This is true for the first of them that asks.
#[cfg(target_os = "linux")]
pub fn is_first_to_ask() -> bool {
    let Ok(folder) = std::fs::File::open(process_folder()) else { return true };
    let is_taken = matches!(folder.try_lock(), Err(std::fs::TryLockError::WouldBlock));
    // The lock lasts as long as the process.
    std::mem::forget(folder);
    !is_taken
}

/// There is no file for each process to lock.
#[cfg(not(target_os = "linux"))]
pub fn is_first_to_ask() -> bool {
    true
}
