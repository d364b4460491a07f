//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anstream::AutoStream;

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
    writeln!(AutoStream::always(io::stderr().lock()), "{line}").ok();
}
