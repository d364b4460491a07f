//! The outputs of other root modules, which `terraform_remote_state` and Terragrunt's `dependency` read.

use std::path::Path;

use super::convert::convert;
use super::{Data, Doubts, Fields, Origin, Symbol, Term, Type, Value};
use crate::base::digest::Digest;

/// Each gives nothing for a state whose outputs it does not know.
pub trait States: Send + Sync {
    /// By the arguments of a `terraform_remote_state`.
    fn of_backend(&self, arguments: &Fields) -> Option<Fields>;
    fn of_unit(&self, folder: &Path) -> Option<Fields>;
}

/// An output's value outside its evaluation. It names no object, as the reader has its own.
#[derive(Clone, PartialEq)]
pub enum Output {
    Null,
    Bool(bool),
    Number(String),
    Text(String),
    Tuple(Vec<Self>),
    List(Vec<Self>),
    Set(Vec<Self>),
    Fields(Vec<(String, Self)>),
    Template(Vec<Self>),
    /// A digest, which is equal for equal values.
    Unknown(String),
    Secret(Box<Self>),
}

impl Output {
    /// `unknown` says what stands for a part that the code does not tell.
    pub fn of(value: &Value, doubts: &Doubts, unknown: &dyn Fn(&Term) -> Self) -> Self {
        let of = |inner: &Value| Self::of(inner, doubts, unknown);
        let part = |term: &Term| {
            term.as_text().map_or_else(|| unknown(term), |text| Self::Text(text.to_owned()))
        };
        let output = match &value.data {
            Data::Null(_) => Self::Null,
            Data::Bool(flag) => Self::Bool(*flag),
            Data::Number(number) => Self::Number(number.to_string()),
            Data::String(text) => Self::Text(text.to_string()),
            Data::Tuple(all) => Self::Tuple(all.iter().map(of).collect()),
            Data::List(_, all) => Self::List(all.iter().map(of).collect()),
            Data::Set(_, all) => Self::Set(all.iter().map(of).collect()),
            Data::Map(_, fields) | Data::Object(fields) => Self::Fields(
                fields.iter().map(|(name, field)| (name.to_string(), of(field))).collect(),
            ),
            Data::Symbol(symbol) => match symbol.term.parts() {
                [only] => part(only),
                parts => Self::Template(parts.iter().map(part).collect()),
            },
        };
        let is_in_doubt = value.children().next().is_none() && doubts.touch(value);
        if value.sensitive || is_in_doubt { Self::Secret(output.into()) } else { output }
    }

    pub fn unknown(identity: &[&str]) -> Self {
        Self::Unknown(Digest::new().with(identity).hex(16))
    }

    /// `label` is how its unknown parts are shown.
    pub fn value(&self, label: &str) -> Value {
        let tuple = |all: &[Self]| Value::tuple(all.iter().map(|each| each.value(label)));
        let typed = |value: Value, ty: Type| convert(&value, &ty).unwrap_or(value);
        match self {
            Self::Null => Value::null(),
            Self::Bool(flag) => (*flag).into(),
            Self::Number(text) => typed(Value::string(text), Type::Number),
            Self::Text(text) => Value::string(text),
            Self::Tuple(all) => tuple(all),
            Self::List(all) => typed(tuple(all), Type::List(Type::Dynamic.into())),
            Self::Set(all) => typed(tuple(all), Type::Set(Type::Dynamic.into())),
            Self::Fields(fields) => Value::object(
                fields.iter().map(|(name, field)| (name.as_str().into(), field.value(label))),
            ),
            Self::Template(parts) => {
                Symbol::template(&Vec::from_iter(parts.iter().map(|part| part.value(label))))
            }
            Self::Unknown(digest) => {
                let symbol = Symbol::new(digest, Origin::Data(label.to_owned()));
                Symbol { term: symbol.term.clone().shown_as(label), ..symbol }.into()
            }
            Self::Secret(inner) => inner.value(label).marked(true),
        }
    }
}

/// The outputs, and the defaults for those that the state lacks.
pub(super) fn with_defaults(outputs: Fields, defaults: Option<&Value>) -> Value {
    let defaults = defaults.into_iter().flat_map(|all| {
        let fields = all.fields().into_iter().flatten();
        fields.map(|(name, value)| (name.clone(), value.clone().marked(all.sensitive)))
    });
    Value::object(defaults.chain(outputs))
}
