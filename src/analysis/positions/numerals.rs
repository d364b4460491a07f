//! Whether the keys of a `for_each` may be numbers, so that `[0]` names a key and no position.

use foldhash::HashMap;

use super::code;
use crate::lang::load::SourceFile;
use crate::lang::syntax::{self, Expr, ExprKind};

/// Among keys that are not known, a larger number is more likely a key, such as a port.
pub const LARGEST_INDEX: f64 = 9.0;

/// Where a value has numbers that could be taken for an index, at any depth.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Numerals {
    #[default]
    Nowhere,
    InValues,
    InKeys,
}

impl Numerals {
    pub fn in_constant(value: &Expr) -> Self {
        let is_small = |value| code::number(value).is_some_and(|number| number <= LARGEST_INDEX);
        let in_all = |items: &[Expr]| items.iter().map(Self::in_constant).max();
        let found = match &value.bare().kind {
            ExprKind::Tuple(items) => in_all(items),
            // A type holds defaults too, in `optional()`.
            ExprKind::Call(call) => in_all(&call.arguments),
            ExprKind::Object(items) if items.iter().any(|(key, _)| is_small(key)) => {
                Some(Self::InKeys)
            }
            ExprKind::Object(items) => items.iter().map(|(_, item)| Self::in_constant(item)).max(),
            _ => is_small(value).then_some(Self::InValues),
        };
        found.unwrap_or_default()
    }
}

/// What a module's tfvars files say about each variable, by its name. No value is kept.
pub type Tfvars = HashMap<String, Numerals>;

pub fn in_tfvars(files: &[SourceFile]) -> Tfvars {
    let mut found = Tfvars::default();
    for file in files {
        let parse = if file.is_json() { syntax::parse_json_values } else { syntax::parse_native };
        let Ok(parsed) = parse(&file.text, 0) else { continue };
        for attribute in &parsed.body.attributes {
            let known = found.entry(attribute.name.text.to_string()).or_default();
            *known = Numerals::in_constant(&attribute.value).max(*known);
        }
    }
    found
}
