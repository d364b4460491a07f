//! What is known about a value as it passes into or out of a module.

use std::collections::BTreeMap;

use super::{Facts, KeyedBlock, ListSource, Numerals, Provenance, Shape, Taint, Unstable};
use crate::lang::syntax::Span;

/// How many parts of one value are described, so that passing it costs a bounded time.
pub(super) const MAX_PARTS: usize = 256;

/// Unlike [`Facts`], it refers to nothing in the module that it came from.
#[derive(Clone, Default)]
pub struct Overview {
    pub(super) shape: Shape,
    /// For the instances of a `for_each` block, whether their keys may be numbers.
    pub(super) has_numeric_keys: Option<bool>,
    pub(super) keys_are_text: bool,
    pub numerals: Numerals,
    /// One element for each member of a numbered pool.
    pub(super) is_pool: bool,
    pub(super) value: Flaws,
    pub(super) keys: Flaws,
    pub(super) element: Option<Box<Self>>,
    pub(super) fields: BTreeMap<String, Self>,
}

/// Each as a message names it.
#[derive(Clone, Default)]
pub(super) struct Flaws {
    pub(super) position: Option<String>,
    pub(super) unstable: Option<String>,
    pub(super) churn: Option<String>,
}

/// Where an overview becomes facts again.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub span: Span,
    /// The `module` block that it comes out of, if it is an output.
    pub call: Option<usize>,
}

impl Overview {
    pub fn shapes_alone(self) -> Self {
        Self {
            shape: self.shape,
            element: self.element.map(|element| Box::new(element.shapes_alone())),
            fields: self
                .fields
                .into_iter()
                .map(|(name, field)| (name, field.shapes_alone()))
                .collect(),
            ..Self::default()
        }
    }

    /// What two calls pass. A flaw in either counts.
    pub fn join(self, other: Self) -> Self {
        self.join_within(other, MAX_PARTS)
    }

    fn join_within(mut self, other: Self, parts: usize) -> Self {
        let shape = match (self.shape, other.shape) {
            (Shape::Empty, _) => return other,
            (_, Shape::Empty) => return self,
            (Shape::List, _) | (_, Shape::List) => Shape::List,
            (ours, theirs) if ours == theirs => ours,
            _ => Shape::Unknown,
        };
        let share = parts / (self.fields.len().max(other.fields.len()) + 1);
        // A part that one call says nothing about has no known shape.
        let both = |ours: Option<Self>, theirs: Option<Self>| {
            ours.unwrap_or_default().join_within(theirs.unwrap_or_default(), share)
        };
        let element = (self.element.is_some() || other.element.is_some()).then(|| {
            Box::new(both(self.element.map(|ours| *ours), other.element.map(|theirs| *theirs)))
        });
        for (name, theirs) in other.fields {
            let ours = self.fields.remove(&name);
            if ours.is_some() || self.fields.len() <= parts {
                self.fields.insert(name, both(ours, Some(theirs)));
            }
        }
        Self {
            shape,
            has_numeric_keys: self
                .has_numeric_keys
                .zip(other.has_numeric_keys)
                .map(|(a, b)| a || b),
            keys_are_text: self.keys_are_text && other.keys_are_text,
            numerals: self.numerals.max(other.numerals),
            is_pool: self.is_pool && other.is_pool,
            value: self.value.or(other.value),
            keys: self.keys.or(other.keys),
            element,
            fields: self.fields,
        }
    }

    /// Adds to what the receiving module knows by itself. A declared type wins, as it converts.
    pub fn onto<'a>(&'a self, own: Facts<'a>, arrival: Arrival) -> Facts<'a> {
        let mut facts = own.clone();
        if own.shape == Shape::Unknown && self.shape != Shape::Empty {
            facts.shape = self.shape;
        }
        if let Some(element) = &self.element {
            facts = facts.holding(element.onto(own.element(), arrival));
        }
        if !self.fields.is_empty() {
            let declared = own.fields.iter().flat_map(|fields| fields.iter());
            let passed = (self.fields.iter())
                .map(|(name, field)| (name.as_str(), field.onto(own.field(name), arrival)));
            let declared = declared.map(|(name, field)| (*name, (**field).clone()));
            facts = facts.with_fields(declared.chain(passed));
        }
        facts.taint = facts.taint.and(&self.value.taint(arrival));
        facts.key_taint = match facts.shape {
            Shape::Set => facts.element().taint,
            _ => self.keys.taint(arrival),
        };
        let Some(ListSource { name, .. }) = own.path else { return facts };
        if let Some(has_numeric_keys) = self.has_numeric_keys.filter(|_| facts.shape == Shape::Map)
        {
            facts.keys_are_text = self.keys_are_text;
            facts.keyed_block = Some(KeyedBlock { name, has_numeric_keys });
        } else if let Some(call) = arrival.call.filter(|_| self.is_pool) {
            facts.sources = vec![ListSource { origin: Provenance::Counted(call), name }];
            facts.length.lengths.clear();
        }
        facts
    }
}

impl Flaws {
    fn or(self, other: Self) -> Self {
        Self {
            position: self.position.or(other.position),
            unstable: self.unstable.or(other.unstable),
            churn: self.churn.or(other.churn),
        }
    }

    fn taint(&self, Arrival { span, .. }: Arrival) -> Taint {
        let list =
            |name: &str| [ListSource { origin: Provenance::Elsewhere, name: name.into() }].into();
        Taint {
            position: self.position.as_deref().map(list),
            numeric: self.position.is_some(),
            churn: self.churn.as_deref().map(Into::into),
            unstable: (self.unstable.as_deref())
                .map(|described| Unstable { span, elsewhere: Some(described.into()) }),
            ..Taint::default()
        }
    }
}
