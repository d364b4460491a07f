//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anstream::AutoStream;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

/// Before the first line of progress, and between two.
const PAUSE: Duration = Duration::from_millis(500);

static PROGRESS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// A reader that has closed the pipe, as `head` does, must not change the exit code.
pub fn print(text: &str) -> io::Result<()> {
    let mut stdout = AutoStream::always(io::stdout().lock());
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// A line on standard error. If that is closed or full, there is nowhere left to say so.
pub fn note(line: impl Display) {
    PROGRESS.suspend(|| writeln!(AutoStream::always(io::stderr().lock()), "{line}").ok());
}

/// Shows long work on a line of standard error, if that is a terminal, and wipes the line at the
/// end. With a `total`, the work counts its steps on the bar.
pub fn with_progress<T>(
    doing: &str,
    total: Option<usize>,
    work: impl FnOnce(&ProgressBar) -> T,
) -> T {
    let bar = &ProgressBar::hidden();
    if PROGRESS.is_hidden() {
        return work(bar);
    }
    let steps = total.map_or(String::new(), |total| format!(": {{pos}} of {total}"));
    let style = ProgressStyle::with_template(&format!("{doing}{steps} ({{elapsed}})"));
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
    std::thread::scope(|scope| {
        let (_working, end) = mpsc::channel::<()>();
        scope.spawn(move || {
            while end.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                if bar.is_hidden() {
                    PROGRESS.add(bar.clone());
                }
                bar.tick();
            }
            bar.finish_and_clear();
        });
        work(bar)
    })
}
