//! Atlantis refuses a custom policy whose output holds "fail", so a report that passes never does.

use super::{Finding, Part};

/// Where the "a" of each "fail" stands, in any letter case.
fn places(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices(['f', 'F']).map(|(start, _)| start + 1).filter(|&place| {
        let mut rest = text.get(place..).unwrap_or_default().chars();
        // Go lowers the dotted capital to a plain "i".
        ["aA", "iIİ", "lL"].iter().all(|cases| rest.next().is_some_and(|next| cases.contains(next)))
    })
}

pub fn refuses(text: &str) -> bool {
    places(text).next().is_some()
}

/// Puts `spelling` in place of the "a" of each "fail".
pub fn respelled(text: &str, spelling: impl Fn(char) -> String) -> String {
    let mut places = places(text).peekable();
    let mut result = String::with_capacity(text.len());
    for (place, letter) in text.char_indices() {
        match places.next_if_eq(&place) {
            Some(_) => result += &spelling(letter),
            None => result.push(letter),
        }
    }
    result
}

/// Plain text has no escapes. The mark is one that shows, so that nobody copies it unawares.
pub fn passing_text(text: String) -> String {
    if !refuses(&text) {
        return text;
    }
    respelled(&text, |letter| format!("{letter}·"))
        + "\nEach \"fa·il\" above has a dot added, so that Atlantis lets this report pass.\n"
}

/// Code with that mark in it would be a wrong fix.
pub fn without_refused_code(mut finding: Finding) -> Finding {
    for part in &mut finding.body {
        if part.is_for_pasting() && refuses(&part.plain()) {
            *part = Part::Text("(--format json or --format markdown shows this code.)".to_owned());
        }
    }
    finding
}
