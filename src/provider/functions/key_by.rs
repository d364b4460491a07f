use super::arguments::{bad_argument, flawless};
use crate::analysis::keys::{Element, KeySet};
use crate::base::words::{listed_quoted, quoted};
use crate::plugin::{ArgumentError, Function, Object, Parameter, Type, Value};
use crate::provider::key_input::{element, list};

const UNKNOWN: Value = Value::Unknown(Type::Dynamic);

pub fn function() -> Function {
    Function {
        name: "key_by",
        summary: "A list of objects as a map.",
        description: "Turns a list of objects into a map for `for_each`, keyed by one attribute. It fails on a duplicate, blank or null key.",
        parameters: vec![
            Parameter {
                name: "list",
                ty: Type::Dynamic,
                description: "A list of objects. Each keeps its type and its unknown attributes.",
            },
            Parameter {
                name: "attribute",
                ty: Type::String,
                description: "The attribute that holds each object's key.",
            },
        ],
        returns: Type::Dynamic,
        call,
    }
}

fn call(arguments: &[Value]) -> Result<Value, ArgumentError> {
    let (collection, attribute) = (&arguments[0], &arguments[1]);
    if attribute.is_null() {
        return Err(bad_argument(1, "is null; write the name of an attribute".to_owned()));
    }
    let objects = list(collection, "a list of objects").map_err(|fault| bad_argument(0, fault))?;
    let Some(objects) = objects else { return Ok(UNKNOWN) };
    let key = |(at, object)| {
        let fault = |fault| ArgumentError { position: 0, text: format!("element {at} {fault}") };
        key_of(object, attribute.as_str()).map_err(fault)
    };
    let keys: Vec<Element> = objects.iter().enumerate().map(key).collect::<Result<_, _>>()?;
    flawless(&keys.iter().cloned().collect::<KeySet>())?;

    let entry = |(key, object): (Element, &Value)| match key {
        Element::Key(key) => Some((key, object.clone())),
        _ => None,
    };
    let Some(entries) = keys.into_iter().zip(objects).map(entry).collect() else {
        return Ok(UNKNOWN);
    };
    // A tuple's elements may differ in type, which a map's may not.
    Ok(match collection {
        Value::List(ty, _) | Value::Set(ty, _) => Value::Map(ty.clone(), entries),
        _ => Value::Object(Object(entries)),
    })
}

fn key_of(object: &Value, attribute: Option<&str>) -> Result<Element, String> {
    let (attributes, name) = match (object.entries(), attribute) {
        (Some(attributes), Some(name)) => (attributes, name),
        (Some(_), None) => return Ok(Element::Unknown),
        _ if matches!(object, Value::Unknown(Type::Dynamic | Type::Map(_) | Type::Object(_))) => {
            return Ok(Element::Unknown);
        }
        _ if object.is_null() => return Err("is null, not an object".to_owned()),
        _ => return Err(format!("is {}, not an object", object.ty().noun())),
    };
    let value = attributes.get(name).ok_or_else(|| {
        let others = listed_quoted(attributes.keys().map(String::as_str));
        format!(
            "has no attribute {}{}",
            quoted(name),
            if others.is_empty() { others } else { format!(", only {others}") }
        )
    })?;
    element(value).map_err(|noun| format!("has {noun} in {}, which cannot be a key", quoted(name)))
}
