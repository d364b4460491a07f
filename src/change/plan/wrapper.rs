//! The lines that a CI wrapper writes around the JSON. They are dropped, so none may hold a plan.

use std::io::Read;

use memchr::memmem;

use super::cursor::JsonCursor;
use super::fault::{Fault, Problem};

const MAX_LINES_BEFORE: usize = 10_000;
const PLAN_KEYS: [&str; 2] = ["format_version\"", "resource_changes\""];
const PLAN_TEXT: [&str; 3] = ["will perform the following actions", "No changes.", "Plan: "];
/// With these, the wrapper of the `setup-terraform` action repeats the plan that it has printed.
const ECHOES: [&str; 2] = ["::debug::stdout: ", "::set-output name=stdout::"];
/// Longer than any of the texts above.
const OVERLAP: usize = 64;

pub fn skip_before(cursor: &mut JsonCursor<impl Read>) -> Result<(), Fault> {
    for skipped in 0..MAX_LINES_BEFORE {
        match cursor.peek()? {
            None if skipped == 0 => return Err(Problem::Empty.into()),
            None => break,
            // Text of two or four bytes to a character has a zero among any two.
            Some(_) if cursor.ahead().iter().take(2).any(|&byte| byte == 0) => {
                return Err(Problem::UnmarkedUtf16.into());
            }
            Some(b'{') => return Ok(()),
            Some(_) => {}
        }
        let start = cursor.position();
        skip_line(cursor, |piece| match piece {
            _ if holds(piece, &PLAN_KEYS) => Err(Problem::BehindText.at(start)),
            _ if holds(piece, &PLAN_TEXT) => Err(Problem::TextOutput.into()),
            _ => Ok(()),
        })?;
    }
    Err(Problem::NotJson.into())
}

pub fn skip_after(cursor: &mut JsonCursor<impl Read>) -> Result<(), Fault> {
    let last_line = cursor.position().line;
    let mut echoes = ECHOES.to_vec();
    while let Some(byte) = cursor.peek()? {
        let start = cursor.position();
        if byte == b'{' {
            return Err(Problem::SeveralDocuments.at(start));
        }
        if cursor.ahead().len() < OVERLAP {
            cursor.read_more()?;
        }
        let is_echo = |echo: &mut &str| cursor.ahead().starts_with(echo.as_bytes());
        let is_echo = echoes.extract_if(.., is_echo).count() > 0;
        skip_line(cursor, |piece| {
            // A zero belongs to a document in another encoding.
            let is_plan = !is_echo && (holds(piece, &PLAN_KEYS) || piece.contains(&0));
            if is_plan { Err(Problem::SeveralDocuments.at(start)) } else { Ok(()) }
        })?;
        // A stray brace ends the document early, and leaves the rest of it here.
        if start.line == last_line || b"}],\"".contains(&byte) {
            return Err(Problem::Syntax("text follows its last brace".to_owned()).at(start));
        }
    }
    Ok(())
}

fn holds(text: &[u8], any_of: &[&str]) -> bool {
    any_of.iter().any(|wanted| memmem::find(text, wanted.as_bytes()).is_some())
}

/// Shows the line to `inspect` in pieces that overlap.
fn skip_line(
    cursor: &mut JsonCursor<impl Read>,
    inspect: impl Fn(&[u8]) -> Result<(), Fault>,
) -> Result<(), Fault> {
    loop {
        let end = memchr::memchr(b'\n', cursor.ahead());
        let length = end.unwrap_or(cursor.ahead().len());
        inspect(&cursor.ahead()[..length])?;
        let kept = length.min(OVERLAP);
        cursor.consume(length - kept);
        if end.is_some() || !cursor.read_more()? {
            cursor.consume(kept);
            return Ok(());
        }
    }
}
