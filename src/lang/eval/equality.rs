//! Whether two values are equal, and what makes a set: no repeats, in Terraform's order.

use std::cmp::Ordering;
use std::fmt::Write;

use foldhash::HashSet;

use super::{Data, Number, Symbol, Type, Value};

/// None where symbols leave it open. A symbol equals itself.
pub fn equals(left: &Value, right: &Value) -> Option<bool> {
    match (&left.data, &right.data) {
        (Data::Symbol(one), Data::Symbol(other))
            if one.term == other.term && may_be_same(&one.ty, &other.ty) =>
        {
            Some(true)
        }
        (Data::Symbol(symbol), _) => could_be(symbol, right),
        (_, Data::Symbol(symbol)) => could_be(symbol, left),
        (Data::Null(_), Data::Null(_)) => Some(true),
        (Data::Bool(one), Data::Bool(other)) => Some(one == other),
        (Data::Number(one), Data::Number(other)) => Some(one == other),
        (Data::String(one), Data::String(other)) => Some(one == other),
        (Data::Set(..), Data::Set(..)) if !left.is_wholly_known() || !right.is_wholly_known() => {
            (fingerprint(left) == fingerprint(right)).then_some(true)
        }
        (Data::List(_, one), Data::List(_, other))
        | (Data::Set(_, one), Data::Set(_, other))
        | (Data::Tuple(one), Data::Tuple(other))
            if one.len() == other.len() =>
        {
            contents_equal(left, right)
        }
        (Data::Map(_, one), Data::Map(_, other)) | (Data::Object(one), Data::Object(other))
            if one.keys().eq(other.keys()) =>
        {
            contents_equal(left, right)
        }
        _ => Some(false),
    }
}

fn contents_equal(left: &Value, right: &Value) -> Option<bool> {
    let mut verdict = Some(true);
    for (one, other) in left.children().zip(right.children()) {
        match equals(one, other) {
            Some(false) => return Some(false),
            Some(true) => {}
            None => verdict = None,
        }
    }
    if left.ty() == right.ty() {
        verdict
    } else {
        (left.is_wholly_known() && right.is_wholly_known()).then_some(false)
    }
}

fn may_be_same(one: &Type, other: &Type) -> bool {
    use std::mem::discriminant;
    *one == Type::Dynamic || *other == Type::Dynamic || discriminant(one) == discriminant(other)
}

/// `Some(false)` if the symbol cannot turn out to be the value.
fn could_be(symbol: &Symbol, value: &Value) -> Option<bool> {
    let differs = match &value.data {
        Data::Null(_) => symbol.is_not_null,
        Data::String(text) if text.is_empty() && symbol.has_text => true,
        Data::Symbol(other) if !symbol.is_not_null && !other.is_not_null => false,
        _ => !may_be_same(&symbol.ty, &value.ty()),
    };
    differs.then_some(false)
}

/// A text that values of one type share exactly when they are certainly equal.
pub fn fingerprint(value: &Value) -> String {
    let mut text = String::new();
    spell(value, true, &mut text);
    text
}

/// Without `is_exact`, this is the text by which Terraform orders a set of structures.
fn spell(value: &Value, is_exact: bool, text: &mut String) {
    let (open, close) = match &value.data {
        Data::Null(_) => return text.push('~'),
        Data::Bool(flag) => return text.push(if *flag { 'T' } else { 'F' }),
        Data::Number(number) if is_exact => return text.push_str(&number.fingerprint()),
        Data::Number(number) => return text.push_str(&ten_digits(number)),
        Data::String(string) => return quote(string, text),
        Data::Symbol(symbol) => {
            text.push('?');
            quote(&symbol.term.shape(), text);
            return symbol
                .term
                .objects()
                .iter()
                .for_each(|address| quote(&address.to_string(), text));
        }
        Data::List(..) | Data::Set(..) => ('[', ']'),
        Data::Map(..) => ('{', '}'),
        Data::Tuple(_) | Data::Object(_) => ('<', '>'),
    };
    let mut names = value.fields().filter(|_| is_exact || open == '{').map(|fields| fields.keys());
    text.push(open);
    for child in value.children() {
        if let Some(name) = names.as_mut().and_then(Iterator::next) {
            quote(name, text);
            text.push(':');
        }
        spell(child, is_exact, text);
        text.push(';');
    }
    text.push(close);
}

fn ten_digits(number: &Number) -> String {
    let Some(float) = number.float() else { return number.to_string() };
    let decimal = float.decimal().rounded(10);
    let size =
        if (-3..=10).contains(&decimal.point) { decimal.plain() } else { decimal.scientific() };
    if number.is_negative() { format!("-{size}") } else { size }
}

/// As Go quotes a string.
fn quote(string: &str, text: &mut String) {
    text.push('"');
    for letter in string.chars() {
        let code = u32::from(letter);
        let is_hidden = letter.is_control()
            || letter.is_whitespace() && letter != ' '
            || matches!(code, 0xad | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f)
            || matches!(code, 0xe000..=0xf8ff | 0xfeff);
        match letter {
            '"' | '\\' => text.extend(['\\', letter]),
            '\x07'..='\r' => {
                text.push('\\');
                text.extend("abtnvfr".chars().nth(code as usize - 7));
            }
            _ if is_hidden && letter.is_ascii() => _ = write!(text, "\\x{code:02x}"),
            _ if is_hidden => _ = write!(text, "\\u{code:04x}"),
            _ => text.push(letter),
        }
    }
    text.push('"');
}

/// The elements already have the type. A secret in any of them marks the whole set.
pub fn set_of(ty: Type, elements: impl IntoIterator<Item = Value>) -> Value {
    let (mut seen, mut sensitive) = (HashSet::default(), false);
    let mut kept = Vec::new();
    for element in elements {
        sensitive |= element.holds_a_secret();
        if seen.insert(fingerprint(&element)) {
            kept.push(element.unmarked());
        }
    }
    kept.sort_by_cached_key(|element| {
        let mut text = String::new();
        match &element.data {
            Data::Number(_) => {}
            Data::String(string) => text.push_str(string),
            _ => spell(element, false, &mut text),
        }
        (element.is_null(), element.as_symbol().is_some(), element.as_number().is_none(), text)
    });
    let count = kept.partition_point(|element| element.as_number().is_some());
    kept.split_at_mut(count).0.sort_by(|one, other| {
        one.as_number().partial_cmp(&other.as_number()).unwrap_or(Ordering::Equal)
    });
    Value { data: Data::Set(ty, kept.into()), sensitive }
}

/// Whether it is a set whose size and order depend on the symbols in it.
pub fn is_unsettled_set(value: &Value) -> bool {
    let Data::Set(ty, elements) = &value.data else { return false };
    elements.len() > 1
        && match ty {
            // Symbols sort last, but for a null.
            Type::Bool | Type::Number | Type::String => {
                elements.iter().rev().take(2).any(|element| element.as_symbol().is_some())
            }
            _ => !value.is_wholly_known(),
        }
}
