//! The finding of a rule that judges a destroy by what is at stake: what goes, why, and what goes with it.

use std::cell::LazyCell;

use super::keeping::Declared;
use super::replacement::Causes;
use super::scope::{Flagged, Scope};
use crate::analysis::matching::group;
use crate::base::words::{by_number, listed};
use crate::change::forced;
use crate::change::model::{Action, Change};
use crate::finding::rule::Rule;
use crate::finding::{Finding, Part};

pub const WITH_DATA: &str = ", with its data";
const UNSURE: &str = "Whether the provider replaces it depends on what the code does not show: the values, what the cloud \
    chose where the code set nothing, or the major version of the provider that the lock file names.";

/// What a rule says of one object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Loss {
    pub is_a_warning: bool,
    /// The end of the title.
    ending: &'static str,
    note: &'static str,
}

impl Loss {
    pub fn error(ending: &'static str, note: &'static str) -> Self {
        Self { is_a_warning: false, ending, note }
    }

    pub fn warning(ending: &'static str, note: &'static str) -> Self {
        Self { is_a_warning: true, ending, note }
    }

    pub fn only_warning_if(self, is_doubtful: bool) -> Self {
        Self { is_a_warning: self.is_a_warning || is_doubtful, ..self }
    }
}

/// `judge` is asked about each object that is, or may be, destroyed. Each block in each module instance gets one finding.
pub fn find(
    scope: &Scope<'_>,
    rule: Rule,
    mut judge: impl FnMut(usize) -> Option<Loss>,
) -> Vec<Flagged> {
    let lost = scope.changes().filter(|&number| {
        scope.loses(number) || (scope.change(number).forced.is_some() && !scope.is_kept(number))
    });
    let blocks =
        group(lost.filter_map(|number| Some((number, judge(number)?))), |(number, loss)| {
            let change = scope.change(number);
            (change.address.module(), change.block, change.destroys(), loss)
        });
    let (mut declared, mut causes) =
        (LazyCell::new(|| Declared::of(scope.plan)), Causes::new(scope));
    let flag = |((.., is_certain, loss), objects): ((_, _, bool, Loss), Vec<(usize, _)>)| {
        let objects = Vec::from_iter(objects.into_iter().map(|(number, _)| number));
        let changes = Vec::from_iter(objects.iter().map(|&number| scope.change(number)));
        let is_replaced = changes.iter().all(|change| change.action == Action::Replace);
        let fate = match (is_certain, is_replaced) {
            (false, _) => "may be replaced",
            (true, true) => "would be replaced",
            (true, false) => "would be destroyed",
        };
        let (address, subject) = scope.subject(objects[0], objects.len());
        let ending = loss.ending.replace("its", by_number(objects.len(), "its", "their"));
        let finding = Finding::error(rule, format!("{subject} {fate}{ending}"))
            .only_warning_if(loss.is_a_warning || !is_certain)
            .about(&address)
            .table(&objects, |&number| {
                [scope.row(number), vec![why(scope.change(number))]].concat()
            });
        let finding = match is_replaced {
            _ if !is_certain => finding
                .text(UNSURE)
                .remedy("Read the plan before you apply it, or run check on it."),
            // The cause of a replacement brings its own fix.
            true => finding,
            false => declared.advise(finding, &changes),
        };
        let finding = with_stake(causes.explain(finding, &objects), scope, &objects, loss);
        Flagged::losing(finding, objects)
    };
    blocks.into_iter().map(flag).collect()
}

fn with_stake(mut finding: Finding, scope: &Scope<'_>, objects: &[usize], loss: Loss) -> Finding {
    let remedies = std::mem::take(&mut finding.message.remedies);
    if let Some(why) = scope.assessment(objects[0]).why {
        finding = finding.text(format!("What is at stake: {}.", why.trim_end_matches('.')));
    }
    let mut inside = Vec::from_iter(objects.iter().flat_map(|&number| scope.contents(number)));
    inside.sort_by_key(|&number| (!scope.holds_data(number), number));
    inside.dedup();
    if !inside.is_empty() {
        finding = finding
            .text("What is declared inside goes too, whatever the plan says of it:")
            .table(inside, |number| {
                let note = match scope.change(number).is_declared() {
                    _ if scope.holds_data(number) => "holds data",
                    true => "stays in the code",
                    false => "",
                };
                [scope.row(number), vec![note.to_owned()]].concat()
            });
    }
    finding = finding.text_if(!loss.note.is_empty(), loss.note);
    finding.message.remedies = remedies;
    if loss.ending != WITH_DATA {
        // The shared remedies speak of data.
        for part in finding.message.remedies.iter_mut().flatten() {
            if let Part::Text(text) = part {
                *text = text.replace("To keep the data,", "To keep it,");
            }
        }
    }
    finding
}

fn why(change: &Change) -> String {
    if let Some(forced) = &change.forced {
        let verb = if forced.is_certain { "replaced" } else { "may be replaced" };
        return format!(
            "{verb}, because {}",
            listed(forced.reasons.iter().map(forced::Reason::to_string))
        );
    }
    match (change.action, change.reason) {
        _ if change.deposed => "deposed by an earlier replacement, and now destroyed",
        _ if change.is_call() => {
            "no longer in the code; the module is not on disk, but its source names a store"
        }
        (Action::Replace, _) => "replaced",
        (_, Some(_)) => "no longer in the code",
        _ => "destroyed",
    }
    .to_owned()
}
