//! `guard_plan` leaves the root module, so no later plan is judged.

use crate::change::model::RemovedGuard;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Severity};
use crate::judge::changes::context::{Context, Flagged};

fn finding() -> Finding {
    Finding::error(Rule::GUARD_REMOVED, "guard_plan is no longer in the code")
        .text("Without it, nothing judges the plans of this root module.")
        .remedy("Put it back:")
        .code("resource \"guard_plan\" \"this\" {}")
}

pub fn find(context: &Context<'_>) -> Vec<Flagged> {
    let Some(RemovedGuard { address, enforces }) = &context.plan.side_effects.removed_guard else {
        return Vec::new();
    };
    let severity = if *enforces { Severity::Error } else { Severity::Warning };
    let finding =
        finding().with_severity(severity).about(address).identified_by([address.to_string()]);
    vec![Flagged::about(finding, Vec::new())]
}

/// For the provider, which cannot see what else the plan holds.
pub fn with_no_plan() -> Finding {
    let finding =
        finding().text("To remove it, plan with GUARD_ALLOW_TEARDOWN=1. That plan is not judged.");
    Finding { approvable: false, ..finding }
}
