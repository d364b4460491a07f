//! The code of an entry of `values`, which must put no secret into the state.

use crate::base::address::Quoted;
use crate::knowledge::naming::{self, Role};
use crate::lang::eval::{self, Constraint, Inputs, Type};
use crate::lang::load::Module;
use crate::lang::syntax::is_identifier;

/// Stands in `values` for an attribute that may be a secret.
pub const LEFT_OUT: &str = "(left out)";

/// The expression for a reference such as `var.users`, without the attributes in it that are named
/// like secrets. A variable with no type is taken to be shaped like its value at hand.
pub fn expression(module: &Module, reference: &str, at_hand: &Inputs) -> String {
    let written = || {
        let mut names = reference.strip_prefix("var.")?.split('.');
        let variable = module.definition(&format!("var.{}", names.next()?))?;
        let default = variable.get("default").and_then(|default| eval::constant(default).ok());
        let may_be_null = default.as_ref().is_some_and(eval::Value::is_null);
        let sample = at_hand.variables.get(variable.name()).cloned().or(default);
        let declared = Constraint::of(variable).ok()?.ty;
        let ty = sample.filter(|_| declared.has_dynamic()).map_or(declared, |sample| sample.ty());
        let cleared = without_secrets(reference, &ty.at(names)?, 0);
        let may_fail = reference.matches('.').count() > usize::from(!may_be_null) + 1
            || (may_be_null && cleared.is_some());
        let code = cleared.unwrap_or_else(|| reference.to_owned());
        Some(if may_fail { format!("try({code}, null)") } else { code })
    };
    written().unwrap_or_else(|| reference.to_owned())
}

/// Nothing if the type has no such attribute.
fn without_secrets(code: &str, ty: &Type, depth: usize) -> Option<String> {
    let (key, each) = (format!("k{}", "k".repeat(depth)), format!("v{}", "v".repeat(depth)));
    let of_elements = || ty.parts().find_map(|element| without_secrets(&each, element, depth + 1));
    let Type::Object(attributes) = ty else {
        return of_elements().map(|element| match ty {
            Type::Map(_) => format!("{{ for {key}, {each} in {code} : {key} => {element} }}"),
            _ => format!("[for {each} in {code} : {element}]"),
        });
    };
    let replacement = |(name, ty): (&std::rc::Rc<str>, &Type)| {
        let is_secret = *ty == Type::String && naming::role("", &[name]) == Role::Content;
        let read = format!("{code}[{}]", Quoted(name));
        let value = match is_secret {
            true => Quoted(LEFT_OUT).to_string(),
            false => format!("try({}, null)", without_secrets(&read, ty, depth)?),
        };
        let name = if is_identifier(name) { name.to_string() } else { Quoted(name).to_string() };
        Some(format!("{name} = {value}"))
    };
    let replacements: Vec<String> = attributes.iter().filter_map(replacement).collect();
    (!replacements.is_empty()).then(|| format!("merge({code}, {{ {} }})", replacements.join(", ")))
}
