//! `stateful_destroy`: an object that the guard remembers is now unknown, or its key is gone.

use std::collections::BTreeSet;

use super::objects::{Presence, Watched};
use crate::base::words::{count, listed, visible};
use crate::change::code::outline::Watcher;
use crate::change::code::predict;
use crate::change::model::{Action, Change, Plan, argument};
use crate::change::snapshot::Snapshot;
use crate::change::texts::Text;
use crate::judge::changes::{Context, causes, fingerprint};
use crate::judge::explained::Explained;
use crate::judge::finding::Finding;
use crate::judge::options::{Approver, Options};
use crate::judge::rule::Rule;
use crate::knowledge::{forcing, naming, stateful};

const OTHER_CAUSES: &str = "guard sees no such edit in the code. So it is a value that guard does not know, such as a \
    data source's or one that is unknown until apply, or else -replace, a taint, a provider upgrade, or a deletion outside Terraform.";

/// One finding has them all, since one edit often replaces several.
pub fn find(
    mut old: Watched,
    mut new: Watched,
    options: &Options,
    approver: &dyn Approver,
) -> Option<Finding> {
    let mut known = old.objects.keys().chain(old.snapshot.inventory.objects.keys());
    if known.all(|address| {
        new.stays(address) || !(old.stays(address) || old.snapshot.leaves_to_watch(address))
    }) {
        return None;
    }
    Snapshot::reconcile(&mut old.snapshot, &mut new.snapshot);
    let told = told_by_guard_config(&old.snapshot, &new.snapshot, options);
    old.learn_keys();
    new.learn_keys();
    let mut plan = predict::plan(old.snapshot.side(), new.snapshot.side());
    let mut lost = Vec::new();
    for (change, number) in plan.changes.iter_mut().zip(0..) {
        let is_anothers = told.covers(&change.address)
            || told.covers(change.stored_address())
            || [&old, &new].iter().all(|side| {
                side.snapshot
                    .outline
                    .code(&change.address)
                    .is_some_and(|code| code.watcher == Watcher::Instances)
            });
        match real_action(change, &old, &new).filter(|_| !is_anothers) {
            Some(action) => {
                change.action = action;
                lost.push(number);
            }
            None => change.action = Action::Untargeted,
        }
    }
    let context = Context::new(&plan, options, approver);
    // A replica is watched with its kind, and holds no data of its own.
    let is_a_copy = |number| {
        stateful::is_listed(context.change(number).address.resource_type())
            && !context.holds_data(number)
    };
    lost.retain(|&number| {
        !context.is_excused(number) && context.loses(number) && !is_a_copy(number)
    });
    let mut finding = finding(&context, &lost)?;
    causes::explain(&context, std::slice::from_mut(&mut finding), || None);
    Some(finding)
}

/// The objects in the errors of `guard_config`, which has been planned first, and has let them pass.
fn told_by_guard_config(old: &Snapshot, new: &Snapshot, options: &Options) -> Explained {
    let errors = crate::judge::snapshot::of_code(old, new, options, &())
        .into_iter()
        .filter(Finding::is_error);
    errors.flat_map(|finding| finding.losses).map(|loss| loss.address).collect()
}

fn real_action(change: &Change, old: &Watched, new: &Watched) -> Option<Action> {
    let is_remembered = change.is_stored() && old.stays(change.stored_address());
    // An entry goes blind when an upgrade renames the output, and then only the code tells.
    let is_predicted = change.action == Action::Replace
        && !old.snapshot.is_outdated
        && old.snapshot.leaves_to_watch(change.stored_address())
        && new.snapshot.leaves_to_watch(&change.address);
    // No other guard sees one of those go.
    let has_unknown_keys = new.snapshot.inventory.is_uncertain(&change.address)
        && !matches!(change.action, Action::Delete | Action::Forget);
    match new.objects.get(&change.address) {
        _ if is_predicted && !new.stays(&change.address) => Some(Action::Replace),
        _ if !is_remembered || new.snapshot.outline.code(&change.address)?.lifecycle.forgets => {
            None
        }
        Some(Presence::Unknown) => Some(Action::Replace),
        Some(Presence::Absent) if has_unknown_keys => Some(Action::Delete),
        None if has_unknown_keys && new.listed.contains(&change.address.without_keys()) => {
            Some(Action::Delete)
        }
        _ => None,
    }
}

fn finding(context: &Context<'_>, lost: &[usize]) -> Option<Finding> {
    let (plan, first) = (context.plan, context.change(*lost.first()?));
    let changes = || lost.iter().map(|&number| context.change(number));
    let verb = if changes().all(|change| change.action == Action::Replace) {
        "replaced"
    } else {
        "destroyed"
    };
    let title = match lost.len() - 1 {
        0 => format!("{} would be {verb}, with its data", first.address),
        others => format!(
            "{} and {} would be {verb}, with their data",
            first.address,
            count(others, "other object")
        ),
    };
    let is_unexplained =
        changes().any(|change| change.action == Action::Replace && edits(plan, change).is_empty());
    let why = |change: &Change| match (change.action, edits(plan, change)) {
        (Action::Delete, _) => "its key or its output is gone".to_owned(),
        (_, edits) => listed(edits),
    };
    let finding = Finding::error(Rule::STATEFUL_DESTROY, title)
        .about(&first.address)
        .table(lost, |&number| [context.row(number), vec![why(context.change(number))]].concat());
    let finding = match is_unexplained {
        true => finding
            .text(OTHER_CAUSES)
            .remedy("To see which, plan with -out=tfplan, even though that fails, and run:")
            .command("terraform-provider-guard check tfplan"),
        false => finding.remedy("To keep the data, undo that change."),
    };
    let finding = finding.remedy_if(
        verb == "destroyed",
        "Or, if a module has only renamed its output, run `terraform-provider-guard protect --write`.",
    );
    let losses = lost.iter().map(|&number| context.loss(number)).collect();
    Some(Finding { fingerprint: fingerprint::of(context, &finding, &[], lost), losses, ..finding })
}

/// What the code shows. For a type with no table, that is any argument with another value.
fn edits(plan: &Plan, change: &Change) -> BTreeSet<String> {
    if let Some(forced) = &change.forced {
        return forced.reasons.iter().map(ToString::to_string).collect();
    }
    let is_known = forcing::of(change.address.resource_type()).is_some_and(|table| table.is_asked);
    let differs = |path: &Text| !is_known && change.before.get(*path) != change.after.get(*path);
    let paths = change
        .before
        .paths()
        .chain(change.after.paths())
        .filter(differs)
        .map(|path| plan.text(path));
    paths
        .filter(|path| !naming::HANDLES.contains(path))
        .map(|path| format!("{} changes", visible(argument(path))))
        .collect()
}
