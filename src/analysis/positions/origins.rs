//! What a value, or its length, is made from.

use std::rc::Rc;

use crate::base::words::visible;
use crate::lang::syntax::Span;

const MAX_LISTED: usize = 12;

/// A value that is not known at plan time, or changes between plans.
#[derive(Clone)]
pub struct Unstable {
    pub span: Span,
    /// What it is, if another module made it.
    pub elsewhere: Option<Rc<str>>,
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
        Self { position, unstable, churn, ..self.and(other) }
    }
}
