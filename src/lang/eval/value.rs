//! Values and types. A value is exactly Terraform's, or it holds a [`Symbol`].

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Number, Symbol};

pub type Fields = BTreeMap<Rc<str>, Value>;

#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub data: Data,
    /// It covers all that is inside. Elements may also be marked by themselves.
    pub sensitive: bool,
}

/// The type beside a list, set or map is that of its elements.
#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    Null(Type),
    Bool(bool),
    Number(Number),
    String(Rc<str>),
    List(Type, Rc<[Value]>),
    /// In Terraform's order, with no repeats. A set with a symbol in it may yet shrink.
    Set(Type, Rc<[Value]>),
    Tuple(Rc<[Value]>),
    Map(Type, Rc<Fields>),
    Object(Rc<Fields>),
    Symbol(Rc<Symbol>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// `any`, and the type of an untyped null or of a symbol about which nothing is known.
    Dynamic,
    Bool,
    Number,
    String,
    List(Rc<Type>),
    Set(Rc<Type>),
    Map(Rc<Type>),
    Tuple(Rc<[Type]>),
    Object(Rc<BTreeMap<Rc<str>, Type>>),
}

impl Type {
    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::Bool | Self::Number | Self::String)
    }

    /// The types directly inside it.
    pub fn parts(&self) -> Box<dyn Iterator<Item = &Self> + '_> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => {
                Box::new(std::iter::once(&**element))
            }
            Self::Tuple(elements) => Box::new(elements.iter()),
            Self::Object(fields) => Box::new(fields.values()),
            _ => Box::new(std::iter::empty()),
        }
    }

    pub fn has_dynamic(&self) -> bool {
        *self == Self::Dynamic || self.parts().any(Self::has_dynamic)
    }

    pub fn in_words(&self) -> &'static str {
        match self {
            Self::Dynamic => "a value",
            Self::Bool => "a bool",
            Self::Number => "a number",
            Self::String => "a string",
            Self::List(_) => "a list",
            Self::Set(_) => "a set",
            Self::Map(_) => "a map",
            Self::Tuple(_) => "a tuple",
            Self::Object(_) => "an object",
        }
    }
}

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        Self { data, sensitive: false }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Data::Bool(flag).into()
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Data::Number(number).into()
    }
}

impl From<Symbol> for Value {
    fn from(symbol: Symbol) -> Self {
        Data::Symbol(Rc::new(symbol)).into()
    }
}

impl Value {
    pub fn null() -> Self {
        Data::Null(Type::Dynamic).into()
    }

    /// Terraform keeps every string in Unicode's composed form.
    pub fn string(text: &str) -> Self {
        use unicode_normalization::UnicodeNormalization;
        Data::String(if text.is_ascii() {
            text.into()
        } else {
            text.nfc().collect::<String>().into()
        })
        .into()
    }

    pub fn tuple(elements: impl IntoIterator<Item = Self>) -> Self {
        Data::Tuple(elements.into_iter().collect()).into()
    }

    pub fn object(fields: impl IntoIterator<Item = (Rc<str>, Self)>) -> Self {
        Data::Object(Rc::new(fields.into_iter().collect())).into()
    }

    pub fn marked(self, sensitive: bool) -> Self {
        Self { sensitive: self.sensitive || sensitive, ..self }
    }

    /// With no mark on it, nor on anything inside.
    pub fn unmarked(&self) -> Self {
        let all = |elements: &[Self]| elements.iter().map(Self::unmarked).collect();
        let named = |fields: &Fields| {
            Rc::new(fields.iter().map(|(name, field)| (name.clone(), field.unmarked())).collect())
        };
        Self::from(match &self.data {
            data if !self.children().any(Self::holds_a_secret) => data.clone(),
            Data::List(ty, elements) => Data::List(ty.clone(), all(elements)),
            Data::Tuple(elements) => Data::Tuple(all(elements)),
            Data::Map(ty, fields) => Data::Map(ty.clone(), named(fields)),
            Data::Object(fields) => Data::Object(named(fields)),
            data => data.clone(),
        })
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null(_))
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Data::Bool(flag) = self.data { Some(flag) } else { None }
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Data::Number(number) = &self.data { Some(number) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Data::String(text) = &self.data { Some(text) } else { None }
    }

    pub fn as_symbol(&self) -> Option<&Symbol> {
        if let Data::Symbol(symbol) = &self.data { Some(symbol) } else { None }
    }

    /// Of a list, a set or a tuple.
    pub fn elements(&self) -> Option<&[Self]> {
        match &self.data {
            Data::List(_, elements) | Data::Set(_, elements) | Data::Tuple(elements) => {
                Some(elements)
            }
            _ => None,
        }
    }

    /// Of a map or an object.
    pub fn fields(&self) -> Option<&Fields> {
        match &self.data {
            Data::Map(_, fields) | Data::Object(fields) => Some(fields),
            _ => None,
        }
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.elements()
            .into_iter()
            .flatten()
            .chain(self.fields().into_iter().flat_map(Fields::values))
    }

    pub fn is_wholly_known(&self) -> bool {
        self.as_symbol().is_none() && self.children().all(Self::is_wholly_known)
    }

    pub fn holds_a_secret(&self) -> bool {
        self.sensitive || self.children().any(Self::holds_a_secret)
    }

    pub fn ty(&self) -> Type {
        match &self.data {
            Data::Null(ty) => ty.clone(),
            Data::Bool(_) => Type::Bool,
            Data::Number(_) => Type::Number,
            Data::String(_) => Type::String,
            Data::List(element, _) => Type::List(element.clone().into()),
            Data::Set(element, _) => Type::Set(element.clone().into()),
            Data::Map(element, _) => Type::Map(element.clone().into()),
            Data::Tuple(elements) => Type::Tuple(elements.iter().map(Self::ty).collect()),
            Data::Object(fields) => Type::Object(Rc::new(
                fields.iter().map(|(name, field)| (name.clone(), field.ty())).collect(),
            )),
            Data::Symbol(symbol) => symbol.ty.clone(),
        }
    }
}
