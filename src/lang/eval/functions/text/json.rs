//! `jsonencode` and `jsondecode`.

use std::fmt;

use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;

use super::call::{TextCall, TextOutcome, TextStop, check_depth, invalid, key, number, string};
use crate::lang::eval::{Data, Fields, Value};

pub fn encode(value: &Value, call: &mut TextCall) -> TextOutcome<String> {
    let mut text = String::new();
    write(value, &mut text, call)?;
    Ok(text)
}

fn write(value: &Value, text: &mut String, call: &mut TextCall) -> TextOutcome<()> {
    match &value.data {
        Data::Symbol(_) => Err(TextStop::Inexact),
        Data::Null(_) => call.append(text, "null"),
        Data::Bool(flag) => call.append(text, &flag.to_string()),
        Data::Number(number) if number.float().is_none() => Err(invalid("JSON has no infinity")),
        Data::Number(number) => call.append(text, &number.to_string()),
        Data::String(content) => call.append(text, &quote(content)),
        Data::List(_, elements) | Data::Set(_, elements) | Data::Tuple(elements) => {
            text.push('[');
            for (position, element) in elements.iter().enumerate() {
                text.push_str(if position == 0 { "" } else { "," });
                write(element, text, call)?;
            }
            call.append(text, "]")
        }
        Data::Map(_, fields) | Data::Object(fields) => {
            text.push('{');
            for (position, (name, field)) in fields.iter().enumerate() {
                text.push_str(if position == 0 { "" } else { "," });
                call.append(text, &(quote(name) + ":"))?;
                write(field, text, call)?;
            }
            call.append(text, "}")
        }
    }
}

/// Go also escapes what would be unsafe in HTML or JavaScript.
pub fn quote(text: &str) -> String {
    let mut quoted = String::new();
    for character in serde_json::Value::from(text).to_string().chars() {
        if matches!(character, '<' | '>' | '&' | '\u{2028}' | '\u{2029}') {
            quoted += &format!("\\u{:04x}", u32::from(character));
        } else {
            quoted.push(character);
        }
    }
    quoted
}

pub fn decode(call: &mut TextCall) -> TextOutcome {
    let document = serde_json::from_str(call.text(0)?).map_err(|_| invalid("not valid JSON"))?;
    read(document, 0, call)
}

/// Reads raw text level by level, so that a number keeps all its digits.
fn read(raw: &RawValue, depth: usize, call: &mut TextCall) -> TextOutcome {
    check_depth(depth)?;
    call.host.spend(1)?;
    let text = raw.get();
    // The syntax is sound, so what can still fail is half a surrogate pair, which Go mends.
    let unpaired = |_| TextStop::Inexact;
    match text.as_bytes().first() {
        Some(b'n') => Ok(Value::null()),
        Some(b't' | b'f') => Ok((text == "true").into()),
        Some(b'"') => string(serde_json::from_str::<String>(text).map_err(unpaired)?),
        Some(b'[') => {
            let elements: Vec<&RawValue> = serde_json::from_str(text).map_err(unpaired)?;
            let elements = elements.into_iter().map(|element| read(element, depth + 1, call));
            Ok(Data::Tuple(elements.collect::<TextOutcome<_>>()?).into())
        }
        Some(b'{') => {
            let members = serde_json::Deserializer::from_str(text).deserialize_map(Members);
            let mut fields = Fields::new();
            for (name, member) in members.map_err(unpaired)? {
                // Some versions fail on a name that is not in composed form.
                if *key(&name) != *name {
                    return Err(TextStop::Inexact);
                }
                let member = read(member, depth + 1, call)?;
                // The last of a repeated name wins, but Terraform converts the others to its type.
                if fields
                    .insert(name.into(), member.clone())
                    .is_some_and(|old| old.ty() != member.ty())
                {
                    return Err(TextStop::Inexact);
                }
            }
            Ok(Data::Object(fields.into()).into())
        }
        _ => number(text),
    }
}

/// An object's members in order, repeats included.
struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
