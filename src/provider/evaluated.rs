//! Values from the wire as the evaluator's own.

use std::rc::Rc;

use crate::change::snapshot::values::LEFT_OUT;
use crate::lang::eval::{self, Data};
use crate::plugin::{Type, Value};

/// Nothing if a part is unknown.
pub fn evaluated(value: &Value) -> Option<eval::Value> {
    let all = |values: &[Value]| values.iter().map(evaluated).collect::<Option<Vec<_>>>();
    let fields = || {
        value
            .entries()?
            .iter()
            .map(|(name, field)| Some((name.as_str().into(), evaluated(field)?)))
            .collect::<Option<eval::Fields>>()
    };
    let shape: eval::Value = match value {
        Value::Unknown(_) => return None,
        Value::Null(ty) => Data::Null(evaluated_type(ty)).into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(_) => eval::Number::parse(&value.to_text()?)?.into(),
        Value::String(text) if text == LEFT_OUT => {
            let origin = eval::Origin::Other("a value that may be a secret".to_owned());
            eval::Value::from(eval::Symbol::new(LEFT_OUT, origin)).marked(true)
        }
        Value::String(text) => eval::Value::string(text),
        Value::Tuple(elements) => eval::Value::tuple(all(elements)?),
        Value::List(ty, elements) => Data::List(evaluated_type(ty), all(elements)?.into()).into(),
        Value::Set(ty, elements) => {
            let set = eval::Type::Set(evaluated_type(ty).into());
            eval::convert::convert(&eval::Value::tuple(all(elements)?), &set).ok()?
        }
        Value::Map(ty, _) => Data::Map(evaluated_type(ty), fields()?.into()).into(),
        Value::Object(_) => Data::Object(fields()?.into()).into(),
    };
    Some(shape)
}

fn evaluated_type(ty: &Type) -> eval::Type {
    match ty {
        Type::Dynamic => eval::Type::Dynamic,
        Type::Bool => eval::Type::Bool,
        Type::Number => eval::Type::Number,
        Type::String => eval::Type::String,
        Type::List(element) => eval::Type::List(evaluated_type(element).into()),
        Type::Set(element) => eval::Type::Set(evaluated_type(element).into()),
        Type::Map(element) => eval::Type::Map(evaluated_type(element).into()),
        Type::Tuple(elements) => eval::Type::Tuple(elements.iter().map(evaluated_type).collect()),
        Type::Object(fields) => {
            let fields =
                fields.iter().map(|(name, field)| (name.as_str().into(), evaluated_type(field)));
            eval::Type::Object(Rc::new(fields.collect()))
        }
    }
}
