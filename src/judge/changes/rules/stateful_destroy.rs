//! An object that holds data is destroyed or replaced.

use super::keeping::Declared;
use crate::base::address::Key;
use crate::base::words::{by_number, count, listed, visible};
use crate::change::model::{Action, Change, Plan, SEPARATOR};
use crate::judge::changes::context::{Context, Flagged};
use crate::judge::changes::matching::group;
use crate::judge::finding::Finding;
use crate::judge::rule::Rule;

pub fn find(context: &Context<'_>) -> Vec<Flagged> {
    let lost = context.unexcused().filter(|&number| {
        !context.is_explained(number)
            && !context.change(number).is_watched
            && context.loses(number)
            && context.holds_data(number)
    });
    let blocks = group(lost, |number| {
        (context.change(number).address.module(), context.change(number).block)
    });
    if blocks.is_empty() {
        return Vec::new();
    }
    let mut declared = Declared::of(context.plan);
    blocks
        .into_values()
        .map(|lost| Flagged::explaining(finding(context, &mut declared, &lost), lost))
        .collect()
}

fn finding(context: &Context<'_>, declared: &mut Declared<'_>, lost: &[usize]) -> Finding {
    let first = &context.change(lost[0]).address;
    let (address, subject) = match lost.len() {
        1 => (first.clone(), first.to_string()),
        many => {
            let block = first.with_key(Key::None);
            (block.clone(), format!("{} of {block}", count(many, "object")))
        }
    };
    let its = by_number(lost.len(), "its", "their");
    let finding = Finding::error(
        Rule::STATEFUL_DESTROY,
        format!("{subject} would be destroyed, with {its} data"),
    )
    .table(lost, |&number| {
        [context.row(number), vec![why(context.plan, context.change(number))]].concat()
    });
    let changes: Vec<&Change> = lost.iter().map(|&number| context.change(number)).collect();
    declared.advise(finding, &changes).about(&address)
}

fn why(plan: &Plan, change: &Change) -> String {
    // Only the argument is named: the keys below it may be secrets.
    let mut forcing: Vec<&str> =
        change.forcing.iter().filter_map(|&path| plan.text(path).split(SEPARATOR).next()).collect();
    forcing.dedup();
    match (change.action, change.reason.map(|reason| plan.text(reason))) {
        _ if change.deposed => "deposed by an earlier replacement, and now destroyed",
        (Action::Replace, _) if !forcing.is_empty() => {
            return format!(
                "replaced, because of a change to {}",
                listed(forcing.into_iter().map(visible))
            );
        }
        (Action::Replace, Some("replace_by_request")) => "replaced, because of -replace",
        (Action::Replace, Some("replace_because_tainted")) => "replaced, because it is tainted",
        (Action::Replace, Some("replace_by_triggers")) => {
            "replaced, because of replace_triggered_by"
        }
        (Action::Replace, _) => "replaced",
        (_, Some(_)) => "no longer in the code",
        _ => "destroyed",
    }
    .to_owned()
}
