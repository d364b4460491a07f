//! One file per rule.

mod keyed_splat;
mod legacy_splat;
mod positional_count;
mod positional_key;
mod positional_reference;
mod positional_value;
mod unchecked_switch;
mod unstable_argument;
mod unstable_key;

use super::offence::Offence;
use crate::analysis::positions::Flow;
use crate::finding::rule::Rule;

pub struct LintRule {
    pub rule: Rule,
    pub on_by_default: bool,
    pub find: for<'a> fn(&Flow<'a>) -> Vec<Offence<'a>>,
}

pub const POSITIONAL: [Rule; 2] = [positional_count::RULE, positional_key::RULE];

pub const RULES: [LintRule; 9] = [
    LintRule { rule: positional_count::RULE, on_by_default: true, find: positional_count::find },
    LintRule { rule: positional_key::RULE, on_by_default: true, find: positional_key::find },
    LintRule { rule: positional_value::RULE, on_by_default: true, find: positional_value::find },
    LintRule { rule: unstable_key::RULE, on_by_default: true, find: unstable_key::find },
    LintRule { rule: unstable_argument::RULE, on_by_default: true, find: unstable_argument::find },
    LintRule { rule: keyed_splat::RULE, on_by_default: true, find: keyed_splat::find },
    LintRule {
        rule: positional_reference::RULE,
        on_by_default: true,
        find: positional_reference::find,
    },
    LintRule { rule: unchecked_switch::RULE, on_by_default: false, find: unchecked_switch::find },
    LintRule { rule: legacy_splat::RULE, on_by_default: false, find: legacy_splat::find },
];
