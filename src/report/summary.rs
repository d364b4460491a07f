//! The lines that sum a decision up.

use crate::base::words;
use crate::policy::Decision;
use crate::policy::approval::Approval;

pub fn verdict(decision: &Decision) -> String {
    let (errors, failures) = (decision.errors(), decision.failures.len());
    let warnings = decision.findings.len() - errors;
    let tally = [(failures, "failure"), (errors, "error"), (warnings, "warning")];
    let tally = tally.into_iter().filter(|(number, _)| *number > 0);
    let tally = words::listed(tally.map(|(number, noun)| words::count(number, noun)));
    let word = match (failures, errors) {
        (0, 0) => "Passed",
        (0, _) => "Failed",
        _ => "Incomplete",
    };
    let tally = if tally.is_empty() { "no findings" } else { &tally };
    let unless_none =
        |number: usize, words: String| if number == 0 { String::new() } else { words };
    let not_judged = unless_none(
        decision.not_judged(),
        format!(", with {} not judged", words::count(decision.not_judged(), "change")),
    );
    let hidden = unless_none(
        decision.hidden,
        format!(" Settings and approvals hid {}.", words::count(decision.hidden, "finding")),
    );
    format!("{word}{not_judged}: {tally}.{hidden} Looked at {}.", decision.scope)
}

/// A line for each entry that let something through.
pub fn approved(decision: &Decision) -> impl Iterator<Item = String> {
    decision.used.approvals.iter().map(|Approval { address, root, until, reason, .. }| {
        let root = root
            .as_deref()
            .filter(|root| *root != ".")
            .map(|root| format!(" in {}", words::visible(root)));
        let reason = reason.as_deref().map(|reason| format!(": {}", words::quoted(reason)));
        format!(
            "Approved until {until}, {address}{}{}",
            root.unwrap_or_default(),
            reason.unwrap_or_default()
        )
    })
}
