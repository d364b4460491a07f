//! Functions of maps and objects.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Host;
use super::signature::{
    Outcome, Stop, element_type, invalid, like, list, sequence, text, unfit, wrong_count,
};
use crate::lang::eval::convert::convert;
use crate::lang::eval::{Data, Fields, Symbol, Type, Value};
use crate::lang::syntax::is_identifier;

fn fields(value: &Value) -> Result<&Fields, Stop> {
    value.fields().map_or_else(|| unfit(value, "a map or an object is required"), Ok)
}

pub fn keys(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    let [source] = arguments else { return wrong_count() };
    let fields = fields(source)?;
    host.spend(fields.len())?;
    let names = fields.keys().map(|name| Data::String(name.clone()).into());
    Ok(if matches!(source.data, Data::Map(..)) {
        list(Type::String, names)
    } else {
        Value::tuple(names)
    })
}

pub fn values(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    let [source] = arguments else { return wrong_count() };
    let fields = fields(source)?;
    host.spend(fields.len())?;
    Ok(like(source, fields.values().cloned()))
}

pub fn lookup(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    let (source, key, default) = match arguments {
        [source, key] => (source, key, None),
        [source, key, default] => (source, key, Some(default)),
        _ => return wrong_count(),
    };
    let found = if let Some(symbol) = source.as_symbol() {
        look_into(source, symbol, text(key)?, default.is_some())?
    } else {
        let default = default.map(|default| convert(default, &element_type(source))).transpose()?;
        let found = fields(source)?.get(text(key)?).cloned().or(default);
        found.map_or_else(|| invalid("there is no such key, and no default"), Ok)?
    };
    Ok(found.marked(source.sensitive || key.sensitive))
}

fn look_into(source: &Value, symbol: &Symbol, key: &str, has_default: bool) -> Outcome {
    // A provider may fill in an argument that is null.
    let set = symbol.known.as_ref().and_then(|known| known.get(key));
    if let Some(argument) = set.filter(|argument| !argument.is_null()) {
        return Ok(argument.clone());
    }
    let ty = match &symbol.ty {
        Type::Object(types) => types.get(key).cloned(),
        _ => None,
    };
    if has_default && ty.is_none() {
        return Err(Stop::Unknown);
    }
    let step = if is_identifier(key) {
        symbol.attribute(key)
    } else {
        symbol.element(&Value::string(key))
    };
    Ok(step.with_type(ty.unwrap_or_else(|| element_type(source))).into())
}

pub fn merge(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    let (mut merged, mut sensitive, mut is_known) = (Fields::new(), false, true);
    for argument in arguments {
        if matches!(argument.data, Data::Null(Type::Dynamic | Type::Map(_) | Type::Object(_))) {
            continue;
        }
        is_known &= argument.as_symbol().is_none();
        let fields = match argument.as_symbol() {
            Some(Symbol { likely: Some(likely), .. }) => likely,
            Some(_) => continue,
            None => fields(argument)?,
        };
        host.spend(fields.len())?;
        merged.extend(fields.iter().map(|(name, field)| (name.clone(), field.clone())));
        sensitive |= argument.sensitive;
    }
    if !is_known {
        let unknown = Symbol::derived("merge", arguments, Type::Dynamic);
        let symbol = unknown.as_symbol().ok_or(Stop::Unknown)?.clone();
        let symbol = Symbol { likely: Some(merged.into()), is_not_null: true, ..symbol };
        return Ok(Value::from(symbol).marked(unknown.sensitive));
    }
    let mut element_types = arguments.iter().map(|argument| match &argument.data {
        Data::Map(ty, _) => Some(ty),
        Data::Null(Type::Map(ty)) => Some(&**ty),
        _ => None,
    });
    let shared =
        element_types.next().flatten().filter(|first| element_types.all(|ty| ty == Some(first)));
    let data = match shared {
        Some(ty) => Data::Map(ty.clone(), merged.into()),
        None => Data::Object(merged.into()),
    };
    Ok(Value { data, sensitive })
}

pub fn zipmap(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    let [keys, source] = arguments else { return wrong_count() };
    let (names, values) = (sequence(keys)?, sequence(source)?);
    if names.len() != values.len() {
        return invalid("there must be as many keys as values");
    }
    host.spend(names.len())?;
    let pairs =
        names.iter().zip(values).map(|(name, value)| Ok((text(name)?.into(), value.clone())));
    let fields = Rc::new(pairs.collect::<Result<Fields, Stop>>()?);
    let data = match &source.data {
        Data::List(ty, _) => Data::Map(ty.clone(), fields),
        _ => Data::Object(fields),
    };
    Ok(Value { data, sensitive: keys.holds_a_secret() })
}

pub fn transpose(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    let [source] = arguments else { return wrong_count() };
    let mut owners = BTreeMap::<&str, Vec<Value>>::new();
    for (name, members) in fields(source)? {
        for member in sequence(members)? {
            host.spend(1)?;
            owners.entry(text(member)?).or_default().push(Data::String(name.clone()).into());
        }
    }
    let fields =
        owners.into_iter().map(|(member, names)| (member.into(), list(Type::String, names)));
    Ok(Data::Map(Type::List(Type::String.into()), Rc::new(fields.collect())).into())
}
