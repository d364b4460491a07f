//! Judges a plan.

use crate::change::model::Plan;
use crate::judge::changes::{Options, judge};
use crate::report::Format;

/// Applies every rule, and words the findings.
pub fn judge_for_fuzzing(plan: &Plan) -> String {
    judge(plan, &Options { refactor: true, ..Options::default() }).render(Format::Text, false)
}
