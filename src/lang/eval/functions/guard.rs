//! guard's own provider functions, where their keys are known.

use crate::base::key_set::{Element, Flaw, KeySet};
use crate::lang::eval::convert::convert;
use crate::lang::eval::{Data, Error, Type, Value};

/// Nothing if the provider would have to be asked, or the answer rests on a symbol.
pub fn call(name: &str, arguments: &[Value]) -> Option<Result<Value, Error>> {
    let answer = match (name.strip_prefix("provider::guard::")?, arguments) {
        ("key_by", [list, attribute]) => key_by(list, attribute.as_str()?)?,
        ("strict_set", [list]) => {
            let set = list.elements().and(key_set(list))?;
            is_flawless(&set).then(|| Data::Set(Type::String, strings(set.keys())).into())
        }
        (name @ ("keys_match" | "keys_diff"), [a, b]) => {
            let (a, b) = (key_set(a)?, key_set(b)?);
            let list = |keys: Vec<&str>| Value::from(Data::List(Type::String, strings(keys)));
            let answer = match name {
                "keys_match" => a.matches(&b)?.into(),
                _ => Value::object([
                    ("only_in_a".into(), list(a.without(&b)?)),
                    ("only_in_b".into(), list(b.without(&a)?)),
                ]),
            };
            let has_null = a.flaws().chain(b.flaws()).any(|flaw| matches!(flaw, Flaw::Null(_)));
            (!has_null).then_some(answer)
        }
        _ => return None,
    };
    let answer = answer.map(|value| value.marked(arguments.iter().any(Value::holds_a_secret)));
    Some(answer.ok_or_else(|| Error::invalid("a key is a duplicate, blank or null")))
}

/// The inner answer is nothing if a key is flawed.
fn key_by(list: &Value, attribute: &str) -> Option<Option<Value>> {
    let objects = list.elements()?;
    let keys = objects.iter().map(|object| element(object.fields()?.get(attribute)?));
    let keys: Vec<Element> = keys.collect::<Option<_>>()?;
    let fields = keys.iter().zip(objects).filter_map(|(key, object)| match key {
        Element::Key(key) => Some((key.as_str().into(), object.clone())),
        _ => None,
    });
    let map = match &list.data {
        Data::List(ty, _) | Data::Set(ty, _) => {
            Data::Map(ty.clone(), std::rc::Rc::new(fields.collect())).into()
        }
        _ => Value::object(fields),
    };
    Some(is_flawless(&keys.into_iter().collect()).then_some(map))
}

fn key_set(collection: &Value) -> Option<KeySet> {
    match collection.fields() {
        Some(fields) => Some(fields.keys().map(|key| Element::Key(key.to_string())).collect()),
        None => collection.elements()?.iter().map(element).collect(),
    }
}

fn element(value: &Value) -> Option<Element> {
    let text = convert(value, &Type::String).ok()?;
    Some(if text.is_null() { Element::Null } else { Element::Key(text.as_str()?.to_owned()) })
}

fn is_flawless(set: &KeySet) -> bool {
    set.flaws().next().is_none()
}

fn strings<'a>(keys: impl IntoIterator<Item = &'a str>) -> std::rc::Rc<[Value]> {
    keys.into_iter().map(Value::string).collect()
}
