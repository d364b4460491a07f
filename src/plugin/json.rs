//! Values as state stores them.

use anyhow::Result;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Number, Type, Value};

#[derive(Deserialize)]
struct Dynamic<'a> {
    #[serde(borrow)]
    value: &'a RawValue,
    #[serde(borrow, rename = "type")]
    ty: &'a RawValue,
}

pub fn decode(bytes: &[u8], ty: &Type) -> Result<Value> {
    typed(serde_json::from_slice(bytes)?, ty)
}

/// Works on raw text because a number may have more digits than a float holds.
fn typed(raw: &RawValue, ty: &Type) -> Result<Value> {
    let text = raw.get();
    Ok(match ty {
        _ if text == "null" => Value::Null(ty.clone()),
        Type::Dynamic => {
            let pair: Dynamic<'_> = serde_json::from_str(text)?;
            let actual = Type::parse(pair.ty.get().as_bytes())?;
            anyhow::ensure!(
                actual != Type::Dynamic || pair.value.get() == "null",
                "a value has no type"
            );
            typed(pair.value, &actual)?
        }
        Type::Bool => Value::Bool(serde_json::from_str(text)?),
        Type::String => Value::String(serde_json::from_str(text)?),
        Type::Number => {
            text.parse::<f64>()?;
            let decimal = |_| Number::Decimal(text.to_owned());
            Value::Number(text.parse().map_or_else(decimal, Number::Integer))
        }
        Type::List(_) | Type::Set(_) | Type::Tuple(_) => {
            Value::from_elements(ty, serde_json::from_str(text)?, typed)?
        }
        Type::Map(_) | Type::Object(_) => {
            Value::from_entries(ty, serde_json::from_str(text)?, typed)?
        }
    })
}
