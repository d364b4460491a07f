//! The tree that says how an unknown value is made.
//!
//! A tree that grows past a fixed size becomes a digest. So it takes bounded time to compare, hash
//! or walk one, even where each local uses the one before it twice.

use std::fmt::Write;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Data, Value};
use crate::base::address::{Address, Quoted};
use crate::base::digest::Digest;

const LONGEST_TEXT: usize = 400;
const MOST_OBJECTS: usize = 64;

/// Equal terms have equal values. How a term is shown plays no part in that.
#[derive(Clone, Debug)]
pub struct Term {
    node: Arc<Node>,
    shown: Shown,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// A variable with no value, by its address.
    Variable(String),
    /// Another name with no value, such as `terraform.workspace` or a module that is not on disk.
    Reference(String),
    /// A managed object.
    Object(Address),
    /// It is the same under any name, as long as the same read is made.
    DataSource {
        ty: String,
        read: Term,
    },
    Attribute(Term, String),
    Index(Term, Term),
    /// Any element: `[*]`.
    Splat(Term),
    /// The list that a splat gives, or a template that is converted to another type.
    Group(Term),
    /// A function or an operator.
    Call(String, Vec<Term>),
    /// No part is a template, and no two texts are neighbours.
    Template(Vec<Term>),
    Text(String),
    /// A null, a bool or a number.
    Literal(String),
    Sequence(Vec<Term>),
    Fields(Vec<(String, Term)>),
    /// A tree that is too large, or code that has no value.
    Opaque {
        digest: String,
        objects: Vec<Address>,
        is_template: bool,
        has_error: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
enum Shown {
    InFull,
    Never,
    As(Arc<str>),
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.node.hash(state);
    }
}

impl From<Node> for Term {
    fn from(node: Node) -> Self {
        Self { node: node.into(), shown: Shown::InFull }
    }
}

impl From<&Value> for Term {
    fn from(value: &Value) -> Self {
        let term = match &value.data {
            Data::Symbol(symbol) => return symbol.term.clone().hidden_if(value.sensitive),
            Data::Null(_) => Node::Literal("null".into()),
            Data::Bool(flag) => Node::Literal(flag.to_string()),
            Data::Number(number) => Node::Literal(number.to_string()),
            Data::String(text) => Node::Text(text.to_string()),
            Data::List(_, all) | Data::Set(_, all) | Data::Tuple(all) => {
                Node::Sequence(all.iter().map(Self::from).collect())
            }
            Data::Map(_, fields) | Data::Object(fields) => Node::Fields(
                fields.iter().map(|(name, field)| (name.to_string(), field.into())).collect(),
            ),
        };
        Self::from(term).hidden_if(value.sensitive)
    }
}

impl Term {
    /// However a text was put together, it gets the same tree.
    pub(super) fn template(pieces: &[Value]) -> Self {
        let mut flat = Vec::new();
        for piece in pieces {
            let term = Self::from(piece);
            let is_secret = term.shown == Shown::Never;
            flat.extend(term.parts().iter().map(|part| part.clone().hidden_if(is_secret)));
        }
        flat.retain(|part| part.as_text() != Some(""));
        let runs = flat.chunk_by(|one, next| one.as_text().and(next.as_text()).is_some());
        let parts = runs.map(|run| match run {
            [only] => only.clone(),
            texts => {
                let joined =
                    Self::from(Node::Text(texts.iter().filter_map(Self::as_text).collect()));
                joined.shown_as(&Self::from(Node::Template(texts.to_vec())).label())
            }
        });
        let template = Self::from(Node::Template(parts.collect()));
        // Nothing tells where the text of an opaque template starts or ends.
        if flat.iter().any(Self::is_template) { template.opaque() } else { template }
    }

    pub(super) fn of_code(code: &str, has_error: bool) -> Self {
        let (digest, objects) = (Digest::new().with([code]).hex(16), Vec::new());
        Self::from(Node::Opaque { digest, objects, is_template: false, has_error })
            .shown_as(if has_error { "(an error)" } else { "..." })
    }

    pub(super) fn shown_as(self, label: &str) -> Self {
        Self { shown: Shown::As(label.into()), ..self }
    }

    fn hidden_if(self, is_secret: bool) -> Self {
        if is_secret { Self { shown: Shown::Never, ..self } } else { self }
    }

    pub(super) fn bounded(self) -> Self {
        let fits = self.shape().len() <= LONGEST_TEXT && self.objects().len() <= MOST_OBJECTS;
        if fits { self } else { self.opaque() }
    }

    pub(super) fn opaque(&self) -> Self {
        let mut objects = self.objects();
        let others = objects.split_off(objects.len().min(MOST_OBJECTS));
        let digest =
            Digest::new().with([self.shape()]).with(others.iter().map(ToString::to_string));
        Self::from(Node::Opaque {
            digest: digest.hex(16),
            objects: objects.into_iter().cloned().collect(),
            is_template: self.is_template(),
            has_error: self.has_error(),
        })
        .shown_as(&self.label())
    }

    /// The same value as a part of a string: `${var.a}` for `var.a`.
    pub fn interpolated(&self) -> Self {
        if self.is_template() { self.clone() } else { Node::Template(vec![self.clone()]).into() }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Node::Text(text) = &*self.node { Some(text) } else { None }
    }

    pub fn is_template(&self) -> bool {
        matches!(*self.node, Node::Template(_) | Node::Opaque { is_template: true, .. })
    }

    /// The texts and unknown parts of a template. Anything else is its own only part.
    pub fn parts(&self) -> &[Self] {
        if let Node::Template(parts) = &*self.node { parts } else { std::slice::from_ref(self) }
    }

    /// The text that it starts with, the parts between, and the text that it ends with.
    pub fn affixes(&self) -> (&str, &[Self], &str) {
        let mut parts = self.parts();
        let prefix = parts.first().and_then(Self::as_text);
        parts = &parts[usize::from(prefix.is_some())..];
        let suffix = parts.last().and_then(Self::as_text);
        parts = &parts[..parts.len() - usize::from(suffix.is_some())];
        (prefix.unwrap_or_default(), parts, suffix.unwrap_or_default())
    }

    /// The type of the object or the data source that it is.
    pub fn resource_type(&self) -> Option<&str> {
        match &*self.node {
            Node::Object(address) => Some(address.resource_type()),
            Node::DataSource { ty, .. } => Some(ty),
            _ => None,
        }
    }

    /// If it only reads from a managed object, the attribute: `tags` for `aws_vpc.a.tags["b"]`.
    pub fn attribute_read(&self) -> Option<&str> {
        match &*self.node {
            Node::Attribute(of, name) if matches!(*of.node, Node::Object(_)) => Some(name),
            Node::Attribute(of, _) | Node::Index(of, _) | Node::Splat(of) => of.attribute_read(),
            _ => None,
        }
    }

    /// The managed objects that it is made from, in order and with repeats.
    pub fn objects(&self) -> Vec<&Address> {
        let mut found = Vec::new();
        self.any(&mut |node| {
            match node {
                Node::Object(address) => found.push(address),
                Node::Opaque { objects, .. } => found.extend(objects),
                _ => {}
            }
            false
        });
        found
    }

    /// Whether a variable, the workspace or a data source may play a part in it.
    pub fn may_use_inputs(&self) -> bool {
        self.any(&mut |node| {
            matches!(
                node,
                Node::Variable(_)
                    | Node::Reference(_)
                    | Node::DataSource { .. }
                    | Node::Opaque { .. }
            )
        })
    }

    /// Whether its label may quote a text, and does not just refer to values.
    pub fn quotes_text(&self) -> bool {
        self.any(&mut |node| match node {
            Node::Fields(fields) => !fields.is_empty(),
            _ => matches!(node, Node::Text(_) | Node::Opaque { .. }),
        })
    }

    /// Whether it is made from code that has an error.
    pub fn has_error(&self) -> bool {
        self.any(&mut |node| matches!(node, Node::Opaque { has_error: true, .. }))
    }

    fn any<'t>(&'t self, test: &mut impl FnMut(&'t Node) -> bool) -> bool {
        test(&self.node)
            || match &*self.node {
                Node::DataSource { read: of, .. }
                | Node::Attribute(of, _)
                | Node::Splat(of)
                | Node::Group(of) => of.any(test),
                Node::Index(of, key) => of.any(test) || key.any(test),
                Node::Call(_, all) | Node::Template(all) | Node::Sequence(all) => {
                    all.iter().any(|term| term.any(test))
                }
                Node::Fields(fields) => fields.iter().any(|(_, term)| term.any(test)),
                _ => false,
            }
    }

    /// For people: `var.zones[0]`, or `${var.prefix}-bob` for a template. It shows no secret.
    pub fn label(&self) -> String {
        let mut label = self.printed(true, &[]);
        if label.len() > LONGEST_TEXT {
            label.truncate(label.floor_char_boundary(LONGEST_TEXT));
            label += "...";
        }
        label
    }

    /// A text to compare. It leaves out the addresses, since an object that moves stays the same.
    pub fn shape(&self) -> String {
        self.printed(false, &[])
    }

    /// A text to compare, with these addresses in the places of [`Self::objects`].
    pub fn with_addresses(&self, addresses: &[&Address]) -> String {
        self.printed(false, addresses)
    }

    fn printed(&self, is_label: bool, addresses: &[&Address]) -> String {
        let mut printer = Printer { text: String::new(), is_label, addresses };
        printer.term(self, "");
        printer.text
    }
}

struct Printer<'a> {
    text: String,
    is_label: bool,
    addresses: &'a [&'a Address],
}

impl Printer<'_> {
    fn term(&mut self, term: &Term, then: &str) {
        match &term.shown {
            Shown::Never if self.is_label => self.text += "(sensitive)",
            Shown::As(label) if self.is_label => self.text += label,
            _ => self.node(&term.node),
        }
        self.text += then;
    }

    fn node(&mut self, node: &Node) {
        match node {
            Node::Variable(text) | Node::Reference(text) | Node::Literal(text) => self.text += text,
            Node::Object(address) if self.is_label => _ = write!(self.text, "{address}"),
            Node::Object(_) => match self.addresses.split_off_first() {
                Some(address) => _ = write!(self.text, "{address}"),
                None => self.text += "@",
            },
            Node::DataSource { read, .. } => self.term(read, ""),
            Node::Attribute(of, name) => {
                self.term(of, ".");
                self.text += name;
            }
            Node::Index(of, key) => {
                self.term(of, "[");
                self.term(key, "]");
            }
            Node::Splat(of) => self.term(of, "[*]"),
            Node::Group(of) if self.is_label => self.term(of, ""),
            Node::Group(of) => self.list("(", std::slice::from_ref(of), ")"),
            Node::Call(name, operands) => {
                self.text += name;
                self.list("(", operands, ")");
            }
            Node::Template(parts) => parts.iter().for_each(|part| self.part(part)),
            Node::Text(text) => _ = write!(self.text, "{}", Quoted(text)),
            Node::Sequence(elements) => self.list("[", elements, "]"),
            Node::Fields(fields) => {
                self.text += "{";
                for (name, field) in fields {
                    _ = write!(self.text, "{} = ", Quoted(name));
                    self.term(field, ", ");
                }
                self.text += "}";
            }
            Node::Opaque { digest, objects, .. } => {
                _ = write!(self.text, "#{digest}");
                let own = self.addresses.split_off(..objects.len()).unwrap_or_default();
                own.iter().for_each(|address| _ = write!(self.text, "{address}"));
            }
        }
    }

    fn part(&mut self, part: &Term) {
        match (part.as_text(), &part.shown) {
            (Some(_), Shown::As(_)) | (_, Shown::Never) if self.is_label => self.term(part, ""),
            (Some(text), _) => self.text += &text.replace("${", "$${"),
            _ if part.is_template() => self.term(part, ""),
            _ => self.list("${", std::slice::from_ref(part), "}"),
        }
    }

    fn list(&mut self, open: &str, terms: &[Term], close: &str) {
        self.text += open;
        for (position, term) in terms.iter().enumerate() {
            self.term(term, if position + 1 < terms.len() { ", " } else { "" });
        }
        self.text += close;
    }
}
