//! What is known about a value without running Terraform. Every list and depth here is capped,
//! so that one step of tracing costs a bounded time.

use std::rc::Rc;

use foldhash::HashMap;

use crate::base::words::visible;
use crate::lang::syntax::Span;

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
    /// An object that the code puts together for each element, often of several collections.
    pub is_assembled: bool,
    /// For a `for` expression's element as someone wrote it, the collection that it is from.
    pub member_of: Option<Span>,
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
            is_assembled: self.is_assembled || other.is_assembled,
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

const MAX_LISTED: usize = 12;

/// A value that is not known at plan time, or changes between plans.
#[derive(Clone)]
pub struct Unstable {
    pub span: Span,
    /// What it is, if another module made it.
    pub elsewhere: Option<Rc<str>>,
}

/// A part of an element that people edit without meaning another object.
#[derive(Clone, Copy)]
pub struct Setting {
    pub span: Span,
    pub member_of: Span,
    pub kind: SettingKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SettingKind {
    /// It may also be all that tells elements apart.
    Port,
    SizeOrFlag,
    WholeElement,
}

#[derive(Clone, PartialEq)]
pub struct ListSource {
    pub origin: Provenance,
    pub name: Rc<str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Provenance {
    /// A variable, or a file's contents.
    Input,
    /// Written out in the definition that `name` names.
    Literal,
    /// An attribute of a resource, a data source or a module.
    Computed,
    /// The instances of the definition with this number.
    Counted(usize),
    Keyed(usize),
    /// A list of another module, which `name` describes.
    Elsewhere,
}

#[derive(Clone, Default)]
pub struct Extent {
    pub at_most_one: bool,
    /// The collections whose length goes into it.
    pub lengths: Vec<ListSource>,
    /// The lists, written out with a single item, whose length goes into it.
    pub lists_of_one: Vec<ListSource>,
    /// The plain numbers that go into it, by name. A literal is named after its definition.
    pub counters: Vec<Rc<str>>,
    /// A length is multiplied, as in workers per zone.
    pub scaled: bool,
}

#[derive(Clone, Default)]
pub struct Taint {
    pub count_index: Option<CountIndex>,
    /// Made from a position in these collections.
    pub position: Option<Rc<[ListSource]>>,
    pub unstable: Option<Unstable>,
    /// The function, or the data source, that makes it unknown in plans long after the first.
    pub churn: Option<Rc<str>>,
    pub setting: Option<Setting>,
    /// Made from the name of an element of this collection.
    pub name_from: Option<Span>,
    pub has_digest: bool,
    /// May be a plain number.
    pub numeric: bool,
    /// Has been through `%` or `element()`.
    pub wraps: bool,
    /// Has been through `%`, so it is meant to start over.
    pub cycles: bool,
    /// Has been through `/`, so it stays the same for a run of instances.
    pub is_divided: bool,
    /// Picked from these collections by a `for` expression's index.
    pub picked_from: Vec<ListSource>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CountIndex {
    /// A value that `count.index` picked.
    Picked,
    Itself,
}

pub fn extend<T: Clone + PartialEq>(list: &mut Vec<T>, more: &[T]) {
    for item in more {
        if list.len() < MAX_LISTED && !list.contains(item) {
            list.push(item.clone());
        }
    }
}

impl ListSource {
    /// As a message calls it.
    pub fn called(&self) -> String {
        match self.origin {
            Provenance::Literal if !self.name.starts_with("local.") => {
                format!("the list in {}", self.name)
            }
            _ => visible(&self.name),
        }
    }
}

impl Extent {
    pub fn switch() -> Self {
        Self { at_most_one: true, ..Self::default() }
    }

    pub fn of(source: ListSource) -> Self {
        Self { lengths: vec![source], ..Self::default() }
    }

    /// One of the two.
    pub fn or(mut self, other: &Self) -> Self {
        self.at_most_one &= other.at_most_one;
        self.scaled |= other.scaled;
        extend(&mut self.lengths, &other.lengths);
        extend(&mut self.lists_of_one, &other.lists_of_one);
        extend(&mut self.counters, &other.counters);
        self
    }

    pub fn plus(self, other: &Self) -> Self {
        Self { at_most_one: false, ..self.or(other) }
    }
}

impl Taint {
    pub fn and(mut self, other: &Self) -> Self {
        self.count_index = self.count_index.max(other.count_index);
        self.position = self.position.or_else(|| other.position.clone());
        self.unstable = self.unstable.or_else(|| other.unstable.clone());
        self.churn = self.churn.or_else(|| other.churn.clone());
        self.setting = self.setting.or(other.setting);
        self.name_from = other.name_from.or(self.name_from);
        self.has_digest |= other.has_digest;
        self.cycles |= other.cycles;
        self.is_divided |= other.is_divided;
        self.numeric |= other.numeric;
        self.wraps |= other.wraps;
        extend(&mut self.picked_from, &other.picked_from);
        self
    }

    /// A fallback, as in `try(it.name, index)`, may never be taken, so both must be bad.
    pub fn or(self, other: &Self) -> Self {
        let position = other.position.as_ref().and(self.position.clone());
        let unstable = other.unstable.as_ref().and(self.unstable.clone());
        let churn = other.churn.as_ref().and(self.churn.clone());
        let setting = other.setting.and(self.setting);
        Self { position, unstable, churn, setting, ..self.and(other) }
    }
}
