//! Terraform's values, apart from any encoding.

use std::collections::BTreeMap;
use std::fmt;

use super::Type;

/// Every value knows its type, so one that came in as `dynamic` can go back out unchanged.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null(Type),
    /// Not known until apply.
    Unknown(Type),
    Bool(bool),
    Number(Number),
    String(String),
    List(Type, Vec<Value>),
    Set(Type, Vec<Value>),
    Tuple(Vec<Value>),
    Map(Type, BTreeMap<String, Value>),
    Object(Object),
}

/// Kept in the form it came in, so that no digit is lost on the way back.
#[derive(Clone, Debug, PartialEq)]
pub enum Number {
    Integer(i64),
    Float(f64),
    Decimal(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object(pub BTreeMap<String, Value>);

impl Value {
    pub fn ty(&self) -> Type {
        match self {
            Self::Null(ty) | Self::Unknown(ty) => ty.clone(),
            Self::Bool(_) => Type::Bool,
            Self::Number(_) => Type::Number,
            Self::String(_) => Type::String,
            Self::List(element, _) => Type::list(element.clone()),
            Self::Set(element, _) => Type::set(element.clone()),
            Self::Map(element, _) => Type::map(element.clone()),
            Self::Tuple(elements) => Type::Tuple(elements.iter().map(Self::ty).collect()),
            Self::Object(object) => Type::object(object.0.iter().map(|(k, v)| (k, v.ty()))),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null(_))
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown(_))
    }

    pub fn is_wholly_known(&self) -> bool {
        match (self.elements(), self.entries()) {
            (Some(elements), _) => elements.iter().all(Self::is_wholly_known),
            (_, Some(entries)) => entries.values().all(Self::is_wholly_known),
            _ => !self.is_unknown(),
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// A string, number or bool as `tostring` gives it.
    pub fn to_text(&self) -> Option<String> {
        match self {
            Self::String(text) => Some(text.clone()),
            Self::Number(number) => Some(number.to_string()),
            Self::Bool(flag) => Some(flag.to_string()),
            _ => None,
        }
    }

    /// The contents of a list, set or tuple.
    pub fn elements(&self) -> Option<&[Value]> {
        match self {
            Self::List(_, all) | Self::Set(_, all) | Self::Tuple(all) => Some(all),
            _ => None,
        }
    }

    /// The contents of a map or object.
    pub fn entries(&self) -> Option<&BTreeMap<String, Value>> {
        match self {
            Self::Map(_, all) | Self::Object(Object(all)) => Some(all),
            _ => None,
        }
    }

    /// Builds the value of type `ty` from its elements, in either encoding.
    pub(super) fn from_elements<T>(
        ty: &Type,
        items: Vec<T>,
        decode: impl Fn(T, &Type) -> anyhow::Result<Value>,
    ) -> anyhow::Result<Self> {
        let all_of = |element: &Type, items: Vec<T>| -> anyhow::Result<Vec<Value>> {
            items.into_iter().map(|item| decode(item, element)).collect()
        };
        Ok(match ty {
            Type::List(element) => Self::List((**element).clone(), all_of(element, items)?),
            Type::Set(element) => Self::Set((**element).clone(), all_of(element, items)?),
            Type::Tuple(types) if types.len() == items.len() => {
                let pairs = items.into_iter().zip(types.iter());
                Self::Tuple(pairs.map(|(item, ty)| decode(item, ty)).collect::<Result<_, _>>()?)
            }
            _ => anyhow::bail!("found a list in place of {}", ty.noun()),
        })
    }

    /// Builds the value of type `ty` from its entries. A missing attribute is null, which
    /// lets a release add one without a migration.
    pub(super) fn from_entries<T>(
        ty: &Type,
        mut items: BTreeMap<String, T>,
        decode: impl Fn(T, &Type) -> anyhow::Result<Value>,
    ) -> anyhow::Result<Self> {
        let mut entries = BTreeMap::new();
        match ty {
            Type::Map(element) => {
                for (key, item) in items {
                    entries.insert(key, decode(item, element)?);
                }
                Ok(Self::Map((**element).clone(), entries))
            }
            Type::Object(attributes) => {
                for (name, ty) in attributes.iter() {
                    let value = items.remove(name).map(|item| decode(item, ty)).transpose()?;
                    entries.insert(name.clone(), value.unwrap_or(Self::Null(ty.clone())));
                }
                if let Some(extra) = items.keys().next() {
                    anyhow::bail!("found the attribute {extra:?}, which this release lacks");
                }
                Ok(Self::Object(Object(entries)))
            }
            _ => anyhow::bail!("found a map in place of {}", ty.noun()),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(number) => number.fmt(f),
            Self::Float(number) => number.fmt(f),
            Self::Decimal(number) => number.fmt(f),
        }
    }
}

impl Object {
    /// The attribute, or null where there is none.
    pub fn get(&self, name: &str) -> &Value {
        static NULL: Value = Value::Null(Type::Dynamic);
        self.0.get(name).unwrap_or(&NULL)
    }
}

impl<K: Into<String>> FromIterator<(K, Value)> for Object {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(entries: I) -> Self {
        Self(entries.into_iter().map(|(k, v)| (k.into(), v)).collect())
    }
}
