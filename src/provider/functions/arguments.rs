//! What the functions ask of their arguments.

use crate::analysis::keys::{Flaw, KeySet};
use crate::plugin::{ArgumentError, Parameter, Type, Value};
use crate::provider::key_input::key_set;

/// `fault` completes the phrase "it ...".
pub fn bad_argument(position: usize, fault: String) -> ArgumentError {
    ArgumentError { position, text: format!("it {fault}") }
}

pub fn two_collections() -> Vec<Parameter> {
    let description = "A map or object, for its keys, or a list, tuple or set, for its elements.";
    ["a", "b"].map(|name| Parameter { name, ty: Type::Dynamic, description }).into()
}

/// Duplicates count once, as in `toset`.
pub fn comparable(arguments: &[Value], position: usize) -> Result<KeySet, ArgumentError> {
    let set = key_set(&arguments[position]).map_err(|fault| bad_argument(position, fault))?;
    let null = set.flaws().find(|flaw| matches!(flaw, Flaw::Null(_))).map(|flaw| flaw.describe());
    null.map_or(Ok(set), |text| Err(ArgumentError { position, text }))
}

/// Refuses a first argument with a duplicate, blank or null key.
pub fn flawless(set: &KeySet) -> Result<(), ArgumentError> {
    let mut flaws = set.flaws();
    let Some(first) = flaws.next() else { return Ok(()) };
    let text = match flaws.count() {
        0 => first.describe(),
        more => format!("{} (and {more} more)", first.describe()),
    };
    Err(ArgumentError { position: 0, text })
}
