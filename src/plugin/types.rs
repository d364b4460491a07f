//! Terraform's types and their JSON spelling.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, bail};
use serde_json::{Value as Json, json};

/// Parts are shared because every null, unknown and collection carries its type.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Dynamic,
    Bool,
    Number,
    String,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Tuple(Arc<[Type]>),
    Object(Arc<BTreeMap<String, Type>>),
}

impl Type {
    pub fn list(element: Type) -> Self {
        Self::List(Arc::new(element))
    }

    pub fn set(element: Type) -> Self {
        Self::Set(Arc::new(element))
    }

    pub fn map(element: Type) -> Self {
        Self::Map(Arc::new(element))
    }

    pub fn object<K: Into<String>>(attributes: impl IntoIterator<Item = (K, Type)>) -> Self {
        let attributes = attributes.into_iter().map(|(name, ty)| (name.into(), ty));
        Self::Object(Arc::new(attributes.collect()))
    }

    /// The kind of value, for messages, which never quote a value of the wrong type.
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Dynamic => "a value of no known type",
            Self::Bool => "a bool",
            Self::Number => "a number",
            Self::String => "a string",
            Self::List(_) | Self::Tuple(_) => "a list",
            Self::Set(_) => "a set",
            Self::Map(_) => "a map",
            Self::Object(_) => "an object",
        }
    }

    pub(super) fn to_json(&self) -> Json {
        match self {
            Self::Dynamic => json!("dynamic"),
            Self::Bool => json!("bool"),
            Self::Number => json!("number"),
            Self::String => json!("string"),
            Self::List(element) => json!(["list", element.to_json()]),
            Self::Set(element) => json!(["set", element.to_json()]),
            Self::Map(element) => json!(["map", element.to_json()]),
            Self::Tuple(elements) => {
                let elements = elements.iter().map(Self::to_json).collect();
                Json::Array(vec![json!("tuple"), elements])
            }
            Self::Object(attributes) => {
                let attributes = attributes.iter().map(|(name, ty)| (name, ty.to_json()));
                Json::Array(vec![json!("object"), attributes.collect()])
            }
        }
    }

    /// serde_json stops at 128 levels, which bounds every recursion over a type.
    pub fn parse(json: &[u8]) -> Result<Self> {
        match serde_json::from_slice(json) {
            Ok(json) => Self::from_json(&json),
            Err(error) => bail!("a type is malformed, or nested more than 60 levels deep: {error}"),
        }
    }

    fn from_json(json: &Json) -> Result<Self> {
        let kind = json.as_str().or_else(|| json[0].as_str());
        Ok(match (kind, &json[1]) {
            (Some("dynamic"), _) => Self::Dynamic,
            (Some("bool"), _) => Self::Bool,
            (Some("number"), _) => Self::Number,
            (Some("string"), _) => Self::String,
            (Some("list"), element) => Self::list(Self::from_json(element)?),
            (Some("set"), element) => Self::set(Self::from_json(element)?),
            (Some("map"), element) => Self::map(Self::from_json(element)?),
            (Some("tuple"), Json::Array(elements)) => {
                Self::Tuple(elements.iter().map(Self::from_json).collect::<Result<_>>()?)
            }
            (Some("object"), Json::Object(attributes)) => Self::object(
                attributes
                    .iter()
                    .map(|(name, ty)| Ok((name, Self::from_json(ty)?)))
                    .collect::<Result<Vec<_>>>()?,
            ),
            _ => bail!("a type is not one that Terraform defines"),
        })
    }
}
