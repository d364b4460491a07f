//! What is known about a value as it passes into or out of a module.

use std::collections::BTreeMap;

use super::{
    Facts, Flow, KeyedBlock, ListSource, Numerals, Provenance, Shape, Taint, Unstable, code,
};
use crate::lang::syntax::Span;

/// How many parts of one value are described, so that passing it costs a bounded time.
const MAX_PARTS: usize = 256;

/// Unlike [`Facts`], it refers to nothing in the module that it came from.
#[derive(Clone, Default)]
pub struct ValueSummary {
    shape: Shape,
    /// For the instances of a `for_each` block, whether their keys may be numbers.
    has_numeric_keys: Option<bool>,
    keys_are_text: bool,
    pub numerals: Numerals,
    /// One element for each member of a numbered pool.
    is_pool: bool,
    value: TaintSummary,
    keys: TaintSummary,
    element: Option<Box<Self>>,
    fields: BTreeMap<String, Self>,
}

/// Each as a message names it.
#[derive(Clone, Default)]
struct TaintSummary {
    position: Option<String>,
    unstable: Option<String>,
    churn: Option<String>,
}

/// Where a summary becomes facts again.
#[derive(Clone, Copy)]
pub struct Boundary {
    pub span: Span,
    /// The `module` block that it comes out of, if it is an output.
    pub call: Option<usize>,
}

impl ValueSummary {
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

    /// What two calls pass. A taint in either counts.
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
    pub fn onto<'a>(&'a self, own: Facts<'a>, boundary: Boundary) -> Facts<'a> {
        let mut facts = own.clone();
        if own.shape == Shape::Unknown && self.shape != Shape::Empty {
            facts.shape = self.shape;
        }
        if let Some(element) = &self.element {
            facts = facts.holding(element.onto(own.element(), boundary));
        }
        if !self.fields.is_empty() {
            let declared = own.fields.iter().flat_map(|fields| fields.iter());
            let passed = (self.fields.iter())
                .map(|(name, field)| (name.as_str(), field.onto(own.field(name), boundary)));
            let declared = declared.map(|(name, field)| (*name, (**field).clone()));
            facts = facts.with_fields(declared.chain(passed));
        }
        facts.taint = facts.taint.and(&self.value.taint(boundary));
        facts.key_taint = match facts.shape {
            Shape::Set => facts.element().taint,
            _ => self.keys.taint(boundary),
        };
        let Some(ListSource { name, .. }) = own.path else { return facts };
        if let Some(has_numeric_keys) = self.has_numeric_keys.filter(|_| facts.shape == Shape::Map)
        {
            facts.keys_are_text = self.keys_are_text;
            facts.keyed_block = Some(KeyedBlock { name, has_numeric_keys });
        } else if let Some(call) = boundary.call.filter(|_| self.is_pool) {
            facts.sources = vec![ListSource { origin: Provenance::Counted(call), name }];
            facts.length.lengths.clear();
        }
        facts
    }
}

impl TaintSummary {
    fn or(self, other: Self) -> Self {
        Self {
            position: self.position.or(other.position),
            unstable: self.unstable.or(other.unstable),
            churn: self.churn.or(other.churn),
        }
    }

    fn taint(&self, Boundary { span, .. }: Boundary) -> Taint {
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

impl ValueSummary {
    /// `place` says where the value was made, as in "the caller".
    pub fn of(facts: &Facts<'_>, flow: &Flow<'_>, place: &str) -> Self {
        Self::within(facts, flow, place, MAX_PARTS)
    }

    fn within(facts: &Facts<'_>, flow: &Flow<'_>, place: &str, parts: usize) -> Self {
        let is_counted = |source: &ListSource| matches!(source.origin, Provenance::Counted(_));
        let is_pool = |source: &ListSource| match source.origin {
            Provenance::Counted(number) => flow.blocks[number].is_numbered_pool(),
            _ => false,
        };
        let all = |test: &dyn Fn(&ListSource) -> bool| {
            !facts.sources.is_empty() && facts.sources.iter().all(test)
        };
        let fields = facts.fields.as_deref().filter(|fields| fields.len() < parts);
        let share = parts.saturating_sub(1) / (fields.map_or(0, |fields| fields.len()) + 1);
        let inner = |facts: &Facts<'_>| Self::within(facts, flow, place, share);
        // Without its fields, an object's element would be taken for each of them.
        let has_room = share > 0 && fields.is_some() == facts.fields.is_some();
        let summary = Self {
            shape: match facts.shape {
                Shape::Instance => Shape::Unknown,
                // The positions of counted instances may mean nothing but themselves.
                Shape::List if all(&is_counted) => Shape::Unknown,
                shape => shape,
            },
            has_numeric_keys: facts.keyed_block.as_ref().map(|block| block.has_numeric_keys),
            keys_are_text: facts.keys_are_text,
            numerals: flow.numerals_in(facts),
            is_pool: all(&is_pool),
            value: TaintSummary::of(&facts.taint, flow, place),
            keys: TaintSummary::of(&facts.key_taint, flow, place),
            element: facts.element.as_deref().filter(|_| has_room).map(inner).map(Box::new),
            fields: (fields.into_iter().flatten())
                .map(|(name, field)| ((*name).to_owned(), inner(field)))
                .collect(),
        };
        let parts = summary.element.as_deref().into_iter().chain(summary.fields.values());
        let numerals = parts.map(|part| part.numerals).fold(summary.numerals, Ord::max);
        Self { numerals, ..summary }
    }
}

impl TaintSummary {
    fn of(taint: &Taint, flow: &Flow<'_>, place: &str) -> Self {
        let position = taint.position.as_ref().and_then(|lists| lists.first());
        Self {
            position: position.map(|list| match list.origin {
                Provenance::Elsewhere => list.name.to_string(),
                _ => format!("{} of {place}", list.called()),
            }),
            churn: taint.churn.as_deref().map(Into::into),
            unstable: taint.unstable.as_ref().map(|cause| match &cause.elsewhere {
                Some(described) => described.to_string(),
                None => {
                    let value = code::snippet(flow.module, cause.span);
                    format!("{} of {place}", value.as_deref().unwrap_or("a computed value"))
                }
            }),
        }
    }
}
