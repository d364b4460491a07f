use super::arguments::{comparable, two_collections};
use crate::plugin::{Function, Type, Value};

pub fn function() -> Function {
    Function {
        name: "keys_match",
        summary: "Whether two collections have the same keys.",
        description: "Returns whether two collections have the same keys. Order and repeats do not matter.",
        parameters: two_collections(),
        returns: Type::Bool,
        call: |arguments| {
            let answer = comparable(arguments, 0)?.matches(&comparable(arguments, 1)?);
            Ok(answer.map_or(Value::Unknown(Type::Bool), Value::Bool))
        },
    }
}
