use super::arguments::{bad_argument, flawless};
use crate::plugin::{ArgumentError, Function, Parameter, Type, Value};
use crate::provider::key_input::{key_set, list};

pub fn function() -> Function {
    Function {
        name: "strict_set",
        summary: "A toset that refuses duplicates and blanks.",
        description: "Converts a list to a set of strings, as `toset` does, but fails on a duplicate, blank or null element.",
        parameters: vec![Parameter {
            name: "list",
            ty: Type::Dynamic,
            description: "A list of strings, numbers or bools.",
        }],
        returns: Type::set(Type::String),
        call,
    }
}

fn call(arguments: &[Value]) -> Result<Value, ArgumentError> {
    let set = list(&arguments[0], "a list").and_then(|_| key_set(&arguments[0]));
    let set = set.map_err(|fault| bad_argument(0, fault))?;
    flawless(&set)?;
    Ok(if set.is_known() {
        Value::Set(Type::String, set.keys().map(Value::from).collect())
    } else {
        Value::Unknown(Type::set(Type::String))
    })
}
