//! With `--refactor`, the plan may hold nothing but moves.

use super::{Context, Hit};
use crate::plan::model::Action;
use crate::report::words::count;
use crate::report::{Finding, Rule};

pub fn find(context: &Context<'_>) -> Vec<Hit> {
    let is_more = |&it: &usize| {
        context.options.refactor && (context.change(it).alters() || context.change(it).importing)
    };
    let changes: Vec<usize> = context.unexcused().filter(is_more).collect();
    let Some(&first) = changes.first() else { return Vec::new() };
    let title = format!(
        "A refactor may only move objects, but this plan changes {}",
        count(changes.len(), "object")
    );
    let finding = Finding::error(Rule::NotARefactor, title).table(&changes, |&it| {
        let action = match context.change(it).action {
            Action::Create => "created",
            Action::Update => "updated",
            Action::Replace => "replaced",
            Action::Delete => "destroyed",
            Action::Forget => "forgotten",
            Action::NoOp | Action::Untargeted => "imported",
        };
        vec![context.change(it).address.to_string(), action.to_owned()]
    });
    let finding = context.with_approval(
        finding.text("Add the missing moved blocks, and make any other change separately."),
        "If these belong to it,",
        &changes,
    );
    vec![Hit::about(
        Finding { address: context.change(first).address.to_string(), ..finding },
        changes,
    )]
}
