//! A state that no code manages any more.

use super::Options;
use crate::base::address::Address;
use crate::base::words::{count, listed};
use crate::change::code::backend::Backend;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Subject};
use crate::knowledge::stakes;

pub const RULE: Rule = Rule {
    name: "state_left_behind",
    summary: "A root is deleted, or its backend names another state",
    advice: "Destroy or move the objects first, or migrate the state.",
};

/// No value is shown, as an address may hold a password.
pub fn moved(old: &Backend, new: &Backend) -> Option<Finding> {
    let what = listed(old.differences(new).into_iter().map(str::to_owned));
    let finding = Finding::warning(RULE, "The backend now names another state")
        .about(Subject::Everything)
        .text(format!("It has another {what}. Unless the state moves too, the next plan creates every object again, or destroys what that other state holds."))
        .remedy("Move the state before the next plan:")
        .command("terraform init -migrate-state");
    (!what.is_empty()).then(|| finding.identified_by([&what]))
}

/// `what` is "root", "unit" or "environment".
pub fn deleted(what: &str, mut objects: Vec<&Address>, options: &Options) -> Option<Finding> {
    let holds_data = |address: &Address| stakes::holds_data(address, &options.protect);
    objects.sort_by_key(|address| !holds_data(address));
    objects.first()?;
    let finding = Finding::warning(RULE, format!("This {what} is deleted, and its state may still hold {}", count(objects.len(), "object")))
        .about(Subject::Everything)
        .identified_by(objects.iter().map(ToString::to_string))
        .table(&objects, |address| vec![address.to_string(), if holds_data(address) { "holds data" } else { "" }.to_owned()])
        .remedy(match what {
            "unit" => "Terragrunt destroys these if it runs with a git filter and --filter-allow-destroy, and otherwise leaves them unmanaged. Import those that must stay elsewhere, and destroy the rest first.",
            _ => "Deleting the code destroys nothing, and leaves these unmanaged. Destroy them first, or import them elsewhere.",
        });
    Some(finding)
}
