//! A module, with what is known of each of its definitions.

use super::surroundings::Surroundings;
use super::{Extent, Facts, ListSource, Numerals, Seen, Shape};
use crate::lang::load::{Definition, Kind, Module};

pub struct Flow<'a> {
    pub module: &'a Module,
    /// One for each of the module's definitions, in their order.
    pub blocks: Vec<Traced<'a>>,

    /// What a reference to each definition gives.
    pub(super) values: Vec<Facts<'a>>,
    /// Of each variable, and of each block with `for_each`.
    pub(super) numerals: Vec<Numerals>,
    pub(super) surroundings: Surroundings<'a>,
}

pub struct Traced<'a> {
    pub definition: &'a Definition,
    pub count: Option<Extent>,
    pub for_each: Option<Facts<'a>>,
    pub seen: Seen<'a>,
    /// Of a module call or an output, whose values leave the module.
    pub(super) arguments: Vec<(&'a str, Facts<'a>)>,
}

impl Traced<'_> {
    /// Its instances differ by their number, and no list decides how many there are.
    pub fn is_numbered_pool(&self) -> bool {
        self.seen.numbers_itself
            && self.count.as_ref().is_some_and(|count| count.lengths.is_empty())
    }
}

/// Empty for all but a resource or a data source.
pub fn type_of(definition: &Definition) -> &str {
    if let [ty, _] = &definition.labels[..] { &ty.text } else { "" }
}

impl Flow<'_> {
    /// In all that the variable's default, the tfvars files and the module's callers give it.
    pub(super) fn numerals_given_to(&self, variable: &Definition) -> Numerals {
        let (name, around) = (variable.name(), &self.surroundings);
        let written = ["type", "default"].into_iter().filter_map(|argument| variable.get(argument));
        let in_tfvars = around.tfvars.and_then(|tfvars| tfvars.get(name).copied());
        let passed = around.passed.and_then(|passed| Some(passed.get(name)?.overview.numerals));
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

    fn numerals_at(&self, source: &ListSource) -> Option<Numerals> {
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
