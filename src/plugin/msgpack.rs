//! Values on the wire.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use rmpv::{Value as Packed, ValueRef};

use super::{Number, Type, Value};

/// rmpv counts about two steps for each level of a value.
const MAX_DEPTH: usize = 512;

pub fn decode(mut bytes: &[u8], ty: &Type) -> Result<Value> {
    let packed = rmpv::decode::read_value_ref_with_max_depth(&mut bytes, MAX_DEPTH)
        .context("a value is malformed, or nested more than 60 levels deep")?;
    unpack(packed, ty)
}

pub fn encode(value: Value, ty: &Type) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    rmpv::encode::write_value(&mut bytes, &pack(value, ty))?;
    Ok(bytes)
}

fn unpack(packed: ValueRef<'_>, ty: &Type) -> Result<Value> {
    Ok(match (packed, ty) {
        (ValueRef::Nil, _) => Value::Null(ty.clone()),
        // Newer CLIs put hints about the final value in the extension; they may be dropped.
        (ValueRef::Ext(..), _) => Value::Unknown(ty.clone()),
        (ValueRef::Array(pair), Type::Dynamic) => match <[_; 2]>::try_from(pair) {
            Ok([ValueRef::Binary(ty), value]) => unpack(value, &Type::parse(ty)?)?,
            _ => bail!("a dynamic value is not a pair of type and value"),
        },
        (ValueRef::Boolean(flag), Type::Bool) => Value::Bool(flag),
        (ValueRef::Integer(number), Type::Number) => Value::Number(match number.as_i64() {
            Some(small) => Number::Integer(small),
            None => Number::Decimal(number.to_string()),
        }),
        (ValueRef::F32(number), Type::Number) => Value::Number(Number::Float(number.into())),
        (ValueRef::F64(number), Type::Number) => Value::Number(Number::Float(number)),
        (digits @ ValueRef::String(_), Type::Number) => {
            Value::Number(Number::Decimal(text(digits)?))
        }
        (string @ ValueRef::String(_), Type::String) => Value::String(text(string)?),
        (ValueRef::Array(items), _) => Value::from_elements(ty, items, unpack)?,
        (ValueRef::Map(pairs), _) => {
            let entries = pairs.into_iter().map(|(key, item)| Ok((text(key)?, item)));
            Value::from_entries(ty, entries.collect::<Result<_>>()?, unpack)?
        }
        _ => bail!("found another kind of value in place of {}", ty.noun()),
    })
}

fn text(packed: ValueRef<'_>) -> Result<String> {
    match packed {
        ValueRef::String(string) => string.into_string().context("a string is not UTF-8"),
        _ => bail!("a key is not a string"),
    }
}

fn pack(value: Value, declared: &Type) -> Packed {
    if *declared == Type::Dynamic {
        let actual = value.ty();
        if actual != Type::Dynamic {
            let ty = Packed::Binary(actual.to_json().to_string().into_bytes());
            return Packed::Array(vec![ty, pack(value, &actual)]);
        }
    }
    match value {
        Value::Null(_) => Packed::Nil,
        Value::Unknown(_) => Packed::Ext(0, vec![0]),
        Value::Bool(flag) => flag.into(),
        Value::Number(Number::Integer(number)) => number.into(),
        Value::Number(Number::Float(number)) => number.into(),
        Value::Number(Number::Decimal(text)) | Value::String(text) => text.into(),
        Value::List(_, items) | Value::Set(_, items) | Value::Tuple(items) => {
            pack_elements(items, declared)
        }
        Value::Map(_, entries) => pack_entries(entries, declared),
        Value::Object(object) => pack_entries(object.0, declared),
    }
}

fn pack_elements(items: Vec<Value>, declared: &Type) -> Packed {
    let type_at = |index: usize| match declared {
        Type::List(element) | Type::Set(element) => element,
        Type::Tuple(types) => types.get(index).unwrap_or(&Type::Dynamic),
        _ => &Type::Dynamic,
    };
    let items = items.into_iter().enumerate();
    Packed::Array(items.map(|(at, item)| pack(item, type_at(at))).collect())
}

fn pack_entries(entries: BTreeMap<String, Value>, declared: &Type) -> Packed {
    let entry = |(key, item): (String, Value)| {
        let ty = match declared {
            Type::Map(element) => element,
            Type::Object(types) => types.get(&key).unwrap_or(&Type::Dynamic),
            _ => &Type::Dynamic,
        };
        (key.into(), pack(item, ty))
    };
    Packed::Map(entries.into_iter().map(entry).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_value(rng: &mut fastrand::Rng, depth: u8) -> Value {
        let kinds = if depth == 0 { 7 } else { 12 };
        let inner = |rng: &mut fastrand::Rng| random_value(rng, depth - 1);
        match rng.u8(..kinds) {
            0 => Value::Null(Type::Dynamic),
            1 => Value::Unknown(Type::Dynamic),
            2 => Value::Bool(rng.bool()),
            3 => Value::Number(Number::Integer(rng.i64(..))),
            4 => Value::Number(Number::Float(rng.f64())),
            5 => Value::Number(Number::Decimal(format!("{}.1", rng.u128(..)))),
            6 => Value::String(rng.char(..).to_string()),
            7 => Value::Unknown(inner(rng).ty()),
            8 => Value::Tuple((0..rng.u8(..4)).map(|_| inner(rng)).collect()),
            9 => Value::Object((0..rng.u8(..4)).map(|n| (n.to_string(), inner(rng))).collect()),
            10 => {
                let item = inner(rng);
                Value::List(item.ty(), vec![Value::Null(item.ty()), item])
            }
            _ => {
                let item = inner(rng);
                Value::Map(item.ty(), [("k".to_owned(), item)].into())
            }
        }
    }

    #[test]
    fn any_value_survives_a_round_trip() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let value = random_value(&mut rng, 3);
            for ty in [Type::Dynamic, value.ty()] {
                let bytes = encode(value.clone(), &ty).unwrap();
                assert_eq!(decode(&bytes, &ty).unwrap(), value);
            }
        }
    }

    #[test]
    fn any_extension_is_unknown() {
        let refined = [0xc7, 3, 12, 0x81, 1, 0xc2];
        assert_eq!(decode(&refined, &Type::String).unwrap(), Value::Unknown(Type::String));
    }

    #[test]
    fn an_unsigned_number_keeps_its_digits() {
        let bytes = [0xcf, 255, 255, 255, 255, 255, 255, 255, 255];
        let number = decode(&bytes, &Type::Number).unwrap();
        assert_eq!(number.to_text().unwrap(), "18446744073709551615");
    }

    #[test]
    fn deep_cut_and_mistyped_input_is_an_error() {
        assert!(decode(&[0x91; 100_000], &Type::Dynamic).is_err());
        assert!(decode(&[0xdd, 255, 255, 255, 255], &Type::Dynamic).is_err());
        assert!(decode(&[0xc3], &Type::String).is_err());
    }
}
