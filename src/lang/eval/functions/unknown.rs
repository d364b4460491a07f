//! The symbols for calls that guard gives no value.

use crate::lang::eval::{Origin, Symbol, Type, Value};

pub(super) fn unevaluated(name: &str, arguments: &[Value], ty: Type) -> Value {
    let origin = Origin::Other(format!("guard does not evaluate this call of {name}"));
    unknowable(name, arguments, ty, origin)
}

pub(super) fn unknowable(name: &str, arguments: &[Value], ty: Type, origin: Origin) -> Value {
    let derived = Symbol::derived(name, arguments, ty);
    let Some(mut symbol) = derived.as_symbol().cloned() else { return derived };
    symbol.is_not_null = matches!(origin, Origin::Unstable(_));
    symbol.origins.insert(origin);
    Value::from(symbol).marked(derived.sensitive)
}
