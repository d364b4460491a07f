//! An object that holds data is destroyed or replaced.

use super::keeping::Declared;
use crate::analysis::matching::group;
use crate::base::address::Key;
use crate::base::words::{by_number, count, listed};
use crate::change::forced::Reason;
use crate::change::model::{Action, Change};
use crate::finding::Finding;
use crate::finding::rule::Rule;
use crate::judge::changes::context::{Context, Flagged};

const UNSURE: &str = "Whether the provider replaces it depends on what the code does not show: the values, what the cloud \
    chose where the code set nothing, or the major version of the provider that the lock file names.";

pub fn find(context: &Context<'_>) -> Vec<Flagged> {
    let lost = context.unexcused().filter(|&number| {
        let change = context.change(number);
        (context.loses(number) || (change.forced.is_some() && !context.is_kept(number)))
            && !context.is_explained(number)
            && context.holds_data(number)
            && !follows_an_explained_loss(context, change)
    });
    let blocks = group(lost, |number| {
        let change = context.change(number);
        (change.address.module(), change.block, !change.destroys())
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

/// The fix of that rename or shift saves this object too.
fn follows_an_explained_loss(context: &Context<'_>, change: &Change) -> bool {
    let follows = |reason: &Reason| {
        reason.objects().into_iter().any(|object| context.explained.covers(object))
    };
    change.forced.as_ref().is_some_and(|forced| forced.reasons.iter().all(follows))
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
    let is_certain = context.change(lost[0]).destroys();
    let finding = match is_certain {
        true => Finding::error(
            Rule::STATEFUL_DESTROY,
            format!("{subject} would be destroyed, with {its} data"),
        ),
        false => Finding::warning(
            Rule::STATEFUL_DESTROY,
            format!("{subject} may be destroyed, with {its} data"),
        ),
    };
    let finding = finding
        .table(lost, |&number| [context.row(number), vec![why(context.change(number))]].concat());
    let changes: Vec<&Change> = lost.iter().map(|&number| context.change(number)).collect();
    let finding = match changes.iter().all(|change| change.action == Action::Replace) {
        _ if !is_certain => {
            finding.text(UNSURE).remedy("Read the plan before you apply it, or run check on it.")
        }
        // The cause of a replacement brings its own fix.
        true => finding,
        false => declared.advise(finding, &changes),
    };
    finding.about(&address)
}

fn why(change: &Change) -> String {
    if let Some(forced) = &change.forced {
        let verb = if forced.is_certain { "replaced" } else { "may be replaced" };
        return format!("{verb}, because {}", listed(forced.reasons.iter().map(Reason::to_string)));
    }
    match (change.action, change.reason) {
        _ if change.deposed => "deposed by an earlier replacement, and now destroyed",
        (Action::Replace, _) => "replaced",
        (_, Some(_)) => "no longer in the code",
        _ => "destroyed",
    }
    .to_owned()
}
