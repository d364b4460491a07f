//! One file per rule.

mod keyed_splat;
mod legacy_splat;
mod positional_count;
mod positional_key;
mod positional_reference;
mod positional_value;
mod unchecked_switch;
mod unstable_key;

use super::trace::Flow;
use crate::judge::finding::Finding;
use crate::judge::rule::Rule;
use crate::lang::load::Definition;
use crate::lang::syntax::Span;

pub struct LintRule {
    pub rule: Rule,
    pub on_by_default: bool,
    pub find: for<'a> fn(&Flow<'a>) -> Vec<Offence<'a>>,
}

/// A finding that has yet to be placed in its file.
pub struct Offence<'a> {
    pub definition: &'a Definition,
    /// The code to show.
    pub spans: Vec<Span>,
    pub finding: Finding,
}

pub const RULES: [LintRule; 8] = [
    LintRule { rule: Rule::PositionalCount, on_by_default: true, find: positional_count::find },
    LintRule { rule: Rule::PositionalKey, on_by_default: true, find: positional_key::find },
    LintRule { rule: Rule::PositionalValue, on_by_default: true, find: positional_value::find },
    LintRule { rule: Rule::UnstableKey, on_by_default: true, find: unstable_key::find },
    LintRule { rule: Rule::KeyedSplat, on_by_default: true, find: keyed_splat::find },
    LintRule {
        rule: Rule::PositionalReference,
        on_by_default: true,
        find: positional_reference::find,
    },
    LintRule { rule: Rule::UncheckedSwitch, on_by_default: false, find: unchecked_switch::find },
    LintRule { rule: Rule::LegacySplat, on_by_default: false, find: legacy_splat::find },
];
