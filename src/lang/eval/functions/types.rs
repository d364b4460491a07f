//! Functions that change a value's type or its sensitivity.

use super::Host;
use super::signature::{Outcome, Stop, wrong_count};
use crate::lang::eval::convert::convert;
use crate::lang::eval::{Data, Type, Value};

fn to(ty: &Type, arguments: &[Value], host: &mut dyn Host) -> Outcome {
    let [value] = arguments else { return wrong_count() };
    if matches!(value.data, Data::Tuple(_) | Data::Object(_)) {
        host.spend(value.children().count())?;
    }
    Ok(convert(value, ty)?)
}

pub fn tobool(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    to(&Type::Bool, arguments, host)
}

pub fn tonumber(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    to(&Type::Number, arguments, host)
}

pub fn tostring(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    to(&Type::String, arguments, host)
}

pub fn tolist(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    to(&Type::List(Type::Dynamic.into()), arguments, host)
}

pub fn toset(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    to(&Type::Set(Type::Dynamic.into()), arguments, host)
}

pub fn tomap(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    to(&Type::Map(Type::Dynamic.into()), arguments, host)
}

pub fn ephemeralasnull(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    let [value] = arguments else { return wrong_count() };
    // A symbol may come from an ephemeral resource.
    if value.is_wholly_known() { Ok(value.clone()) } else { Err(Stop::Unknown) }
}

pub fn sensitive(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    let [value] = arguments else { return wrong_count() };
    Ok(value.clone().marked(true))
}

pub fn nonsensitive(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    let [value] = arguments else { return wrong_count() };
    Ok(value.data.clone().into())
}

pub fn issensitive(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    let [value] = arguments else { return wrong_count() };
    // A provider's schema may mark it.
    if value.as_symbol().is_some() && !value.sensitive {
        return Err(Stop::Unknown);
    }
    Ok(value.sensitive.into())
}
