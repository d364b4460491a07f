//! The rules of `guard_watch`, which sees what Terraform really planned.

mod losses;
mod objects;
mod unwatched;

use super::finding::Finding;
use super::options::{Approver, Options};
pub use objects::{Entry, Presence, Watched};

/// `old` is absent on a first plan.
pub fn judge(
    old: Option<Watched>,
    new: Watched,
    options: &Options,
    approver: &dyn Approver,
) -> Vec<Finding> {
    let warning = unwatched::find(&new, options);
    old.and_then(|old| losses::find(old, new, options, approver))
        .into_iter()
        .chain(warning)
        .collect()
}

/// `guard_removed`: nothing would be left to see a replacement.
pub fn removal(stored: &Watched, options: &Options, approver: &dyn Approver) -> Option<Finding> {
    let has_any = stored.objects.values().any(|presence| *presence == Presence::Stays);
    let finding = super::snapshot::exposure(
        "guard_watch",
        &stored.snapshot,
        |address| {
            stored.stays(address) || (has_any && stored.snapshot.inventory.is_uncertain(address))
        },
        options,
        approver,
    )?;
    Some(finding.fact("`destroy -target` of anything that guard_watch depends on removes it too, even if that holds no data."))
}
