//! `--allow` names an address that the plan does not change.

use std::collections::HashSet;

use super::{Context, Flagged};
use crate::judge::finding::{Finding, Severity};
use crate::judge::rule::Rule;

pub fn find(context: &Context<'_>) -> Vec<Flagged> {
    let excused = (0..context.excused.len()).filter(|&number| context.excused[number]);
    let changed = excused.filter(|&number| {
        context.change(number).alters()
            || context.change(number).importing
            || context.matching.matches[number].is_some()
    });
    let used: HashSet<_> = changed
        .flat_map(|number| {
            [&context.change(number).address, context.change(number).stored_address()]
        })
        .collect();
    let hit = |address| {
        let finding = Finding::error(Rule::UnusedApproval, format!("--allow {address} approves nothing in this plan"))
            .with_severity(Severity::Warning)
            .text("An approval names one instance, with its key. Remove this one, or it will approve the next loss too.");
        Flagged::about(Finding { address: format!("{address}"), ..finding }, Vec::new())
    };
    context.options.allow.iter().filter(|approval| !used.contains(approval)).map(hit).collect()
}
