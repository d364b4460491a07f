//! One finding for each block whose updates do harm.

use indexmap::IndexSet;

use super::scope::{Flagged, Scope};
use crate::analysis::matching::group;
use crate::analysis::updates::{self, Harm, Update};
use crate::base::words::listed;
use crate::change::model::Action;
use crate::finding::Finding;

/// A harm in words, with the path of the argument behind it.
type Described<'a> = (&'a Update, [String; 2], &'a str);

/// `describe` words the harms that are the rule's: what goes, and more about it. `start` makes a
/// finding from its subject, all that goes, and whether that is certain.
pub fn flag(
    scope: &Scope<'_>,
    describe: impl Fn(&Harm) -> Option<[String; 2]>,
    start: impl Fn(&str, &str, bool) -> Finding,
) -> Vec<Flagged> {
    let open = scope.updates().iter().filter(|update| scope.has(update.number));
    let all = open.flat_map(|update| update.harms.iter().map(move |harm| (update, harm)));
    let harms = Vec::from_iter(
        all.filter_map(|(update, (harm, path))| Some((update, describe(harm)?, &**path))),
    );
    let blocks = group(&harms, |(update, ..)| {
        let change = scope.change(update.number);
        (change.address.module(), change.block, update.is_certain)
    });
    let flag = |((.., is_certain), harms): ((_, _, bool), Vec<&Described<'_>>)| {
        let mut numbers = Vec::from_iter(harms.iter().map(|(update, ..)| update.number));
        numbers.dedup();
        let (address, subject) = scope.subject(numbers[0], numbers.len());
        let lost: IndexSet<&String> = harms.iter().map(|(_, [what, _], _)| what).collect();
        let mut finding = start(&subject, &listed(lost.into_iter().cloned()), is_certain);
        let remedies = std::mem::take(&mut finding.message.remedies);
        finding = finding.about(&address).table(&harms, |(update, [what, more], _)| {
            let words = if more.is_empty() { what.clone() } else { format!("{what}, {more}") };
            [scope.row(update.number), vec![words]].concat()
        });
        let origins: IndexSet<String> =
            harms.iter().filter_map(|(update, _, path)| origin(scope, update, path)).collect();
        finding = origins.into_iter().fold(finding, Finding::text);
        finding.message.remedies = remedies;
        Flagged::losing(finding, numbers)
    };
    blocks.into_iter().map(flag).collect()
}

/// Where the new value comes from, if the edit may not show that.
fn origin(scope: &Scope<'_>, update: &Update, path: &str) -> Option<String> {
    let change = scope.change(update.number);
    if update.undoes_drift {
        return Some("The present setting was made outside Terraform, and this plan undoes it. To keep it, write it into the code.".to_owned());
    }
    if change.action == Action::Delete {
        return Some("The resource is destroyed, and the object that it is for stays.".to_owned());
    }
    let (call, variable) =
        updates::module_default(&scope.plan.wiring, scope.plan.text(change.block), path)?;
    Some(format!(
        "The new value is the default of the variable `{variable}`, which {call} does not set."
    ))
}
