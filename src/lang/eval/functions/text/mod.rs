//! The functions on strings, encodings, dates, networks and files.

mod call;
mod csv;
mod dates;
mod digits;
mod encodings;
mod files;
mod fileset;
mod format;
mod go_regex;
mod hashes;
mod json;
mod networks;
mod paths;
mod regexes;
mod strings;
mod table;
#[cfg(test)]
mod tests;
mod yaml_decode;
mod yaml_encode;

use self::call::{TextCall, TextStop};
use self::table::{TextFunction, TextParameter};
use super::{Host, unevaluated, unknowable};
use crate::lang::eval::convert::convert;
use crate::lang::eval::{Error, Origin, Symbol, Type, Value};

pub fn exists(name: &str) -> bool {
    table::find(name).is_some()
}

/// `None` if the function is not one of these.
pub fn call(name: &str, arguments: &[Value], host: &mut dyn Host) -> Option<Result<Value, Error>> {
    let function = table::find(name)?;
    Some(apply(name, &function, arguments, host).map_err(|error| match error {
        Error::Invalid(cause) => Error::Invalid(format!("{name}: {cause}")),
        limit => limit,
    }))
}

fn apply(
    name: &str,
    function: &TextFunction,
    given: &[Value],
    host: &mut dyn Host,
) -> Result<Value, Error> {
    let arguments = converted(function, given)?;
    let mut call = TextCall { arguments: &arguments, host };
    let outcome = call
        .spend_bytes(arguments.iter().filter_map(Value::as_str).map(str::len).sum())
        .and_then(|()| (function.run)(&mut call));
    let ty = function.result.clone();
    let mut result = match outcome {
        Ok(value) => value,
        Err(TextStop::Failed(error)) => return Err(error),
        Err(TextStop::Unknown(reason)) => {
            unknowable(name, &arguments, ty, Origin::Other(reason.into()))
        }
        Err(TextStop::Unread) => {
            let path = arguments.first().filter(|path| !path.sensitive).and_then(Value::as_str);
            let path = path.map_or_else(|| "(sensitive)".to_owned(), paths::clean);
            unknowable(name, &arguments, ty, Origin::File(path))
        }
        Err(TextStop::Inexact) if arguments.iter().all(Value::is_wholly_known) => {
            unevaluated(name, &arguments, ty)
        }
        Err(TextStop::Inexact) => Symbol::derived(name, &arguments, ty),
    };
    if function.result != Type::Dynamic {
        result = result.never_null();
    }
    Ok(result.marked(given.iter().any(Value::holds_a_secret)))
}

fn converted(function: &TextFunction, given: &[Value]) -> Result<Vec<Value>, Error> {
    let wanted = function.parameters.len();
    if given.len() < wanted || (given.len() > wanted && function.rest.is_none()) {
        return Err(Error::invalid("wrong number of arguments"));
    }
    let parameters = function.parameters.iter().chain(function.rest.iter().cycle());
    let convert_one = |(argument, parameter): (&Value, &TextParameter)| match parameter {
        TextParameter::Any => Ok(argument.clone()),
        _ if argument.is_null() => Err(Error::invalid("an argument must not be null")),
        TextParameter::Text => convert(argument, &Type::String),
        TextParameter::Number => convert(argument, &Type::Number),
        TextParameter::Texts => convert(argument, &Type::List(Type::String.into())),
    };
    given.iter().zip(parameters).map(convert_one).collect()
}
