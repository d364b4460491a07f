//! The findings of `guard_config`.

use std::collections::BTreeSet;

use super::blocks::Sides;
use super::changes;
use super::finding::{Finding, Severity};
use super::options::{Approver, Options};
use super::rule::Rule;
use crate::base::address::{Address, Quoted};
use crate::base::pattern::Patterns;
use crate::base::words::{by_number, count, listed};
use crate::change::code::predict;
use crate::change::model::Action;
use crate::change::snapshot::Snapshot;

/// `old` is absent on a first plan, and where nothing has changed. `lacked` holds the values that
/// the last apply went without: a new release may need one that the old one did not, and then that
/// must not refuse any of the plans that follow.
pub fn judge(
    old: Option<Snapshot>,
    mut new: Snapshot,
    lacked: &BTreeSet<&str>,
    options: &Options,
    approver: &dyn Approver,
) -> Vec<Finding> {
    let mut findings = Vec::from_iter(missing_values(&new, &options.ignore, lacked));
    let Some(mut old) = old else { return findings };
    Snapshot::reconcile(&mut old, &mut new);
    findings.extend(
        of_code(&old, &new, options, approver)
            .into_iter()
            .map(|finding| allowing_for_the_state(finding, &old, &new)),
    );
    if old.is_outdated { findings.into_iter().map(after_an_upgrade).collect() } else { findings }
}

pub(super) fn of_code(
    old: &Snapshot,
    new: &Snapshot,
    options: &Options,
    approver: &dyn Approver,
) -> Vec<Finding> {
    let sides = Sides { old: old.side(), new: new.side(), is_reusable: false };
    let mut plan = predict::plan(sides.old, sides.new);
    // The other guard sees what really happens. It has no memory of what it is only now told to watch.
    let is_watched = |snapshot: &Snapshot, address: &Address| {
        snapshot.outline.code(address).is_some_and(|code| code.watcher.sees())
    };
    for change in plan.changes.iter_mut().filter(|change| change.forced.is_some()) {
        change.is_watched =
            is_watched(old, change.stored_address()) && is_watched(new, &change.address);
    }
    sides.judge(plan, Vec::new(), options, approver).judgement.findings
}

/// A provider sees no state but its own.
fn allowing_for_the_state(finding: Finding, old: &Snapshot, new: &Snapshot) -> Finding {
    let may_have_moved = |lost: &Address| {
        let is_its_heir = |address: &Address| {
            address.resource_type() == lost.resource_type()
                && !old.inventory.objects.contains_key(address)
        };
        !new.inventory.objects.contains_key(lost) && new.inventory.objects.keys().any(is_its_heir)
    };
    let way = match finding.rule {
        _ if !finding.is_error() => return finding,
        Rule::UNMOVED_RENAME => "The same moved blocks settle that too.",
        Rule::STATEFUL_DESTROY
            if finding.losses.first().is_some_and(|loss| may_have_moved(&loss.address)) =>
        {
            "A moved block for the same move settles that."
        }
        _ => return finding,
    };
    finding.fact(format!("If you have already moved the objects with `state mv`, this plan destroys nothing, which guard cannot see. {way}"))
}

fn after_an_upgrade(finding: Finding) -> Finding {
    if !finding.is_error() {
        return finding;
    }
    finding.with_severity(Severity::Warning).fact(
        "This is only a warning, because another release of guard read the last configuration, and that alone may be the cause. Check the plan before you apply it.",
    )
}

fn missing_values(
    snapshot: &Snapshot,
    ignore: &Patterns,
    lacked_values: &BTreeSet<&str>,
) -> Option<Finding> {
    let missing: Vec<(&String, &Address)> =
        snapshot.missing.iter().filter(|(_, block)| !ignore.cover(&block.to_string())).collect();
    missing.first()?;
    let names = || missing.iter().map(|(name, _)| format!("var.{name}"));
    let width = names().map(|name| name.chars().count() + 2).max()?;
    let lines: String =
        names().map(|name| format!("{:width$} = {name}\n", Quoted(&name).to_string())).collect();
    let finding = Finding::error(Rule::UNVERIFIABLE, format!("guard_config needs the value of {}", listed(names())))
        .identified_by(names())
        .text(format!(
            "{} the keys or the names of objects, and a provider cannot see variables by itself:",
            by_number(missing.len(), "It decides", "They decide")
        ))
        .table(&missing, |(name, block)| vec![format!("var.{name}"), format!("in {block}")])
        .remedy("Add this to values in data \"guard_config\", or let `terraform-provider-guard protect --write` do it:")
        .code(lines);
    let is_new = missing.iter().any(|(name, _)| {
        !lacked_values.contains(name.as_str())
            && !lacked_values.contains(name.split('.').next().unwrap_or_default())
    });
    Some(if is_new { finding } else { finding.with_severity(Severity::Warning) })
}

/// Asks the approver about each object whose replacement only `guard_watch` would see.
pub fn ask_about_watched(snapshot: &Snapshot, options: &Options, approver: &dyn Approver) {
    let nothing = Snapshot::default();
    let mut plan = predict::plan(snapshot.side(), nothing.side());
    for change in
        plan.changes.iter_mut().filter(|change| !snapshot.leaves_to_watch(&change.address))
    {
        change.action = Action::Untargeted;
    }
    changes::Context::new(&plan, options, approver);
}

/// `guard_removed`: nothing would be left to see what happens to the objects.
pub fn removal(snapshot: &Snapshot, options: &Options, approver: &dyn Approver) -> Option<Finding> {
    exposure("guard_config", snapshot, |_| true, options, approver)
}

pub(super) fn exposure(
    guard: &str,
    snapshot: &Snapshot,
    protects: impl Fn(&Address) -> bool,
    options: &Options,
    approver: &dyn Approver,
) -> Option<Finding> {
    let nothing = Snapshot::default();
    let plan = predict::plan(snapshot.side(), nothing.side());
    let context = changes::Context::new(&plan, options, approver);
    let exposed: Vec<&Address> = context
        .unexcused()
        .map(|number| &context.change(number).address)
        .filter(|address| protects(address))
        .collect();
    exposed.first()?;
    let finding = Finding::error(Rule::GUARD_REMOVED, format!("This plan would remove {guard}"))
        .identified_by(exposed.iter().map(ToString::to_string))
        .text(format!("It protects {}, which may be destroyed with it:", count(exposed.len(), "object")))
        .table(&exposed, |address| vec![address.to_string()])
        .remedy("If the guard was renamed, add a moved block for it. To stop guarding and destroy nothing, add a removed block for it with destroy = false. To destroy everything, plan with GUARD_ALLOW_TEARDOWN=1.");
    Some(finding)
}
