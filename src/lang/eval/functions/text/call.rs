//! What a text function is given, and the ways in which it can end.

use std::rc::Rc;

use crate::lang::eval::equality::is_unsettled_set;
use crate::lang::eval::functions::Host;
use crate::lang::eval::{Data, Error, Number, Symbol, Type, Value};

/// How deeply a JSON or YAML document may nest.
const DEEPEST: usize = 200;
/// As many bytes cost as much as one element.
const BYTES_PER_ELEMENT: usize = 16;

pub type TextOutcome<T = Value> = Result<T, TextStop>;

/// Why a function gives no value.
#[derive(Clone, Debug)]
pub enum TextStop {
    Failed(Error),
    /// guard cannot be sure of Terraform's answer, so the result is a symbol.
    Inexact,
    /// The result is a symbol for this reason.
    Unknown(&'static str),
    /// The result is a symbol, since guard does not read the path in the first argument.
    Unread,
}

impl From<Error> for TextStop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub fn invalid(cause: &str) -> TextStop {
    Error::invalid(cause).into()
}

/// The arguments have been counted and converted to their parameters' types.
pub struct TextCall<'a> {
    pub arguments: &'a [Value],
    pub host: &'a mut dyn Host,
}

impl<'a> TextCall<'a> {
    pub fn value(&self, position: usize) -> TextOutcome<&'a Value> {
        self.arguments.get(position).ok_or_else(|| invalid("an argument is missing"))
    }

    pub fn rest(&self) -> &'a [Value] {
        self.arguments.get(1..).unwrap_or_default()
    }

    pub fn text(&self, position: usize) -> TextOutcome<&'a str> {
        self.value(position)?.as_str().ok_or(TextStop::Inexact)
    }

    pub fn whole(&self, position: usize) -> TextOutcome<i64> {
        let number = self.value(position)?.as_number().ok_or(TextStop::Inexact)?;
        number.to_i64().ok_or_else(|| {
            if number.to_whole().is_none() {
                invalid("a whole number is required")
            } else {
                TextStop::Inexact
            }
        })
    }

    pub fn spend_bytes(&mut self, bytes: usize) -> TextOutcome<()> {
        Ok(self.host.spend(bytes / BYTES_PER_ELEMENT)?)
    }

    /// Appends to a text whose final size is not known in advance.
    pub fn append(&mut self, text: &mut String, more: &str) -> TextOutcome<()> {
        self.spend_bytes(text.len() % BYTES_PER_ELEMENT + more.len())?;
        text.push_str(more);
        Ok(())
    }
}

pub fn check_depth(depth: usize) -> TextOutcome<()> {
    if depth > DEEPEST {
        let cause = format!("a JSON or YAML document nests more than {DEEPEST} levels deep");
        return Err(Error::Limit(cause).into());
    }
    Ok(())
}

pub fn string(text: impl AsRef<str>) -> TextOutcome {
    Ok(Value::string(text.as_ref()))
}

/// A name of an attribute, which Terraform composes as it does any string.
pub fn key(text: &str) -> Rc<str> {
    match Value::string(text).data {
        Data::String(composed) => composed,
        _ => text.into(),
    }
}

pub fn string_list(elements: impl IntoIterator<Item = Value>) -> Value {
    Data::List(Type::String, elements.into_iter().collect()).into()
}

pub fn utf8(bytes: &[u8]) -> TextOutcome<&str> {
    str::from_utf8(bytes).map_err(|_| invalid("the result is not valid UTF-8"))
}

/// A decoded number. Terraform's range is wider than guard's.
pub fn number(text: &str) -> TextOutcome {
    Number::parse(text).map(Value::from).ok_or(TextStop::Inexact)
}

/// Strings and symbols put together, equal to the same text written as a template.
pub fn concatenate(mut parts: Vec<Value>, call: &mut TextCall) -> TextOutcome {
    parts.retain(|part| part.as_str() != Some(""));
    call.spend_bytes(parts.iter().filter_map(Value::as_str).map(str::len).sum())?;
    match (parts.iter().map(Value::as_str).collect::<Option<String>>(), parts.as_slice()) {
        (Some(text), _) => string(text),
        (None, [only]) => Ok(only.clone()),
        (None, _) => Ok(Symbol::template(&parts)),
    }
}

/// The elements of a sequence. A symbol in a set leaves their order and number open.
pub fn ordered(sequence: &Value) -> TextOutcome<&[Value]> {
    sequence.elements().filter(|_| !is_unsettled_set(sequence)).ok_or(TextStop::Inexact)
}
