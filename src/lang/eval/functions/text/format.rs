//! `format` and `formatlist`.

use std::sync::LazyLock;

use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

use super::call::{
    TextCall, TextOutcome, TextStop, concatenate, invalid, ordered, string, string_list,
};
use super::{digits, json};
use crate::lang::eval::convert::convert;
use crate::lang::eval::{Data, Number, Symbol, Type, Value};

/// Past this, Go prints a complaint in place of a number.
const WIDEST_NUMBER: usize = 1_000_000;

static VERB: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
    Regex::new(r"^([-+# 0]*)([1-9][0-9]*)?(?:\.([0-9]*))?(?:\[([1-9][0-9]*)\])?([A-Za-z])")
});

struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    /// Counted from one.
    argument: Option<usize>,
    letter: char,
}

pub fn format(call: &mut TextCall) -> TextOutcome {
    render(call.text(0)?, &call.rest().iter().collect::<Vec<_>>(), call)
}

pub fn format_list(call: &mut TextCall) -> TextOutcome {
    let (layout, arguments) = (call.text(0)?, call.rest());
    let mut lengths = Vec::new();
    for argument in arguments {
        let may_be_sequence = argument.as_symbol().is_some_and(|symbol| {
            matches!(symbol.ty, Type::Dynamic | Type::List(_) | Type::Set(_) | Type::Tuple(_))
        });
        if may_be_sequence || argument.elements().is_some() {
            lengths.push(ordered(argument)?.len());
        }
    }
    let length = lengths.first().copied().unwrap_or(1);
    if lengths.iter().any(|other| *other != length) {
        return Err(invalid("the lists differ in length"));
    }
    call.host.spend(length.saturating_mul(arguments.len()))?;
    let rows = (0..length).map(|row| {
        let cells = arguments.iter().map(|argument| {
            argument.elements().and_then(|elements| elements.get(row)).unwrap_or(argument)
        });
        render(layout, &cells.collect::<Vec<_>>(), call)
    });
    Ok(string_list(rows.collect::<TextOutcome<Vec<_>>>()?))
}

fn render(layout: &str, arguments: &[&Value], call: &mut TextCall) -> TextOutcome {
    let (mut parts, mut rest) = (Vec::new(), layout);
    let (mut position, mut highest) = (0, 0);
    while let Some((before, after)) = rest.split_once('%') {
        call.host.spend(1)?;
        parts.push(Value::string(before));
        if let Some(after) = after.strip_prefix('%') {
            parts.push(Value::string("%"));
            rest = after;
            continue;
        }
        let (verb, after) = Verb::parse(after).ok_or_else(|| invalid("a verb is not valid"))?;
        position = verb.argument.unwrap_or(position + 1);
        highest = highest.max(position);
        let argument = arguments.get(position - 1).ok_or_else(|| invalid("too few arguments"))?;
        parts.push(verb.apply(argument, call)?);
        rest = after;
    }
    if highest < arguments.len() {
        return Err(invalid("too many arguments"));
    }
    parts.push(Value::string(rest));
    concatenate(parts, call)
}

impl<'a> Verb<'a> {
    fn parse(text: &'a str) -> Option<(Self, &'a str)> {
        let found = VERB.as_ref().ok()?.captures(text)?;
        let count = |group| {
            let digits = found.get(group)?.as_str();
            Some(if digits.is_empty() { 0 } else { digits.parse().unwrap_or(usize::MAX) })
        };
        let verb = Self {
            flags: found.get(1)?.as_str(),
            width: count(2).unwrap_or(0),
            precision: count(3),
            argument: count(4),
            letter: found.get(5)?.as_str().chars().next()?,
        };
        Some((verb, text.get(found.get_match().end()..)?))
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn apply(&self, argument: &Value, call: &mut TextCall) -> TextOutcome {
        if !argument.is_wholly_known() {
            return self.apply_to_symbol(argument);
        }
        let ty = match self.letter {
            'v' => Type::Dynamic,
            _ if argument.is_null() => return Err(invalid("null cannot be formatted")),
            't' => Type::Bool,
            's' | 'q' => Type::String,
            'b' | 'd' | 'o' | 'x' | 'X' | 'e' | 'E' | 'f' | 'g' | 'G' => Type::Number,
            _ => return Err(invalid("a verb is not supported")),
        };
        call.spend_bytes(self.width)?;
        let argument = convert(argument, &ty)?;
        call.spend_bytes(argument.as_str().map_or(0, str::len))?;
        string(match (self.letter, &argument.data) {
            ('v', Data::String(text)) if !self.has('#') => self.padded(text),
            ('v', Data::Number(number)) if !self.has('#') => {
                let (sign, digits) = digits::float(number, 'g', None)?;
                self.padded(&format!("{sign}{digits}"))
            }
            ('v', _) => self.padded(&json::encode(&argument, call)?),
            (_, Data::Bool(flag)) => flag.to_string(),
            ('s', Data::String(text)) => self.padded(&self.cut(text)),
            (_, Data::String(text)) => self.padded(&json::quote(&self.cut(text))),
            (_, Data::Number(number)) => {
                if self.width.max(self.precision.unwrap_or(0)) > WIDEST_NUMBER {
                    return Err(TextStop::Inexact);
                }
                call.spend_bytes(self.precision.unwrap_or(0))?;
                if "bdoxX".contains(self.letter) {
                    self.whole(number)?
                } else {
                    self.float(number)?
                }
            }
            _ => return Err(TextStop::Inexact),
        })
    }

    fn apply_to_symbol(&self, argument: &Value) -> TextOutcome {
        let is_plain = self.flags.is_empty() && self.width == 0 && self.precision.is_none();
        let is_as_in_template = matches!(
            (self.letter, argument.ty()),
            ('s', _) | ('v', Type::String) | ('d', Type::Number)
        );
        if is_plain && is_as_in_template {
            return Ok(convert(argument, &Type::String)?);
        }
        let width = if self.width > 0 { self.width.to_string() } else { String::new() };
        let precision = self.precision.map(|digits| format!(".{digits}")).unwrap_or_default();
        let verb = Value::string(&format!("%{}{width}{precision}{}", self.flags, self.letter));
        Ok(Symbol::derived("format", &[verb, argument.clone()], Type::String))
    }

    fn cut(&self, text: &str) -> String {
        match self.precision {
            None | Some(0) => text.into(),
            Some(most) => text.graphemes(true).take(most).collect(),
        }
    }

    fn padded(&self, text: &str) -> String {
        let missing = self.width - text.graphemes(true).take(self.width).count();
        let padding = if self.has('0') { "0" } else { " " }.repeat(missing);
        if self.has('-') { format!("{text}{padding}") } else { padding + text }
    }

    fn whole(&self, number: &Number) -> TextOutcome<String> {
        let whole = number.to_whole().ok_or_else(|| invalid("a whole number is required"))?;
        if whole.is_zero() && self.precision == Some(0) {
            return Ok(String::new());
        }
        let (prefix, text) = match self.letter {
            'b' => ("0b", format!("{whole:b}")),
            'o' => ("0", format!("{whole:o}")),
            'x' => ("0x", format!("{whole:x}")),
            'X' => ("0X", format!("{whole:X}")),
            _ => ("", whole.to_string()),
        };
        let (sign, digits) = digits::signed(&text);
        let zeros = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len()));
        let prefix = if self.has('#') { prefix } else { "" };
        let fills = self.has('0') && !self.has('-') && self.precision.is_none();
        Ok(self.aligned(sign, prefix, &(zeros + digits), fills))
    }

    fn float(&self, number: &Number) -> TextOutcome<String> {
        // Versions of Go disagree on which of these flags wins.
        if self.has('0') && self.has('-') {
            return Err(TextStop::Inexact);
        }
        let precision = self.precision.or((!"gG".contains(self.letter)).then_some(6));
        let (sign, digits) = digits::float(number, self.letter, precision)?;
        Ok(self.aligned(sign, "", &digits, self.has('0')))
    }

    fn aligned(&self, sign: &str, prefix: &str, digits: &str, fills_with_zeros: bool) -> String {
        let sign = match sign {
            "" if self.has('+') => "+",
            "" if self.has(' ') => " ",
            sign => sign,
        };
        let missing = self.width.saturating_sub(sign.len() + prefix.len() + digits.len());
        if fills_with_zeros {
            format!("{sign}{prefix}{}{digits}", "0".repeat(missing))
        } else if self.has('-') {
            format!("{sign}{prefix}{digits}{}", " ".repeat(missing))
        } else {
            format!("{}{sign}{prefix}{digits}", " ".repeat(missing))
        }
    }
}
