//! A value that the code cannot tell. It is named after how it is made, and so equals itself across revisions.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::term::{Node, Term};
use super::{Data, Fields, Type, Value};
use crate::base::address::Address;
use crate::knowledge::naming;

#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    pub term: Term,
    pub origins: BTreeSet<Origin>,
    pub ty: Type,
    /// It is a string that is not empty.
    pub has_text: bool,
    pub is_not_null: bool,
    /// It may be a secret: see [`super::Doubts`].
    pub is_in_doubt: bool,
    /// For a resource or a data source, the arguments that its block sets.
    pub known: Option<Rc<Fields>>,
    /// For a `merge`, the entries that the code spells out. The unknown maps may override them.
    pub likely: Option<Rc<Fields>>,
    /// For a block whose keys are unknown, the key and the object that stand for any instance.
    pub any_instance: Option<Rc<[Value; 2]>>,
}

/// Where an unknown value comes from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// A variable of the root module that has no value.
    Variable(String),
    Workspace,
    /// A variable of the environment that is not set, or is withheld.
    Environment(String),
    /// A data source's attribute, by its whole reference.
    Data(String),
    /// An attribute that a provider computes, and so is unknown on a first apply.
    Computed,
    /// A call of a module that is not on disk.
    Opaque(String),
    /// A function such as `timestamp`, whose result differs from run to run.
    Unstable(String),
    /// A file that Terraform may read and guard does not, by its path.
    File(String),
    /// Anything else, in words, such as an error in the code.
    Other(String),
}

impl Origin {
    /// The variable's name.
    pub fn variable(&self) -> Option<&str> {
        if let Self::Variable(name) = self { Some(name) } else { None }
    }
}

impl Symbol {
    pub fn new(reference: impl Into<String>, origin: Origin) -> Self {
        Self::leaf(Node::Reference(reference.into()), origin)
    }

    /// A variable of the root module that has no value.
    pub fn variable(name: &str) -> Self {
        Self::leaf(Node::Variable(format!("var.{name}")), Origin::Variable(name.to_owned()))
    }

    pub fn object(address: Address) -> Self {
        let object = Self::leaf(Node::Object(address), Origin::Computed);
        Self { known: Some(Rc::default()), is_not_null: true, ..object }
    }

    pub(super) fn data_source(address: &Address, read: &Value) -> Self {
        let (mut symbol, label) = (Self::clone(&Self::standing_for(read)), address.to_string());
        let ty = address.last_block().split('.').nth(1).unwrap_or_default().to_owned();
        let term = Term::from(Node::DataSource { ty, read: symbol.term.opaque() }).shown_as(&label);
        symbol.origins.insert(Origin::Data(label));
        Self { term, is_not_null: true, ..symbol }
    }

    /// In place of code that has an error.
    pub(super) fn failed(code: &str, origin: Origin) -> Self {
        Self::leaf(Term::of_code(code, true), origin)
    }

    /// In place of code that has no value of its own, such as a type.
    pub(super) fn unread(code: &str) -> Self {
        Self::of(Term::of_code(code, false), &[])
    }

    /// One symbol for a value that holds some.
    pub(super) fn standing_for(value: &Value) -> Rc<Self> {
        match &value.data {
            Data::Symbol(symbol) if !value.sensitive => symbol.clone(),
            _ => Self::of(value, std::slice::from_ref(value)).into(),
        }
    }

    pub(super) fn leaf(term: impl Into<Term>, origin: Origin) -> Self {
        Self { origins: [origin].into(), ..Self::of(term, &[]) }
    }

    fn of(term: impl Into<Term>, operands: &[Value]) -> Self {
        let mut symbol = Self {
            term: term.into().bounded(),
            origins: BTreeSet::new(),
            ty: Type::Dynamic,
            has_text: false,
            is_not_null: false,
            is_in_doubt: false,
            known: None,
            likely: None,
            any_instance: None,
        };
        operands.iter().for_each(|operand| symbol.inherit_from(operand));
        symbol
    }

    fn inherit_from(&mut self, operand: &Value) {
        if let Some(symbol) = operand.as_symbol() {
            self.inherit(symbol);
        }
        operand.children().for_each(|child| self.inherit_from(child));
    }

    fn inherit(&mut self, other: &Self) {
        self.is_in_doubt |= other.is_in_doubt;
        self.origins.extend(other.origins.iter().cloned());
    }

    pub fn with_type(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    fn step(&self, node: impl FnOnce(Term) -> Node, keys: &[Value]) -> Self {
        let mut symbol = Self::of(node(self.term.clone()), keys);
        symbol.inherit(self);
        symbol
    }

    pub fn attribute(&self, name: &str) -> Self {
        let mut symbol = self.step(|of| Node::Attribute(of, name.to_owned()), &[]);
        if self.known.is_some() && naming::HANDLES.contains(&name) {
            symbol.ty = Type::String;
        }
        let reads_data = self.origins.iter().any(|origin| matches!(origin, Origin::Data(_)));
        if reads_data && symbol.origins.remove(&Origin::Data(self.term.label())) {
            symbol.origins.insert(Origin::Data(symbol.term.label()));
        }
        symbol
    }

    pub fn element(&self, key: &Value) -> Self {
        self.step(|of| Node::Index(of, key.into()), std::slice::from_ref(key))
    }

    pub(super) fn any_element(&self) -> Self {
        self.step(Node::Splat, &[])
    }

    /// Ends a splat, so that later steps apply to the list and not to each element.
    pub(super) fn gathered(&self) -> Self {
        Self { is_not_null: true, ..self.step(Node::Group, &[]) }
    }

    /// The result of an operation or a function on values, some of which hold symbols. It is
    /// sensitive if any of them is.
    pub fn derived(operation: &str, operands: &[Value], ty: Type) -> Value {
        let call = Node::Call(operation.to_owned(), operands.iter().map(Term::from).collect());
        Value::from(Self::of(call, operands).with_type(ty))
            .marked(operands.iter().any(Value::holds_a_secret))
    }

    /// Joins strings and symbols.
    pub fn template(parts: &[Value]) -> Value {
        let has_text = parts.iter().any(|part| {
            part.as_str().is_some_and(|text| !text.is_empty())
                || part.as_symbol().is_some_and(|inner| inner.has_text)
        });
        let symbol = Self::of(Term::template(parts), parts);
        Value::from(Self { ty: Type::String, has_text, is_not_null: true, ..symbol })
            .marked(parts.iter().any(Value::holds_a_secret))
    }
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
