//! Terraform's functions. A result is exactly Terraform's, or it holds a symbol.

mod host;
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
mod unknown;

use super::{Error, Origin, Type, Value};
pub use host::Host;
use unknown::{unevaluated, unknowable};

/// Whether its result differs from run to run.
pub fn is_unstable(name: &str) -> bool {
    matches!(plain_name(name), "timestamp" | "plantimestamp" | "uuid" | "bcrypt")
}

/// Whether guard knows it, and so that its arguments are values.
pub fn exists(name: &str) -> bool {
    table::find(name).is_some() || is_unstable(name) || text::exists(name)
}

fn plain_name(name: &str) -> &str {
    name.strip_prefix("core::").unwrap_or(name)
}

/// Any function but `try`, `can` and `convert`.
pub fn call(name: &str, arguments: &[Value], host: &mut dyn Host) -> Result<Value, Error> {
    let name = plain_name(name);
    if let Some(signature) = table::find(name) {
        return signature.call(arguments, host);
    } else if is_unstable(name) {
        return Ok(unknowable(name, arguments, Type::String, Origin::Unstable(name.into())));
    }
    text::call(name, arguments, host)
        .unwrap_or_else(|| Ok(unevaluated(name, arguments, Type::Dynamic)))
}
