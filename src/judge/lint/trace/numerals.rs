//! Whether the keys of a `for_each` may be numbers, so that `[0]` names a key and no position.

use super::{Facts, Flow, Shape, Source};
use crate::judge::lint::code;
use crate::lang::load::{Definition, Kind};
use crate::lang::syntax::{Expr, ExprKind};

/// Among keys that are not known, a larger number is more likely a key, such as a port.
pub const LARGEST_INDEX: f64 = 9.0;

/// Where a value has numbers that could be taken for an index, at any depth.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Numerals {
    #[default]
    Nowhere,
    InValues,
    InKeys,
}

impl Numerals {
    pub fn in_constant(value: &Expr) -> Self {
        let is_small = |value| code::number(value).is_some_and(|number| number <= LARGEST_INDEX);
        let in_all = |items: &[Expr]| items.iter().map(Self::in_constant).max();
        let found = match &value.bare().kind {
            ExprKind::Tuple(items) => in_all(items),
            // A type holds defaults too, in `optional()`.
            ExprKind::Call(call) => in_all(&call.arguments),
            ExprKind::Object(items) if items.iter().any(|(key, _)| is_small(key)) => {
                Some(Self::InKeys)
            }
            ExprKind::Object(items) => items.iter().map(|(_, item)| Self::in_constant(item)).max(),
            _ => is_small(value).then_some(Self::InValues),
        };
        found.unwrap_or_default()
    }
}

impl Flow<'_> {
    /// In all that the variable's default, the tfvars files and the module's callers give it.
    pub(super) fn numerals_given_to(&self, variable: &Definition) -> Numerals {
        let (name, around) = (variable.name(), &self.surroundings);
        let written = ["type", "default"].into_iter().filter_map(|argument| variable.get(argument));
        let in_tfvars = around.tfvars.and_then(|tfvars| tfvars.get(name).copied());
        let passed = around.passed.and_then(|passed| Some(passed.get(name)?.outline.numerals));
        written.map(Numerals::in_constant).chain(in_tfvars).chain(passed).max().unwrap_or_default()
    }

    pub(super) fn may_have_numeric_keys(&self, collection: &Facts<'_>) -> bool {
        // Unless a map is used as it was given, its keys may be made from any of the values.
        let is_as_given = collection.path.is_some() && collection.shape != Shape::Set;
        let enough = if is_as_given { Numerals::InKeys } else { Numerals::InValues };
        collection.key_taint.numeric
            || (!collection.keys_are_text && self.numerals_behind(collection) >= enough)
    }

    /// Of a value that leaves the module.
    pub(super) fn numerals_in(&self, value: &Facts<'_>) -> Numerals {
        let is_keyed = !matches!(value.shape, Shape::Scalar | Shape::List);
        if is_keyed && self.may_have_numeric_keys(value) {
            Numerals::InKeys
        } else if value.taint.numeric {
            self.numerals_behind(value).max(Numerals::InValues)
        } else {
            self.numerals_behind(value)
        }
    }

    fn numerals_behind(&self, value: &Facts<'_>) -> Numerals {
        value.sources.iter().filter_map(|source| self.numerals_at(source)).max().unwrap_or_default()
    }

    fn numerals_at(&self, source: &Source) -> Option<Numerals> {
        let mut names = source.name.split(['.', '[']);
        let address = format!("{}.{}", names.next()?, names.next()?);
        let positions = &self.module.positions;
        let &number = positions.get(&*source.name).or_else(|| positions.get(&address))?;
        match (self.blocks[number].definition.kind, names.next()) {
            (Kind::Module, Some(output)) => {
                Some(self.surroundings.outputs.get(&number)?.get(output)?.numerals)
            }
            _ => Some(self.numerals[number]),
        }
    }
}
