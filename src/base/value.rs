//! An object's attributes as rules read them, whether they come from a plan or from the code.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::address::Address;

/// `==` compares the form. [`Value::equals`] tells whether two values are the same.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    /// Null or not set.
    #[default]
    Null,
    Bool(bool),
    Number(serde_json::Number),
    String(String),
    /// A list, a set or the blocks of one type.
    List(Vec<Value>),
    /// A block or a map, without its null members.
    Object(BTreeMap<String, Value>),
    /// Not known until apply.
    Unknown,
    /// The code does not tell it, but equal symbols have the same value.
    Symbol {
        identity: String,
        /// The objects whose attributes it is made from, at their addresses in the state.
        objects: Vec<Address>,
        /// It is an object's attribute, or has text of its own. A choice may still be null.
        is_set: bool,
    },
    /// It may be compared, but never shown. Everything inside it is marked too.
    Sensitive(Box<Value>),
}

impl Value {
    pub fn object(members: impl IntoIterator<Item = (String, Self)>) -> Self {
        Self::Object(members.into_iter().filter(|(_, member)| *member != Self::Null).collect())
    }

    /// A text that is an object or a list in JSON.
    pub fn from_json(text: &str, is_sensitive: bool) -> Option<Self> {
        fn convert(json: Json, is_sensitive: bool) -> Value {
            let value = match json {
                Json::Null => Value::Null,
                Json::Bool(flag) => Value::Bool(flag),
                Json::Number(number) => Value::Number(number),
                Json::String(text) => Value::String(text),
                Json::Array(all) => {
                    Value::List(all.into_iter().map(|each| convert(each, is_sensitive)).collect())
                }
                Json::Object(all) => Value::object(
                    all.into_iter().map(|(key, each)| (key, convert(each, is_sensitive))),
                ),
            };
            value.sensitive_if(is_sensitive)
        }
        let json =
            text.trim_start().starts_with(['{', '[']).then(|| serde_json::from_str(text).ok());
        Some(convert(json??, is_sensitive))
    }

    /// Whether it is anything but null, `false`, `0` or empty. Another object's attribute is taken to be.
    pub fn is_set(&self) -> Option<bool> {
        match self.unmarked() {
            Self::Symbol { is_set: true, .. } => Some(true),
            Self::Unknown | Self::Symbol { .. } => None,
            Self::List(elements) => Some(!elements.is_empty()),
            // A block counts even with no arguments.
            Self::Object(_) => Some(true),
            other => Some(other.text().is_some_and(|text| !["", "0", "false"].contains(&&*text))),
        }
    }

    pub fn sensitive_if(self, is_sensitive: bool) -> Self {
        if is_sensitive && self != Self::Null { Self::Sensitive(Box::new(self)) } else { self }
    }

    pub fn is_sensitive(&self) -> bool {
        matches!(self, Self::Sensitive(_))
    }

    pub fn unmarked(&self) -> &Self {
        if let Self::Sensitive(inner) = self { inner } else { self }
    }

    /// Whether it is unknown until apply, or a symbol.
    pub fn is_unknown(&self) -> bool {
        matches!(self.unmarked(), Self::Unknown | Self::Symbol { .. })
    }

    /// A member of an unknown value is unknown.
    pub fn get(&self, key: &str) -> &Self {
        match self.unmarked() {
            Self::Object(members) => members.get(key).unwrap_or(&Self::Null),
            _ if self.is_unknown() => &Self::Unknown,
            _ => &Self::Null,
        }
    }

    /// Everything that is set or unknown at a path of keys joined by dots. Each list on the way,
    /// and at the end, gives its elements. The empty path leads to the value itself.
    pub fn at(&self, path: &str) -> Vec<&Self> {
        if path.is_empty() {
            return Vec::from_iter((*self != Self::Null).then_some(self));
        }
        let (key, rest) = path.split_once('.').unwrap_or((path, ""));
        let member = self.get(key);
        match member.unmarked() {
            Self::List(elements) => elements.iter().flat_map(|element| element.at(rest)).collect(),
            _ => member.at(rest),
        }
    }

    /// A known string, number or bool as text, even if it is sensitive. The code may write `22`
    /// where the provider has `"22"`.
    pub fn text(&self) -> Option<String> {
        match self.unmarked() {
            Self::String(text) => Some(text.clone()),
            Self::Number(number) => Some(number.to_string()),
            Self::Bool(flag) => Some(flag.to_string()),
            _ => None,
        }
    }

    /// `None` if it depends on something unknown. The order of a list counts.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        let all = |parts: Vec<Option<bool>>| {
            if parts.contains(&Some(false)) {
                Some(false)
            } else {
                (!parts.contains(&None)).then_some(true)
            }
        };
        match (self.unmarked(), other.unmarked()) {
            (one @ Self::Symbol { .. }, other) if one == other => Some(true),
            (one, other) if one.is_unknown() || other.is_unknown() => None,
            (Self::List(one), Self::List(other)) if one.len() == other.len() => {
                all(one.iter().zip(other).map(|(one, other)| one.equals(other)).collect())
            }
            (Self::Object(own), Self::Object(others)) => {
                let keys = own.keys().chain(others.keys().filter(|key| !own.contains_key(*key)));
                all(keys.map(|key| self.get(key).equals(other.get(key))).collect())
            }
            (one, other) => {
                Some(one == other || one.text().is_some_and(|text| Some(text) == other.text()))
            }
        }
    }

    /// The elements or members directly inside it.
    pub fn children_mut(&mut self) -> Vec<(Option<&str>, &mut Self)> {
        match self {
            Self::Sensitive(inner) => inner.children_mut(),
            Self::List(elements) => elements.iter_mut().map(|element| (None, element)).collect(),
            Self::Object(members) => {
                members.iter_mut().map(|(key, member)| (Some(key.as_str()), member)).collect()
            }
            _ => Vec::new(),
        }
    }
}
