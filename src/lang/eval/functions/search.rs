//! Functions that look for an element or an argument.

use foldhash::HashSet;

use super::Host;
use super::signature::{Outcome, Stop, invalid, known, like, sequence, unfit, wrong_count};
use crate::lang::eval::convert::{convert, unify};
use crate::lang::eval::equality::{equals, fingerprint};
use crate::lang::eval::{Data, Number, Type, Value};

/// One certain yes settles it, whatever else is unknown.
fn any(verdicts: impl Iterator<Item = Option<bool>>) -> Result<bool, Stop> {
    let mut result = Ok(false);
    for verdict in verdicts {
        match verdict {
            Some(true) => return Ok(true),
            Some(false) => {}
            None => result = Err(Stop::Unknown),
        }
    }
    result
}

fn truths(arguments: &[Value]) -> impl Iterator<Item = Option<bool>> {
    let flags = arguments.iter().flat_map(Value::children);
    flags.map(|flag| if flag.is_null() { Some(false) } else { flag.as_bool() })
}

pub fn anytrue(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    Ok(any(truths(arguments))?.into())
}

pub fn alltrue(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    Ok((!any(truths(arguments).map(|truth| truth.map(|truth| !truth)))?).into())
}

pub fn contains(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    let [source, wanted] = arguments else { return wrong_count() };
    let Some(all) = source.elements() else {
        return unfit(source, "a list, a set or a tuple is required");
    };
    Ok(any(all.iter().map(|element| equals(element, wanted)))?.into())
}

pub fn index(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    let [source, wanted] = arguments else { return wrong_count() };
    for (position, element) in sequence(source)?.iter().enumerate() {
        if equals(element, wanted).ok_or(Stop::Unknown)? {
            return Ok(Number::from(position).into());
        }
    }
    invalid("the value is not in the list")
}

pub fn matchkeys(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    let [values, keys, wanted] = arguments else { return wrong_count() };
    let Some(ty) = unify(&[keys.ty(), wanted.ty()]) else {
        return invalid("the keys and the searched keys must have the same type");
    };
    let all = sequence(values)?;
    if all.len() != sequence(keys)?.len() {
        return invalid("there must be as many keys as values");
    }
    host.spend(all.len())?;
    let keys = convert(known(keys)?, &ty)?;
    let wanted: HashSet<_> = convert(known(wanted)?, &ty)?.children().map(fingerprint).collect();
    let matches =
        all.iter().zip(keys.children()).filter(|(_, key)| wanted.contains(&fingerprint(key)));
    Ok(like(values, matches.map(|(value, _)| value.clone())))
}

pub fn coalesce(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    let Some(ty) = unify(&arguments.iter().map(Value::ty).collect::<Vec<_>>()) else {
        return invalid("all arguments must have the same type");
    };
    let is_blank = |value: &Value| value.is_null() || value.as_str() == Some("");
    let mut candidates = arguments.iter().filter(|argument| !is_blank(argument));
    let Some(first) = candidates.next() else { return invalid("all arguments are null or empty") };
    let may_be_blank = first.as_symbol().is_some_and(|symbol| {
        let may_be_text =
            matches!(symbol.ty, Type::String | Type::Dynamic) && symbol.known.is_none();
        !symbol.has_text && (may_be_text || !symbol.is_not_null)
    });
    if may_be_blank {
        return Err(Stop::Unknown);
    }
    Ok(convert(first, &ty)?)
}

pub fn coalescelist(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    let mut first = None;
    for argument in arguments {
        let is_skipped = matches!(argument.data, Data::Null(Type::List(_) | Type::Tuple(_)));
        if !is_skipped && (argument.as_symbol().is_some() || !sequence(argument)?.is_empty()) {
            first = first.or(Some(argument));
        }
    }
    let Some(first) = first else { return invalid("all arguments are null or empty") };
    sequence(first).map(|_| first.clone())
}
