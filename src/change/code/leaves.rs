//! An evaluated value in the forms that a plan's values have: flat paths and texts, or nested.

use foldhash::{HashMap, HashSet};

use crate::base::address::Address;
use crate::base::value::Value as Attribute;
use crate::change::model::SEPARATOR;
use crate::lang::eval::{Data, Fields, Symbol, Term, Type, Value};

#[derive(Clone, Debug)]
pub struct Leaf {
    /// It holds no list indexes.
    pub path: String,
    /// A known value's text, or a symbol's [`Term::shape`].
    pub text: String,
    pub kind: LeafKind,
    /// The objects whose attributes the value is made from.
    pub instances: Vec<Address>,
    /// How it is made from them, if there are any.
    term: Option<Term>,
}

impl Leaf {
    /// Its text, with these addresses in the places of its objects.
    pub fn with_addresses(&self, addresses: &[&Address]) -> String {
        self.term.as_ref().map_or_else(|| self.text.clone(), |term| term.with_addresses(addresses))
    }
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

/// A collection with more elements is one leaf. Thousands of instances may share it.
const MOST_ELEMENTS: usize = 200;

/// Flattens the values of one evaluation.
pub struct Flattener<'a> {
    /// Gives each object the address that the inventory has.
    stand_in: &'a dyn Fn(&Address) -> Address,
    /// Each large collection, by its place in memory, as a symbol and whether it is known.
    large: HashMap<*const (), (Value, bool)>,
    /// The texts and labels that may be secrets although the code does not mark them.
    pub doubtful: HashSet<String>,
}

impl<'a> Flattener<'a> {
    pub fn new(stand_in: &'a dyn Fn(&Address) -> Address, doubtful: HashSet<String>) -> Self {
        Self { stand_in, large: HashMap::default(), doubtful }
    }

    /// In the value's own order.
    pub fn leaves<'v>(&mut self, fields: impl Iterator<Item = (&'v str, &'v Value)>) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        for (name, value) in fields {
            self.collect(value, name, false, &mut leaves);
        }
        for instance in leaves.iter_mut().flat_map(|leaf| &mut leaf.instances) {
            *instance = (self.stand_in)(instance);
        }
        leaves.shrink_to_fit();
        leaves
    }

    fn collect(
        &mut self,
        value: &Value,
        path: &str,
        within_a_secret: bool,
        leaves: &mut Vec<Leaf>,
    ) {
        let is_secret = within_a_secret || value.sensitive;
        let mut push = |text: String, kind: LeafKind, term: Option<&Term>| {
            // Plans leave these out too.
            if !["", "false", "0"].contains(&text.as_str()) {
                let kind = if is_secret { LeafKind::Secret } else { kind };
                let instances = Vec::from_iter(term.into_iter().flat_map(Term::objects).cloned());
                let term = term.filter(|_| !instances.is_empty()).cloned();
                leaves.push(Leaf { path: path.to_owned(), text, kind, instances, term });
            }
        };
        if let Some((whole, is_known)) = self.as_one(value)
            && let Some(symbol) = whole.as_symbol()
        {
            let kind =
                if whole.sensitive { LeafKind::Secret } else { LeafKind::Hidden { is_known } };
            return push(symbol.term.shape(), kind, Some(&symbol.term));
        }
        match &value.data {
            Data::Null(_) => {}
            Data::Bool(flag) => push(flag.to_string(), LeafKind::Known, None),
            Data::Number(number) => push(number.to_string(), LeafKind::Known, None),
            Data::String(text) => push(text.to_string(), LeafKind::Known, None),
            Data::Symbol(symbol) => {
                let term = symbol.term.interpolated();
                let (label, text) = (term.label().replace("${", "{"), term.shape());
                if symbol.is_in_doubt && (symbol.has_text || term.quotes_text()) {
                    self.doubtful.extend([label.clone(), text.clone()]);
                }
                push(text, LeafKind::Symbol(label), Some(&term));
                // The name in `merge({ Name = ... }, var.tags)` tells objects apart, whatever the tags are.
                if let Some(likely) = &symbol.likely {
                    self.collect(&Data::Object(likely.clone()).into(), path, is_secret, leaves);
                }
            }
            Data::List(_, elements) | Data::Set(_, elements) | Data::Tuple(elements) => {
                elements.iter().for_each(|element| self.collect(element, path, is_secret, leaves));
            }
            Data::Map(_, fields) | Data::Object(fields) => {
                for (name, field) in fields.iter() {
                    // The keys of a sensitive map are secrets too.
                    let inner = if is_secret {
                        path.to_owned()
                    } else {
                        format!("{path}{SEPARATOR}{name}")
                    };
                    self.collect(field, &inner, is_secret, leaves);
                }
            }
        }
    }

    /// An instance's arguments as one nested value, with the `id` by which others refer to it.
    pub fn object(&mut self, address: &Address, arguments: &Fields) -> Attribute {
        let id = Value::from(Symbol::object(address.clone()).attribute("id"));
        let members = arguments.iter().map(|(name, value)| (&**name, value));
        let members = [("id", &id)].into_iter().chain(members);
        Attribute::object(members.map(|(name, value)| (name.into(), self.nested(value, false))))
    }

    fn nested(&mut self, value: &Value, within_a_secret: bool) -> Attribute {
        let whole = self.as_one(value);
        let value = whole.as_ref().map_or(value, |(whole, _)| whole);
        let is_secret = within_a_secret || value.sensitive;
        let nested = match &value.data {
            Data::Null(_) => Attribute::Null,
            Data::Bool(flag) => Attribute::Bool(*flag),
            Data::Number(number) => {
                number.to_string().parse().map_or(Attribute::Unknown, Attribute::Number)
            }
            Data::String(text) => Attribute::String(text.to_string()),
            Data::Symbol(symbol) => Attribute::Symbol {
                identity: symbol.term.interpolated().shape(),
                objects: symbol.term.objects().into_iter().map(self.stand_in).collect(),
                is_set: symbol.has_text || symbol.term.attribute_read().is_some(),
            },
            Data::List(_, all) | Data::Set(_, all) | Data::Tuple(all) => {
                Attribute::List(all.iter().map(|element| self.nested(element, is_secret)).collect())
            }
            Data::Map(_, fields) | Data::Object(fields) => Attribute::object(
                fields
                    .iter()
                    .map(|(name, field)| (name.to_string(), self.nested(field, is_secret))),
            ),
        };
        nested.sensitive_if(is_secret)
    }

    fn as_one(&mut self, value: &Value) -> Option<(Value, bool)> {
        let whole = || {
            let operands = std::slice::from_ref(value);
            (Symbol::derived("", operands, Type::Dynamic), value.is_wholly_known())
        };
        Some(self.large.entry(place_if_large(value)?).or_insert_with(whole).clone())
    }
}

/// Where the elements of a large collection lie in memory, which all its copies share.
pub fn place_if_large(value: &Value) -> Option<*const ()> {
    let (length, place) = match (value.elements(), value.fields()) {
        (Some(elements), _) => (elements.len(), elements.as_ptr().cast()),
        (_, fields) => (fields?.len(), std::ptr::from_ref(fields?).cast()),
    };
    (length > MOST_ELEMENTS).then_some(place)
}
