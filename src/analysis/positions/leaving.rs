//! Makes the overview of a value that leaves its module.

use super::code;
use super::overview::{Flaws, MAX_PARTS, Overview};
use super::{Facts, Flow, ListSource, Provenance, Shape, Taint};

impl Overview {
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
        let overview = Self {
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
            value: Flaws::of(&facts.taint, flow, place),
            keys: Flaws::of(&facts.key_taint, flow, place),
            element: facts.element.as_deref().filter(|_| has_room).map(inner).map(Box::new),
            fields: (fields.into_iter().flatten())
                .map(|(name, field)| ((*name).to_owned(), inner(field)))
                .collect(),
        };
        let parts = overview.element.as_deref().into_iter().chain(overview.fields.values());
        let numerals = parts.map(|part| part.numerals).fold(overview.numerals, Ord::max);
        Self { numerals, ..overview }
    }
}

impl Flaws {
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
