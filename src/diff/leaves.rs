//! An evaluated value as a flat list of paths and texts, as a plan's values are.

use crate::address::Address;
use crate::changes::model::SEPARATOR;
use crate::eval::{Data, Symbol, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct Leaf {
    /// It holds no list indexes.
    pub path: String,
    /// A known value's text, or a symbol's identity.
    pub text: String,
    pub kind: LeafKind,
    /// The objects whose attributes the value is made from. See [`Symbol::instances`].
    pub instances: Vec<Address>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LeafKind {
    Known,
    /// With what to call it in a message.
    Symbol(String),
    /// It is compared, but never shown.
    Secret,
    /// The text is a digest, of a known value or of a symbol.
    Hidden {
        is_known: bool,
    },
}

/// In the value's own order. `stand_in` gives each object the address that the inventory has.
pub fn of<'a>(
    fields: impl Iterator<Item = (&'a str, &'a Value)>,
    stand_in: &impl Fn(&Address) -> Address,
) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    for (name, value) in fields {
        collect(value, name, false, &mut leaves);
    }
    for instance in leaves.iter_mut().flat_map(|leaf| &mut leaf.instances) {
        *instance = stand_in(instance);
    }
    leaves
}

fn collect(value: &Value, path: &str, within_a_secret: bool, leaves: &mut Vec<Leaf>) {
    let is_secret = within_a_secret || value.sensitive;
    let mut push = |text: String, kind: LeafKind, instances: &[Address]| {
        // Plans leave these out too.
        if !["", "false", "0"].contains(&text.as_str()) {
            let kind = if is_secret { LeafKind::Secret } else { kind };
            leaves.push(Leaf { path: path.to_owned(), text, kind, instances: instances.to_vec() });
        }
    };
    match &value.data {
        Data::Null(_) => {}
        Data::Bool(flag) => push(flag.to_string(), LeafKind::Known, &[]),
        Data::Number(number) => push(number.to_string(), LeafKind::Known, &[]),
        Data::String(text) => push(text.to_string(), LeafKind::Known, &[]),
        Data::Symbol(symbol) => {
            let label = LeafKind::Symbol(interpolated(symbol, &symbol.label).replace("${", "{"));
            push(interpolated(symbol, &symbol.identity), label, &symbol.instances);
            // The name in `merge({ Name = ... }, var.tags)` tells objects apart, whatever the tags are.
            if let Some(likely) = &symbol.likely {
                collect(&Data::Object(likely.clone()).into(), path, is_secret, leaves);
            }
        }
        Data::List(_, elements) | Data::Set(_, elements) | Data::Tuple(elements) => {
            elements.iter().for_each(|element| collect(element, path, is_secret, leaves));
        }
        Data::Map(_, fields) | Data::Object(fields) => {
            for (name, field) in fields.iter() {
                // The keys of a sensitive map are secrets too.
                let inner =
                    if is_secret { path.to_owned() } else { format!("{path}{SEPARATOR}{name}") };
                collect(field, &inner, is_secret, leaves);
            }
        }
    }
}

fn interpolated(symbol: &Symbol, text: &str) -> String {
    if symbol.is_template { text.to_owned() } else { format!("${{{text}}}") }
}
