//! What is known about a value without running Terraform. Every list and depth here is capped,
//! so that one step of tracing costs a bounded time.

use std::rc::Rc;

use foldhash::HashMap;

use super::origins::{Extent, ListSource, Taint, extend};

const MAX_DEPTH: u8 = 8;
const MAX_MERGED_FIELDS: usize = 64;

#[derive(Clone, Default)]
pub struct Facts<'a> {
    pub shape: Shape,
    /// The collections whose order decides what stands where in this one.
    pub sources: Vec<ListSource>,
    /// For a number, what it counts.
    pub number: Extent,
    pub length: Extent,
    /// Of the value, or of anything inside it.
    pub taint: Taint,
    pub key_taint: Taint,
    /// For a value that is not written out in the module, the way to it.
    pub path: Option<ListSource>,
    /// The definition whose instance or instances this is.
    pub block: Option<usize>,
    pub keyed_block: Option<KeyedBlock>,
    pub spelling: Spelling,
    /// No key can be a number.
    pub keys_are_text: bool,
    pub element: Option<Rc<Self>>,
    pub fields: Option<Rc<HashMap<&'a str, Rc<Self>>>>,
    pub(super) depth: u8,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Shape {
    #[default]
    Unknown,
    /// Null or an empty collection, which says nothing about the other side of a choice.
    Empty,
    Scalar,
    List,
    Set,
    Map,
    Instance,
}

/// The instances of a block with `for_each`.
#[derive(Clone, PartialEq)]
pub struct KeyedBlock {
    pub name: Rc<str>,
    pub has_numeric_keys: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Spelling {
    #[default]
    Unknown,
    Number,
    /// It has a letter in it, so it can be a key but no index.
    Text,
}

impl<'a> Facts<'a> {
    pub fn empty() -> Self {
        let size = Extent::switch();
        Self { shape: Shape::Empty, number: size.clone(), length: size, ..Self::default() }
    }

    pub fn scalar(number: Extent) -> Self {
        Self { shape: Shape::Scalar, number, ..Self::default() }
    }

    /// A value of which only the name is known: it could be a list or a number.
    pub fn opaque(path: ListSource) -> Self {
        Self {
            sources: vec![path.clone()],
            number: Extent { counters: vec![path.name.clone()], ..Extent::default() },
            length: Extent::of(path.clone()),
            path: Some(path),
            ..Self::default()
        }
    }

    pub fn shaped(self, shape: Shape) -> Self {
        Self { shape, block: None, keyed_block: None, fields: None, ..self }
    }

    pub fn holding(mut self, element: Self) -> Self {
        self.taint = self.taint.and(&element.taint);
        self.element = Some(self.adopt(element));
        self
    }

    pub fn with_fields(mut self, fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        let fields = fields.into_iter().map(|(name, facts)| (name, self.adopt(facts))).collect();
        Self { fields: Some(Rc::new(fields)), ..self }
    }

    fn adopt(&mut self, mut child: Self) -> Rc<Self> {
        if child.depth >= MAX_DEPTH {
            (child.element, child.fields, child.depth) = (None, None, 0);
        }
        self.depth = self.depth.max(child.depth + 1);
        Rc::new(child)
    }

    pub fn element(&self) -> Self {
        self.element.as_deref().cloned().unwrap_or_else(|| self.further("[*]"))
    }

    pub fn field(&self, name: &str) -> Self {
        match (self.fields.as_ref().and_then(|fields| fields.get(name)), &self.element) {
            (Some(field), _) => (**field).clone(),
            (None, Some(element)) if self.fields.is_none() => (**element).clone(),
            _ => self.further(&format!(".{name}")),
        }
    }

    fn further(&self, step: &str) -> Self {
        const LONGEST_PATH: usize = 200;
        self.path.as_ref().map_or_else(Self::default, |path| match path.name.len() {
            ..LONGEST_PATH => {
                Self::opaque(ListSource { name: format!("{}{step}", path.name).into(), ..*path })
            }
            _ => Self::opaque(path.clone()),
        })
    }

    pub fn taint_as_key(self) -> Taint {
        Taint { numeric: self.taint.numeric || self.spelling == Spelling::Number, ..self.taint }
    }

    /// A list of one item that may be left out is a switch.
    pub fn may_be_empty(mut self) -> Self {
        self.length.lists_of_one.clear();
        self
    }

    /// One of the two, as from a conditional.
    pub fn or(self, other: Self) -> Self {
        let has_an_empty_side = self.shape == Shape::Empty || other.shape == Shape::Empty;
        let either = self.join(other, Taint::or);
        if has_an_empty_side { either.may_be_empty() } else { either }
    }

    /// Both, as the elements of one list.
    pub fn and(self, other: Self) -> Self {
        self.join(other, Taint::and)
    }

    fn join(mut self, other: Self, taints: fn(Taint, &Taint) -> Taint) -> Self {
        match (self.shape, other.shape) {
            (Shape::Empty, _) => return other,
            (_, Shape::Empty) => return self,
            (Shape::Unknown, known) if self.sources.is_empty() => self.shape = known,
            (a, b) if a != b => self.shape = Shape::Unknown,
            _ => {}
        }
        let element = (self.element.is_some() || other.element.is_some())
            .then(|| Rc::new(self.element().join(other.element(), taints)));
        extend(&mut self.sources, &other.sources);
        Self {
            number: self.number.or(&other.number),
            length: self.length.or(&other.length),
            taint: taints(self.taint, &other.taint),
            key_taint: taints(self.key_taint, &other.key_taint),
            path: self.path.or(other.path),
            block: self.block.filter(|_| self.block == other.block),
            keyed_block: self.keyed_block.filter(|block| Some(block) == other.keyed_block.as_ref()),
            spelling: if self.spelling == other.spelling {
                self.spelling
            } else {
                Spelling::Unknown
            },
            keys_are_text: self.keys_are_text && other.keys_are_text,
            element,
            fields: merged(self.fields, other.fields),
            depth: self.depth.max(other.depth),
            ..self
        }
    }
}

type Fields<'a> = Option<Rc<HashMap<&'a str, Rc<Facts<'a>>>>>;

fn merged<'a>(first: Fields<'a>, second: Fields<'a>) -> Fields<'a> {
    match (first, second) {
        (Some(mut first), Some(second)) if first.len() + second.len() <= MAX_MERGED_FIELDS => {
            Rc::make_mut(&mut first)
                .extend(second.iter().map(|(name, facts)| (*name, facts.clone())));
            Some(first)
        }
        (first, second) => first.or(second),
    }
}
