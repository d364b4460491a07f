//! A change that is left for a later plan has no settled values, so no rule can judge it.

use crate::base::words::{count, visible};
use crate::change::model::Deferred;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Severity, Subject};
use crate::judge::changes::context::{Context, Flagged};

pub fn find(context: &Context<'_>) -> Vec<Flagged> {
    let mut deferred: Vec<&Deferred> = context.plan.side_effects.deferred.iter().collect();
    deferred.retain(|change| !context.options.ignore.cover(&change.address));
    deferred.sort_by_key(|change| !change.destroys);
    let Some(first) = deferred.first() else { return Vec::new() };
    let mut title = format!("This plan defers {}", count(deferred.len(), "change"));
    if first.destroys {
        let destroys = deferred.iter().filter(|change| change.destroys).count();
        title += &format!(", which would destroy {}", count(destroys, "object"));
    }
    // A refactor has to be shown to change nothing.
    let is_error = first.destroys || context.options.refactor;
    let finding = Finding::error(Rule::UNVERIFIABLE, title)
        .with_severity(if is_error { Severity::Error } else { Severity::Warning })
        .text("A deferred change is left for a later plan, so guard cannot judge it yet:")
        .table(&deferred, |change| {
            let fate = if change.destroys { "would be destroyed" } else { "" };
            vec![visible(&change.address), fate.to_owned()]
        })
        .remedy("Apply what these wait for with -target, then plan and check again.");
    let finding = finding.about(Subject::Named(first.address.to_string())).identified_by_words(&[]);
    vec![Flagged::about(finding, Vec::new())]
}
