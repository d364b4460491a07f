//! An object with no data goes while its deletion protection is on, so the apply would fail halfway.

use super::shared::losses::{self, Loss};
use super::shared::scope::{Flagged, Scope};
use crate::finding::rule::Rule;
use crate::knowledge::facts::Stake;

pub const RULE: Rule = Rule {
    name: "protected_destroy",
    summary: "An object is destroyed while its deletion protection is on",
    advice: "Undo the change, or switch the protection off and apply that first.",
};

pub fn find(scope: &Scope<'_>) -> Vec<Flagged> {
    losses::find(scope, RULE, |number| judge(scope, number))
}

pub fn warns(scope: &Scope<'_>, number: usize) -> bool {
    judge(scope, number).is_some_and(|loss| loss.is_a_warning || !scope.change(number).destroys())
}

fn judge(scope: &Scope<'_>, number: usize) -> Option<Loss> {
    const NOTE: &str = "The delete would be refused, and the apply would stop halfway. If the object is meant to go, \
        switch the protection off and apply that alone first: a destroy goes by the value in state.";
    if scope.holds_data(number) {
        return None;
    }
    match scope.is_protected(number) {
        Some(true) => Some(Loss::error(", but deletion protection is on", NOTE)),
        None if scope.stake(number) < Stake::Critical => {
            Some(Loss::warning(", but deletion protection may be on", NOTE))
        }
        _ => None,
    }
}
