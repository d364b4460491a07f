//! What goes into the fingerprint of a finding about a plan.

use std::fmt::Write;

use crate::analysis::changes::Analysis;
use crate::change::model::{Action, Change, Plan, SEPARATOR};
use crate::change::texts::Text;
use crate::finding::Finding;
use crate::finding::fingerprint::{Domain, Fingerprint};
use crate::knowledge::firewall;

/// `numbers` are the changes that the finding is about.
pub fn of(
    analysis: &Analysis<'_>,
    finding: &Finding,
    more: &[String],
    numbers: &[usize],
) -> Fingerprint {
    let Analysis { plan, matching, .. } = analysis;
    let mut digest = finding.rule.digest().with([finding.subject.to_string()]).with(more);
    // The CLIs need not list changes in the same order.
    let mut changes: Vec<(&Change, usize)> =
        numbers.iter().filter_map(|&number| Some((plan.changes.get(number)?, number))).collect();
    changes.sort_by_cached_key(|(change, _)| {
        (&change.address, change.deposed, plan.printable_id(change))
    });
    changes.dedup_by_key(|(_, number)| *number);
    let mut written = String::new();
    for (change, number) in changes {
        let slot = matching.matches[number].filter(|found| !found.ambiguous);
        let destination = slot.and_then(|found| plan.changes.get(found.slot));
        let addresses = [
            Some(change.stored_address()),
            Some(&change.address),
            destination.map(|slot| &slot.address),
        ];
        for address in addresses {
            written.clear();
            if let Some(address) = address {
                write!(written, "{address}").ok();
            }
            digest = digest.with([&written]);
        }
        digest = digest
            .with([verb(change), plan.printable_id(change).unwrap_or_default()])
            .with([matching.name_or_id(number).unwrap_or_default()])
            .with(edits(plan, change).into_iter().flatten());
        if !plan.is_predicted || finding.rule == crate::rules::open_ingress::RULE {
            digest = digest.with(openings(plan, change));
        }
    }
    Fingerprint::new(Domain::Change, digest)
}

impl Plan {
    /// The `id` that state holds, unless it is a secret.
    pub fn printable_id(&self, change: &Change) -> Option<&str> {
        self.printable(change.before.get(self.id_path()?)?)
    }
}

fn verb(change: &Change) -> &'static str {
    match change.action {
        _ if change.deposed => "deposed",
        Action::NoOp | Action::Untargeted => "keep",
        Action::Create => "create",
        Action::Update => "update",
        Action::Replace => "replace",
        Action::Delete => "delete",
        Action::Forget => "forget",
    }
}

/// Each path that the plan sets to another known value, with both values. The rest is left out,
/// since a refresh may change it at any time, as it does a database's last backup time.
fn edits<'a>(plan: &'a Plan, change: &Change) -> Vec<[&'a str; 3]> {
    if !change.is_declared() {
        return Vec::new();
    }
    let shown = |value: Option<Text>| value.map_or(Some(""), |value| plan.printable(value));
    let edit = |path: Text| {
        let (before, after) = (change.before.get(path), change.after.get(path));
        if before == after || (after.is_none() && plan.is_unknown(change, path)) {
            return None;
        }
        let path = plan.text(path);
        Some(match (shown(before), shown(after)) {
            (Some(before), Some(after)) if !plan.secrets.are_in(path) => [path, before, after],
            // Only the argument is named: the keys below it may be secrets too.
            _ => [path.split(SEPARATOR).next()?, "", ""],
        })
    };
    let added = change.after.paths().filter(|&path| change.before.get(path).is_none());
    let mut edits: Vec<_> = change.before.paths().chain(added).filter_map(edit).collect();
    edits.sort_unstable();
    edits.dedup();
    edits
}

/// Inline rules are lists, of which a change's flat values keep nothing that is stable.
fn openings(plan: &Plan, change: &Change) -> Vec<String> {
    let Some(layout) = firewall::layout_of(change.address.resource_type()) else {
        return Vec::new();
    };
    let mut after = change.sides().map(|sides| sides.after).unwrap_or_default();
    if !plan.is_predicted {
        layout.unset_omitted(&mut after, |_| true);
    }
    let openings = layout.openings(&after).into_iter().map(|opening| {
        let ends = opening.ports.iter().flat_map(|ports| [ports.start(), ports.end()]);
        let is_shown = |port: &String| !opening.is_sensitive && !plan.secrets.are_in(port);
        let ends: Vec<String> = ends.map(u16::to_string).filter(is_shown).collect();
        format!("{} {} {}", opening.source as u8, opening.protocol, ends.join("-"))
    });
    let mut openings: Vec<String> = openings.collect();
    openings.sort_unstable();
    openings
}
