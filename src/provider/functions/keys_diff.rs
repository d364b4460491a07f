use super::arguments::{comparable, two_collections};
use crate::plugin::{ArgumentError, Function, Type, Value};
use crate::provider::key_input::strings;

const SIDES: [&str; 2] = ["only_in_a", "only_in_b"];

pub fn function() -> Function {
    Function {
        name: "keys_diff",
        summary: "The keys that only one of two collections has.",
        description: "Returns `{ only_in_a, only_in_b }`: two sorted lists of the keys that only one collection has.",
        parameters: two_collections(),
        returns: result_type(),
        call,
    }
}

fn result_type() -> Type {
    Type::object(SIDES.map(|side| (side, Type::list(Type::String))))
}

fn call(arguments: &[Value]) -> Result<Value, ArgumentError> {
    let (a, b) = (comparable(arguments, 0)?, comparable(arguments, 1)?);
    let unknown = || Value::Unknown(Type::list(Type::String));
    Ok(match [a.without(&b), b.without(&a)] {
        [None, None] => Value::Unknown(result_type()),
        sides => Value::Object(
            SIDES.into_iter().zip(sides.map(|keys| keys.map_or_else(unknown, strings))).collect(),
        ),
    })
}
