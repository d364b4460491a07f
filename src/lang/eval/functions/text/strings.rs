//! Functions that cut, join and change strings.

use std::collections::BTreeSet;

use unicode_segmentation::UnicodeSegmentation;

use super::call::{
    TextCall, TextOutcome, TextStop, concatenate, invalid, ordered, string, string_list,
};
use super::regexes;
use crate::lang::eval::Value;

pub fn join(call: &mut TextCall) -> TextOutcome {
    if call.rest().is_empty() {
        return Err(invalid("at least one list is required"));
    }
    let separator = call.value(0)?;
    let mut parts = Vec::new();
    for list in call.rest() {
        let elements = ordered(list)?;
        call.host.spend(elements.len())?;
        for element in elements {
            if element.is_null() {
                return Err(invalid("an element is null"));
            }
            parts.extend([element.clone(), separator.clone()]);
        }
    }
    parts.pop();
    concatenate(parts, call)
}

pub fn split(call: &mut TextCall) -> TextOutcome {
    let (separator, text) = (call.text(0)?, call.text(1)?);
    call.host.spend(text.matches(separator).count())?;
    // Splitting on nothing gives the characters, with no empty piece at either end.
    let pieces = text.split(separator).filter(|piece| !separator.is_empty() || !piece.is_empty());
    Ok(string_list(pieces.map(Value::string)))
}

pub fn replace(call: &mut TextCall) -> TextOutcome {
    let (text, search, replacement) = (call.text(0)?, call.text(1)?, call.text(2)?);
    if let Some(pattern) = search.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        return regexes::replace(text, pattern, replacement, call);
    }
    call.spend_bytes(text.matches(search).count().saturating_mul(replacement.len()))?;
    string(text.replace(search, replacement))
}

pub fn indent(call: &mut TextCall) -> TextOutcome {
    let (width, text) = (call.whole(0)?, call.text(1)?);
    let width = usize::try_from(width).map_err(|_| invalid("the width must not be negative"))?;
    call.spend_bytes(text.split('\n').count().saturating_mul(width))?;
    string(text.replace('\n', &format!("\n{}", " ".repeat(width))))
}

pub fn substring(call: &mut TextCall) -> TextOutcome {
    let (text, offset, length) = (call.text(0)?, call.whole(1)?, call.whole(2)?);
    let distance = usize::try_from(offset.unsigned_abs()).unwrap_or(usize::MAX);
    let start =
        if offset < 0 { text.graphemes(true).count().saturating_sub(distance) } else { distance };
    // Counted from the end, Terraform takes a length of zero to mean all the rest.
    let length = usize::try_from(length).ok().filter(|length| *length > 0 || offset >= 0);
    string(text.graphemes(true).skip(start).take(length.unwrap_or(usize::MAX)).collect::<String>())
}

pub fn reverse(call: &mut TextCall) -> TextOutcome {
    let clusters: Vec<&str> = call.text(0)?.graphemes(true).collect();
    string(clusters.into_iter().rev().collect::<String>())
}

pub fn trim(call: &mut TextCall) -> TextOutcome {
    let unwanted: BTreeSet<char> = call.text(1)?.chars().collect();
    string(call.text(0)?.trim_matches(|character| unwanted.contains(&character)))
}

pub fn trim_prefix(call: &mut TextCall) -> TextOutcome {
    let text = call.text(0)?;
    string(text.strip_prefix(call.text(1)?).unwrap_or(text))
}

pub fn trim_suffix(call: &mut TextCall) -> TextOutcome {
    let text = call.text(0)?;
    string(text.strip_suffix(call.text(1)?).unwrap_or(text))
}

pub fn lower(call: &mut TextCall) -> TextOutcome {
    let letters = call.text(0)?.chars().filter_map(|letter| letter.to_lowercase().next());
    string(letters.collect::<String>())
}

pub fn upper(call: &mut TextCall) -> TextOutcome {
    string(call.text(0)?.chars().map(capital).collect::<TextOutcome<String>>()?)
}

pub fn title(call: &mut TextCall) -> TextOutcome {
    let mut starts_word = true;
    let mut titled = String::new();
    for letter in call.text(0)?.chars() {
        titled.push(match letter {
            _ if !starts_word => letter,
            // The title case of these digraphs and of Georgian is not their upper case.
            'Ǆ'..='ǌ' | 'Ǳ'..='ǳ' | 'ა'..='ჿ' => return Err(TextStop::Inexact),
            _ => capital(letter)?,
        });
        starts_word = letter.is_whitespace()
            || (letter.is_ascii() && !letter.is_ascii_alphanumeric() && letter != '_');
    }
    string(titled)
}

/// Go maps one character to one, so `ß` stays as it is.
fn capital(letter: char) -> TextOutcome<char> {
    let mut capitals = letter.to_uppercase();
    match (capitals.next(), capitals.next()) {
        (Some(capital), None) => Ok(capital),
        // Greek with an iota below has a single capital that Rust does not give.
        _ if ('\u{1f80}'..='\u{1ff3}').contains(&letter) => Err(TextStop::Inexact),
        _ => Ok(letter),
    }
}
