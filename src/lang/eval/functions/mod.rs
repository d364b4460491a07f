//! Terraform's functions. A result is exactly Terraform's, or it holds a symbol.

pub mod guard;
mod lists;
mod maps;
mod numbers;
mod search;
mod sets;
mod signature;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod types;

use std::path::Path;

use super::{Error, Fields, Origin, Symbol, Type, Value};
use crate::lang::load::Files;

/// What a function needs from the evaluation around it.
pub trait Host {
    /// Called before building anything large, with its elements, or its bytes divided by 16.
    fn spend(&mut self, size: usize) -> Result<(), Error>;

    fn files(&self) -> &dyn Files;

    /// Relative paths start here.
    fn root_folder(&self) -> &Path;

    fn render(&mut self, template: &str, variables: &Fields) -> Result<Value, Error>;
}

/// Whether its result differs from run to run.
pub fn is_unstable(name: &str) -> bool {
    matches!(plain_name(name), "timestamp" | "plantimestamp" | "uuid" | "bcrypt")
}

/// Whether guard knows it, and so that its arguments are values.
pub fn exists(name: &str) -> bool {
    table::find(name).is_some()
        || is_unstable(name)
        || assumption(name).is_some()
        || text::exists(name)
}

/// OpenTofu's `assume` functions give their first argument. This is what they convert it with.
fn assumption(name: &str) -> Option<Option<&'static str>> {
    let rest = name.strip_prefix("assume")?;
    Some(match rest.strip_suffix("min").or(rest.strip_suffix("max")).unwrap_or(rest) {
        "notnull" | "equal" => None,
        "stringprefix" => Some("tostring"),
        "listlength" => Some("tolist"),
        "setlength" => Some("toset"),
        "maplength" => Some("tomap"),
        _ => return None,
    })
}

fn plain_name(name: &str) -> &str {
    name.strip_prefix("core::").unwrap_or(name)
}

/// Any function but `try`, `can` and `convert`.
pub fn call(name: &str, arguments: &[Value], host: &mut dyn Host) -> Result<Value, Error> {
    let name = plain_name(name);
    if let Some(signature) = table::find(name) {
        return signature.call(arguments, host);
    } else if let (Some(conversion), [first, rest @ ..]) = (assumption(name), arguments) {
        return match (conversion, rest) {
            (Some(conversion), _) => call(conversion, std::slice::from_ref(first), host),
            (None, [equal]) if !first.is_wholly_known() => {
                Ok(equal.clone().marked(first.holds_a_secret()))
            }
            (None, _) => Ok(first.clone()),
        };
    } else if is_unstable(name) {
        return Ok(unknowable(name, arguments, Type::String, Origin::Unstable(name.into())));
    }
    text::call(name, arguments, host)
        .unwrap_or_else(|| Ok(unevaluated(name, arguments, Type::Dynamic)))
}

fn unevaluated(name: &str, arguments: &[Value], ty: Type) -> Value {
    let origin = Origin::Other(format!("guard does not evaluate this call of {name}"));
    unknowable(name, arguments, ty, origin)
}

fn unknowable(name: &str, arguments: &[Value], ty: Type, origin: Origin) -> Value {
    let is_unstable = matches!(origin, Origin::Unstable(_));
    let result = Symbol::derived(name, arguments, ty).with_origin(origin);
    if is_unstable { result.never_null() } else { result }
}
