//! What the code cannot tell, named after its origin so that it equals itself across revisions.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::rc::Rc;

use super::origin::Origin;
use super::value::Symbol;
use super::{Data, Fields, Type, Value};
use crate::base::address::{Address, Quoted};
use crate::knowledge::naming;

/// Stands in [`Symbol::identity`] for each of [`Symbol::instances`].
const INSTANCE: char = '\u{1}';
/// Longer texts become digests, so that symbols made of symbols do not keep doubling.
const LONGEST_TEXT: usize = 400;
const MOST_INSTANCES: usize = 64;
const FAILED: &str = "(an error)";

pub enum Part<'a> {
    Text(&'a str),
    Unknown {
        identity: &'a str,
        instances: &'a [Address],
        /// If it is read straight from the first of the instances.
        attribute: Option<&'a str>,
    },
}

impl Symbol {
    pub fn new(label: impl Into<String>, origin: Origin) -> Self {
        let label = label.into();
        Self { identity: label.clone(), label, origins: [origin].into(), ..Self::blank() }
    }

    /// A variable of the root module that has no value.
    pub fn variable(name: &str) -> Self {
        Self::new(format!("var.{name}"), Origin::Variable(name.to_owned()))
    }

    /// A managed object.
    pub fn instance(address: Address, known: Rc<Fields>) -> Self {
        Self {
            identity: INSTANCE.into(),
            known: Some(known),
            is_not_null: true,
            ..Self {
                instances: vec![address.clone()],
                ..Self::new(address.to_string(), Origin::Computed)
            }
        }
    }

    /// A data source, which is the same wherever the same `read` is made.
    pub(super) fn data_source(address: &Address, read: &Value) -> Self {
        let mut symbol = Self::clone(&Self::standing_for(read));
        symbol.label = address.to_string();
        symbol.identity = digest(&symbol.identity);
        symbol.origins.insert(Origin::Data(symbol.label.clone()));
        Self { is_not_null: true, ..symbol }
    }

    /// In place of code that has an error.
    pub(super) fn failed(code: &str, origin: Origin) -> Self {
        Self { identity: digest(code), ..Self::new(FAILED, origin) }
    }

    /// In place of code that has no value of its own, such as a type.
    pub(super) fn unread(code: &str) -> Self {
        Self { identity: digest(code), label: "...".to_owned(), ..Self::blank() }
    }

    /// Whether its label shows that it is made from code that has an error.
    pub fn shows_a_failure(&self) -> bool {
        self.label.contains(FAILED)
            && self.origins.iter().any(|origin| matches!(origin, Origin::Other(_)))
    }

    /// Whether its label may quote a text, and does not just refer to values.
    pub fn quotes_text(&self) -> bool {
        self.has_text || self.identity.contains(['"', '#'])
    }

    /// One symbol for a value that holds some. Its label shows no secret.
    pub(super) fn standing_for(value: &Value) -> Rc<Self> {
        if let (Data::Symbol(symbol), false) = (&value.data, value.sensitive) {
            return symbol.clone();
        }
        let mut symbol = Self::blank();
        symbol.push_value(value);
        symbol.shortened().into()
    }

    fn blank() -> Self {
        Self {
            label: String::new(),
            identity: String::new(),
            instances: Vec::new(),
            origins: BTreeSet::new(),
            ty: Type::Dynamic,
            is_template: false,
            is_not_null: false,
            has_text: false,
            is_in_doubt: false,
            known: None,
            likely: None,
            any_instance: None,
        }
    }

    /// An identity with these addresses in the places of its objects.
    pub fn spelled<'a>(identity: &str, instances: impl IntoIterator<Item = &'a Address>) -> String {
        let mut pieces = identity.split(INSTANCE);
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for instance in instances {
            write!(text, "{instance}{}", pieces.next().unwrap_or_default()).ok();
        }
        text + &pieces.collect::<String>()
    }

    /// Its identity as literal text and unknown parts, in order.
    pub fn parts(&self) -> Vec<Part<'_>> {
        let mut instances = &self.instances[..];
        let mut unknown = |identity, is_last: bool| {
            let own = if is_last {
                instances.len()
            } else {
                str::matches(identity, INSTANCE).count().min(instances.len())
            };
            let (own, rest) = instances.split_at(own);
            instances = rest;
            let attribute = str::strip_prefix(identity, INSTANCE)
                .and_then(|rest| rest.strip_prefix('.'))
                .and_then(|rest| rest.split(['.', '[']).next());
            Part::Unknown { identity, instances: own, attribute }
        };
        if !self.is_template || !self.identity.contains("${") {
            return vec![unknown(&self.identity, true)];
        }
        let (mut parts, mut rest) = (Vec::new(), self.identity.as_str());
        while let Some((start, _)) =
            rest.match_indices("${").find(|&(start, _)| !rest[..start].ends_with('$'))
        {
            let mut depth = 0;
            let closes = |c| {
                depth += i32::from(c == '{') - i32::from(c == '}');
                depth < 0
            };
            let (identity, after) =
                rest[start + 2..].split_once(closes).unwrap_or((&rest[start + 2..], ""));
            parts.extend([Part::Text(&rest[..start]), unknown(identity, false)]);
            rest = after;
        }
        parts.push(Part::Text(rest));
        parts
    }

    pub fn with_type(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    /// What a step such as `.id` or `[0]` leads to.
    pub fn step(&self, step: &str) -> Self {
        let mut symbol = Self::blank();
        symbol.absorb(self);
        symbol.push(step);
        symbol.shortened()
    }

    pub fn attribute(&self, name: &str) -> Self {
        let mut symbol = self.step(&format!(".{name}"));
        if self.known.is_some() && naming::HANDLES.contains(&name) {
            symbol.ty = Type::String;
        }
        if symbol.origins.remove(&Origin::Data(self.label.clone())) {
            symbol.origins.insert(Origin::Data(symbol.label.clone()));
        }
        symbol
    }

    pub fn element(&self, key: &Value) -> Self {
        let mut symbol = Self::blank();
        symbol.absorb(self);
        symbol.push_all("[", std::slice::from_ref(key), "]");
        symbol.shortened()
    }

    /// Ends a splat, so that later steps apply to the list and not to each element.
    pub(super) fn gathered(&self) -> Self {
        let mut symbol = self.step("");
        symbol.identity = format!("({})", symbol.identity);
        Self { is_not_null: true, ..symbol }
    }

    /// The result of an operation or a function on values, some of which hold symbols. It is
    /// sensitive if any of them is.
    pub fn derived(operation: &str, operands: &[Value], ty: Type) -> Value {
        let mut symbol = Self { ty, ..Self::blank() };
        symbol.push(operation);
        symbol.push_all("(", operands, ")");
        Value::from(symbol.shortened()).marked(operands.iter().any(Value::holds_a_secret))
    }

    /// Joins strings and symbols. However a text was put together, it gets the same identity.
    pub fn template(parts: &[Value]) -> Value {
        let mut symbol =
            Self { ty: Type::String, is_template: true, is_not_null: true, ..Self::blank() };
        for part in parts {
            symbol.has_text |= part.as_str().is_some_and(|text| !text.is_empty())
                || part.as_symbol().is_some_and(|inner| inner.has_text);
            symbol.hiding_if(part.sensitive, |symbol| match &part.data {
                Data::String(text) => symbol.push(&text.replace("${", "$${")),
                Data::Symbol(inner) if inner.is_template => symbol.absorb(inner),
                _ => symbol.push_all("${", std::slice::from_ref(part), "}"),
            });
        }
        Value::from(symbol.shortened()).marked(parts.iter().any(Value::holds_a_secret))
    }

    fn push(&mut self, text: &str) {
        self.label += text;
        self.identity += text;
    }

    fn absorb(&mut self, other: &Self) {
        self.label += &other.label;
        self.identity += &other.identity;
        self.is_in_doubt |= other.is_in_doubt;
        self.instances.extend(other.instances.iter().cloned());
        self.origins.extend(other.origins.iter().cloned());
    }

    fn push_all(&mut self, open: &str, values: &[Value], close: &str) {
        self.push(open);
        for (position, value) in values.iter().enumerate() {
            self.push(if position == 0 { "" } else { ", " });
            self.push_value(value);
        }
        self.push(close);
    }

    fn hiding_if(&mut self, is_secret: bool, push: impl FnOnce(&mut Self)) {
        let shown = self.label.len();
        push(self);
        if is_secret {
            self.label.truncate(shown);
            self.label += "(sensitive)";
        }
    }

    fn push_value(&mut self, value: &Value) {
        self.hiding_if(value.sensitive, |symbol| symbol.push_data(&value.data));
    }

    fn push_data(&mut self, data: &Data) {
        match data {
            Data::Null(_) => self.push("null"),
            Data::Bool(flag) => self.push(&flag.to_string()),
            Data::Number(number) => self.push(&number.to_string()),
            Data::String(text) => self.push(&Quoted(text).to_string()),
            Data::List(_, all) | Data::Set(_, all) | Data::Tuple(all) => {
                self.push_all("[", all, "]")
            }
            Data::Map(_, fields) | Data::Object(fields) => {
                self.push("{");
                for (name, field) in fields.iter() {
                    self.push(&format!("{} = ", Quoted(name)));
                    self.push_all("", std::slice::from_ref(field), ", ");
                }
                self.push("}");
            }
            Data::Symbol(symbol) => self.absorb(symbol),
        }
    }

    fn shortened(mut self) -> Self {
        for instance in self.instances.split_off(self.instances.len().min(MOST_INSTANCES)) {
            self.identity += &instance.to_string();
        }
        if self.identity.len() > LONGEST_TEXT {
            self.identity = digest(&self.identity);
        }
        if self.label.len() > LONGEST_TEXT {
            self.label.truncate(self.label.floor_char_boundary(LONGEST_TEXT));
            self.label += "...";
        }
        self
    }
}

fn digest(text: &str) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, text.as_bytes());
    digest.as_ref()[..16].iter().fold("#".to_owned(), |mut text, byte| {
        write!(text, "{byte:02x}").ok();
        text
    })
}

impl Value {
    fn refined(mut self, refine: impl FnOnce(&mut Symbol)) -> Self {
        if let Data::Symbol(symbol) = &mut self.data {
            refine(Rc::make_mut(symbol));
        }
        self
    }

    pub(super) fn never_null(self) -> Self {
        self.refined(|symbol| symbol.is_not_null = true)
    }

    pub(super) fn in_doubt(self) -> Self {
        self.refined(|symbol| symbol.is_in_doubt = true)
    }

    pub(super) fn with_origin(self, origin: Origin) -> Self {
        self.refined(|symbol| symbol.origins.extend([origin]))
    }

    /// Whether both are surely one value of one type.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        super::equality::equals(self, other) == Some(true) && self.ty() == other.ty()
    }
}
