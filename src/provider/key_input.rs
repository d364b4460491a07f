//! Collections as key sets. Errors complete the phrase "the set ...", and quote no value.

use crate::analysis::keys::{Element, KeySet};
use crate::plugin::{Type, Value};

/// A map or object gives its keys; a list, tuple or set its elements.
pub fn key_set(collection: &Value) -> Result<KeySet, String> {
    if let Some(entries) = collection.entries() {
        return Ok(entries.keys().cloned().map(Element::Key).collect());
    }
    if matches!(collection, Value::Unknown(Type::Map(_) | Type::Object(_))) {
        return Ok(KeySet::unknown());
    }
    let Some(elements) = list(collection, "a map, list or set")? else {
        return match collection.ty() {
            Type::List(inner) | Type::Set(inner) if !may_be_key(&inner) => {
                Err(format!("has {} for each element{USE_AN_ATTRIBUTE}", inner.noun()))
            }
            _ => Ok(KeySet::unknown()),
        };
    };
    let not_a_key = |at, noun| format!("has {noun} at position {at}{USE_AN_ATTRIBUTE}");
    let elements = elements.iter().enumerate();
    elements.map(|(at, value)| element(value).map_err(|noun| not_a_key(at, noun))).collect()
}

const USE_AN_ATTRIBUTE: &str =
    ", which cannot be a key; pick an attribute, as in [for x in LIST : x.name]";

/// The elements of a list, tuple or set, or nothing while it is unknown.
pub fn list<'a>(value: &'a Value, wanted: &str) -> Result<Option<&'a [Value]>, String> {
    match value {
        Value::Null(_) => Err(format!("is null; write {wanted}, even an empty one")),
        Value::Unknown(Type::Dynamic | Type::List(_) | Type::Set(_) | Type::Tuple(_)) => Ok(None),
        _ if value.elements().is_some() => Ok(value.elements()),
        _ => Err(format!("is {}; write {wanted}", value.ty().noun())),
    }
}

/// The error is the kind of value that was found instead.
pub fn element(value: &Value) -> Result<Element, &'static str> {
    match value {
        Value::Null(_) => Ok(Element::Null),
        Value::Unknown(ty) if may_be_key(ty) => Ok(Element::Unknown),
        _ => value.to_text().map(Element::Key).ok_or_else(|| value.ty().noun()),
    }
}

fn may_be_key(ty: &Type) -> bool {
    matches!(ty, Type::String | Type::Number | Type::Bool | Type::Dynamic)
}

pub fn strings<'a>(keys: impl IntoIterator<Item = &'a str>) -> Value {
    Value::List(Type::String, keys.into_iter().map(Value::from).collect())
}
