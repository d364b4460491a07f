//! The values of the environment that code may see.
//!
//! Code under review can turn a value into a key, a name or a path in more ways than a report could
//! hide. So it gets only what the old revision already spells out, and a symbol for the rest.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::{LazyLock, OnceLock};

use super::{Data, Origin, Symbol, Value};
use crate::knowledge::{naming, secrecy};

type Published = LazyLock<String, Box<dyn FnOnce() -> String + Send>>;

/// One for the process, as the environment is.
static PUBLISHED: OnceLock<Published> = OnceLock::new();

thread_local! {
    static IS_REVEALED: Cell<bool> = const { Cell::new(false) };
}

/// `published` gives the text of the old revision. It runs only if a value is asked for.
pub fn start_review(published: impl FnOnce() -> String + Send + 'static) {
    PUBLISHED.get_or_init(|| LazyLock::new(Box::new(published)));
}

pub fn is_under_review() -> bool {
    PUBLISHED.get().is_some()
}

/// With every value. No text that comes of it may be printed.
pub fn revealed<T>(work: impl FnOnce() -> T) -> T {
    IS_REVEALED.set(true);
    let result = work();
    IS_REVEALED.set(false);
    result
}

/// The value of the variable `name`, or a symbol in its place.
pub(super) fn screened(name: &str, value: Value) -> Value {
    match PUBLISHED.get().filter(|_| !IS_REVEALED.get()) {
        Some(text) if secrecy::is_secret_name(name) || !is_published(&value, text) => unknown(name),
        _ => value,
    }
}

pub(super) fn unknown(name: &str) -> Value {
    Symbol::new(format!("${name}"), Origin::Environment(name.to_owned())).into()
}

/// The variables that are unset or withheld, and that the value depends on.
pub fn lacking(value: &Value) -> BTreeSet<String> {
    let origins = Symbol::standing_for(value).origins.clone().into_iter();
    let name = |origin| if let Origin::Environment(name) = origin { Some(name) } else { None };
    origins.filter_map(name).collect()
}

fn is_published(value: &Value, published: &Published) -> bool {
    let holds = |text: &str| {
        let stands_alone = |(start, _)| {
            !published[..start].ends_with(char::is_alphanumeric)
                && !published[start + text.len()..].starts_with(char::is_alphanumeric)
        };
        text.len() <= 2 || naming::is_flag(text) || published.match_indices(text).any(stands_alone)
    };
    match &value.data {
        Data::String(text) => holds(text),
        Data::Number(number) => holds(&number.to_string()),
        _ => {
            value.fields().is_none_or(|fields| fields.keys().all(|key| holds(key)))
                && value.children().all(|child| is_published(child, published))
        }
    }
}
