//! `regex`, `regexall`, and `replace` with a pattern.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use regex::{Captures, Regex};

use super::call::{TextCall, TextOutcome, TextStop, invalid, string};
use super::go_regex::translate;
use crate::lang::eval::{Data, Type, Value};

const MOST_CACHED: usize = 256;
/// Compiling a pattern takes about as long as building this many elements.
const COST_OF_COMPILING: usize = 500;

thread_local! {
    /// A pattern in a block is used again for each of its instances.
    static COMPILED: RefCell<HashMap<String, TextOutcome<Rc<Pattern>>>> = RefCell::default();
}

struct Pattern {
    regex: Regex,
    names: Vec<Option<String>>,
}

impl Pattern {
    fn compile(source: &str, call: &mut TextCall) -> TextOutcome<Rc<Self>> {
        if let Some(known) = COMPILED.with_borrow(|cache| cache.get(source).cloned()) {
            return known;
        }
        call.host.spend(COST_OF_COMPILING + source.len())?;
        let compiled = translate(source).and_then(|translation| {
            let regex = Regex::new(&translation.pattern).map_err(|_| TextStop::Inexact)?;
            Ok(Rc::new(Self { regex, names: translation.names }))
        });
        COMPILED.with_borrow_mut(|cache| {
            if cache.len() >= MOST_CACHED {
                cache.clear();
            }
            cache.insert(source.into(), compiled.clone());
        });
        compiled
    }

    /// The whole match, a tuple of the groups, or an object of the named groups.
    fn shaped(&self, group: impl Fn(usize) -> Value) -> TextOutcome {
        let groups = (1..=self.names.len()).map(&group);
        let names = self.names.iter().flatten().map(|name| Rc::from(name.as_str()));
        match names.clone().count() {
            0 if self.names.is_empty() => Ok(group(0)),
            0 => Ok(Value::tuple(groups)),
            named if named == self.names.len() => Ok(Value::object(names.zip(groups))),
            _ => Err(invalid("a pattern cannot have both named and unnamed groups")),
        }
    }

    fn result(&self, found: &Captures, call: &mut TextCall) -> TextOutcome {
        call.host.spend(found.len())?;
        call.spend_bytes(found.iter().flatten().map(|group| group.len()).sum())?;
        self.shaped(|group| match found.get(group) {
            Some(text) => Value::string(text.as_str()),
            None => Data::Null(Type::String).into(),
        })
    }

    /// What `$name` stands for in a replacement.
    fn group<'t>(&self, name: &str, found: &Captures<'t>) -> &'t str {
        let group = match name.parse() {
            Ok(number) if name == "0" || !name.starts_with('0') => found.get(number),
            _ => (self.names.iter().zip(1..))
                .filter(|(known, _)| known.as_deref() == Some(name))
                .find_map(|(_, number)| found.get(number)),
        };
        group.map_or("", |group| group.as_str())
    }
}

pub fn first(call: &mut TextCall) -> TextOutcome {
    let pattern = Pattern::compile(call.text(0)?, call)?;
    let found = pattern.regex.captures(call.text(1)?);
    pattern.result(&found.ok_or_else(|| invalid("the pattern does not match"))?, call)
}

pub fn all(call: &mut TextCall) -> TextOutcome {
    let pattern = Pattern::compile(call.text(0)?, call)?;
    let element = pattern.shaped(|_| Value::string(""))?.ty();
    let matches = pattern.regex.captures_iter(call.text(1)?);
    let results = matches.map(|found| pattern.result(&found, call)).collect::<TextOutcome<_>>()?;
    Ok(Data::List(element, results).into())
}

pub fn replace(text: &str, pattern: &str, replacement: &str, call: &mut TextCall) -> TextOutcome {
    let pattern = Pattern::compile(pattern, call)?;
    let (mut result, mut copied) = (String::new(), 0);
    for found in pattern.regex.captures_iter(text) {
        let whole = found.get_match();
        result += text.get(copied..whole.start()).unwrap_or_default();
        copied = whole.end();
        call.spend_bytes(replacement.len())?;
        let mut rest = replacement;
        while let Some((before, after)) = rest.split_once('$') {
            call.append(&mut result, before)?;
            let (piece, after) = match reference(after) {
                Some((name, after)) => (pattern.group(name, &found), after),
                None => ("$", after.strip_prefix('$').unwrap_or(after)),
            };
            call.append(&mut result, piece)?;
            rest = after;
        }
        call.append(&mut result, rest)?;
    }
    string(result + text.get(copied..).unwrap_or_default())
}

/// The name after a `$`, and what follows it. It is as long as possible, so `$1x` names `1x`.
fn reference(text: &str) -> Option<(&str, &str)> {
    let braced = text.strip_prefix('{');
    let text = braced.unwrap_or(text);
    let rest = text.trim_start_matches(|next: char| next.is_alphanumeric() || next == '_');
    let name = text.strip_suffix(rest).filter(|name| !name.is_empty())?;
    Some((name, if braced.is_some() { rest.strip_prefix('}')? } else { rest }))
}
