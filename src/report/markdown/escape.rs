//! Users' text as Markdown and HTML that shows it and does nothing else.

use crate::base::words::visible;

pub const LONGEST_NAME: usize = 200;

/// The first `most` characters, with a mark if there were more.
pub fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most).and_then(|(end, _)| text.get(..end)) {
        Some(start) => format!("{start}... (cut)"),
        None => text.to_owned(),
    }
}

/// The fence is longer than any run of backticks inside.
pub fn fenced(language: &str, code: &str) -> String {
    let code = code.trim_end();
    let longest = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{code}\n{fence}\n")
}

/// For the inside of an HTML element, where Markdown is not read.
pub fn html(text: &str) -> String {
    each_word(text, |word| match without_tags(word) {
        safe if is_live(word) => format!("<code>{safe}</code>"),
        safe => safe,
    })
}

/// For a paragraph or a table's cell.
pub fn escaped(text: &str) -> String {
    let mut line = each_word(text, escaped_word);
    let after_digits = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let digits = line.len() - after_digits.len();
    let opens_a_list = match digits {
        0 => line.starts_with(['-', '+']),
        _ => after_digits.starts_with(". ") || after_digits.starts_with(") "),
    };
    if opens_a_list {
        line.insert(digits, '\\');
    }
    line
}

fn each_word(text: &str, written: impl Fn(&str) -> String) -> String {
    let line = visible(&text.replace('\n', " "));
    line.trim().split(' ').map(written).collect::<Vec<_>>().join(" ")
}

fn without_tags(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// GitHub finds mentions, references, emoji and links after it has undone the escapes, except
/// in code.
fn is_live(word: &str) -> bool {
    word.contains(['@', '#']) || word.contains("www.") || word.trim_end_matches(':').contains(':')
}

fn escaped_word(word: &str) -> String {
    let is_live = is_live(word);
    if is_live && !word.contains(['`', '|', '\\']) {
        return format!("`{word}`");
    }
    let mut plain = String::new();
    for (place, letter) in word.char_indices() {
        let inside_a_word = |side: Option<char>| side.is_some_and(char::is_alphanumeric);
        let harmless = letter == '_'
            && inside_a_word(word[..place].chars().next_back())
            && inside_a_word(word[place + 1..].chars().next());
        match letter {
            '@' | '#' | ':' | '.' if is_live => plain.extend([letter, '\u{2060}']),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '$' if !harmless => {
                plain.extend(['\\', letter])
            }
            _ => plain.push(letter),
        }
    }
    plain
}
