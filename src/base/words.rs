//! Phrases that messages share. Users' text passes through here on its way into prose.

use std::fmt::Write;
use std::path::Path;
use unicode_width::UnicodeWidthStr;

use super::address::{Quoted, is_invisible};

const LONGEST_SHOWN: usize = 100;
const NAMED_IN_A_SENTENCE: usize = 3;

/// Text in quotes, escaped, and cut if it is very long. Not for anything that is pasted.
pub fn quoted(text: &str) -> String {
    let mut literal = String::with_capacity(text.len().min(LONGEST_SHOWN) + 2);
    match text.char_indices().nth(LONGEST_SHOWN) {
        Some((end, _)) => write!(literal, "{}...", Quoted(&text[..end])),
        None => write!(literal, "{}", Quoted(text)),
    }
    .ok();
    literal
}

/// Text for a table: as it is where that is unmistakable, else in quotes.
pub fn bare(text: &str) -> String {
    let literal = quoted(text);
    let plain = literal.len() == text.len() + 2 && !text.is_empty() && text.trim() == text;
    if plain && literal.ends_with('"') { text.to_owned() } else { literal }
}

/// Source code or a path, with nothing left that could steer a terminal.
pub fn visible(text: &str) -> String {
    let shown = |c: char| match c {
        '\t' => ' ',
        _ if is_invisible(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_owned();
    }
    text.chars().map(shown).collect()
}

/// Breaks at spaces only, so that an address stays in one piece.
pub fn wrapped(paragraph: &str, width: usize) -> String {
    let options = textwrap::Options::new(width).break_words(false);
    textwrap::fill(paragraph, options.word_splitter(textwrap::WordSplitter::NoHyphenation))
}

/// One word of a POSIX shell command.
pub fn shell_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// A path or a name in a command, in quotes only if it needs them, and never taken for a flag.
pub fn shell_word(text: &str) -> String {
    let start = if text.starts_with('-') { "./" } else { "" };
    shlex::try_quote(&format!("{start}{}", visible(text))).unwrap_or_default().into_owned()
}

/// The command that previews the migration of some blocks, or of all if none is named.
pub fn migrate_command(folder: &str, blocks: impl IntoIterator<Item = String>) -> String {
    let folder = (!matches!(folder, "" | ".")).then(|| format!(" {}", shell_word(folder)));
    let flags = blocks.into_iter().map(|block| format!(" --block {}", shell_word(&block)));
    format!(
        "terraform-provider-guard migrate{}",
        folder.into_iter().chain(flags).collect::<String>()
    )
}

/// A path as messages and JSON give it, the same on every platform.
pub fn shown(path: &Path) -> String {
    let inner = path.strip_prefix(".").ok().filter(|rest| !rest.as_os_str().is_empty());
    inner.unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// "1 object", "2 objects".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first of two wordings for exactly one thing, else the second.
pub fn by_number<'a>(number: usize, one: &'a str, many: &'a str) -> &'a str {
    if number == 1 { one } else { many }
}

/// "a", "a and b", "a, b, c and 7 more".
pub fn listed(items: impl IntoIterator<Item = String>) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(NAMED_IN_A_SENTENCE).collect();
    let last = match items.count() {
        0 => shown.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}

/// The same for users' text, each once.
pub fn listed_quoted<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    let mut seen = foldhash::HashSet::default();
    listed(items.into_iter().filter(|item| seen.insert(*item)).map(quoted))
}

/// Indented, with its columns lined up.
pub fn table(header: &[&str], rows: &[Vec<String>], omitted: usize) -> String {
    let header =
        (!header.is_empty()).then(|| header.iter().map(|&title| title.to_owned()).collect());
    let mut lines = aligned(&header.into_iter().chain(rows.iter().cloned()).collect::<Vec<_>>());
    lines.extend((omitted > 0).then(|| format!("... and {omitted} more")));
    indented(lines.iter().map(String::as_str))
}

pub fn indented<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut text = String::new();
    for line in lines {
        text.extend([if line.is_empty() { "" } else { "  " }, line, "\n"]);
    }
    text.pop();
    text
}

/// Another program's message, indented and safe to print.
pub fn quoted_lines(text: &str) -> String {
    indented(Vec::from_iter(text.trim().lines().map(visible)).iter().map(String::as_str))
}

fn aligned(rows: &[Vec<String>]) -> Vec<String> {
    let widest = |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.width())).max();
    let widths: Vec<usize> = (0..).map_while(widest).collect();
    let line = |row: &Vec<String>| {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(&widths).filter(|(_, width)| **width > 0) {
            line += cell;
            line.extend(std::iter::repeat_n(' ', width - cell.width() + 2));
        }
        line.truncate(line.trim_end().len());
        line
    };
    rows.iter().map(line).collect()
}
