//! A module's list output holds the same elements in another order.

use crate::finding::rule::Rule;
use crate::finding::{Finding, Subject};

pub const RULE: Rule = Rule {
    name: "reordered_output",
    summary: "A module's list output changes its order",
    advice: "Keep the old order, or add an output under another name.",
};

pub fn of(output: &str) -> Finding {
    Finding::warning(RULE, format!("The elements of {output} change their order"))
        .about(Subject::Named(output.to_owned()))
        .identified_by([output])
        .text("A caller who takes an element by its index gets another one, which may replace what uses it.")
        .remedy(RULE.advice)
}
