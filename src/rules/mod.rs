//! One file for each page of `docs/rules/`. `on_changes` and `on_code` list those that judge a plan
//! and one revision. The other orders are here.

pub mod changed_keys;
pub mod critical_destroy;
pub mod destroy;
pub mod dropped_move;
pub mod fixed_name;
pub mod guard_removed;
pub mod index_shift;
pub mod invalid_key;
pub mod keyed_splat;
pub mod legacy_splat;
pub mod loosened_settings;
pub mod lossy_update;
pub mod mass_destroy;
pub mod missing_key;
pub mod moved_between_states;
pub mod needless_replacement;
pub mod not_a_refactor;
pub mod on_changes;
pub mod on_code;
pub mod open_ingress;
pub mod positional_count;
pub mod positional_key;
pub mod positional_reference;
pub mod positional_value;
pub mod protected_destroy;
pub mod removed_block;
pub mod reordered_output;
pub mod safeguard_removed;
pub mod shared;
pub mod shared_object;
pub mod state_left_behind;
pub mod stateful_destroy;
#[cfg(test)]
pub mod tests;
pub mod too_few_keys;
pub mod unchecked_switch;
pub mod unmoved_rename;
pub mod unstable_argument;
pub mod unstable_key;
pub mod unused_approval;
pub mod unverifiable;
pub mod value_shift;
pub mod vanished_object;
pub mod wrong_move;

use crate::analysis::displacements::Kind;
use crate::analysis::keys::{Expectation, Missing};
use crate::analysis::remembered;
use crate::analysis::revisions::comparison::Comparison;
use crate::base::address::{Address, AddressSet};
use crate::finding::rule::Rule;
use crate::finding::{Finding, Severity};
pub use shared::scope::Options;

pub const OFF_BY_DEFAULT: [Rule; 2] = [unchecked_switch::RULE, legacy_splat::RULE];
/// The object is still wanted, at another address.
pub const DISPLACEMENTS: [Rule; 3] = [index_shift::RULE, unmoved_rename::RULE, wrong_move::RULE];
/// They know that objects go, and not why.
pub const PLAIN_LOSSES: [Rule; 4] =
    [stateful_destroy::RULE, critical_destroy::RULE, protected_destroy::RULE, mass_destroy::RULE];

/// Those whose severity `.guard.toml` may set.
pub fn with_settings() -> Vec<Rule> {
    let others = [
        changed_keys::RULE,
        dropped_move::RULE,
        guard_removed::RULE,
        lossy_update::RULE,
        moved_between_states::RULE,
        needless_replacement::RULE,
        not_a_refactor::RULE,
        open_ingress::RULE,
        removed_block::RULE,
        reordered_output::RULE,
        safeguard_removed::RULE,
        shared_object::RULE,
        state_left_behind::RULE,
        unused_approval::RULE,
        unverifiable::RULE,
        value_shift::RULE,
        vanished_object::RULE,
    ];
    [&DISPLACEMENTS[..], &PLAIN_LOSSES, &others, &on_code::rules()].concat()
}

/// For inputs that are not at hand. The rules on changes have found the `displaced` blocks at other
/// addresses, and have said something of the `reported` ones.
pub fn on_blocks(
    comparison: &Comparison<'_>,
    displaced: &AddressSet,
    reported: &AddressSet,
) -> Vec<Finding> {
    let removed = |block: &Address, gone: Vec<_>| {
        let removal = comparison.removal(block, &gone, reported)?;
        stateful_destroy::of_removed_block(comparison, &removal)
            .or_else(|| removed_block::of_block(comparison, &removal))
    };
    let mut findings: Vec<Finding> = Vec::new();
    for site in comparison.sites(displaced) {
        let is_minor = comparison.is_minor(&site);
        if is_minor && site.objects().all(|object| reported.covers(&object.from)) {
            continue;
        }
        let ((renamed, gone), earlier) = (site.renamed_and_gone(displaced), findings.len());
        if let Some(finding) = wrong_move::of_block(comparison, &site) {
            findings.push(finding);
        } else if renamed.is_empty() {
            let gone = gone.into_values().flatten().collect();
            findings.extend(
                changed_keys::of_block(comparison, &site).or_else(|| removed(site.block, gone)),
            );
        } else {
            // A new address for one block of a module says nothing about its other blocks.
            findings.extend(unmoved_rename::of_block(comparison, &site, displaced));
            findings
                .extend(gone.into_iter().filter_map(|(block, objects)| removed(&block, objects)));
        }
        if is_minor {
            findings[earlier..].iter_mut().for_each(|finding| finding.severity = Severity::Warning);
        }
    }
    findings
}

/// These come after [`on_blocks`].
pub fn on_other_blocks(comparison: &Comparison<'_>, reported: &AddressSet) -> Vec<Finding> {
    let switched_off = comparison.switched_off(reported).into_iter();
    let switched_off = switched_off.map(|facts| {
        stateful_destroy::of_other_values(&facts).unwrap_or_else(|| removed_block::of_call(&facts))
    });
    switched_off
        .chain(dropped_move::find(comparison))
        .chain(unverifiable::of_calls(comparison))
        .collect()
}

/// `is_settled` if the `guard_instances` has no unknown input.
pub fn on_instances(
    comparison: &remembered::comparison::Comparison<'_>,
    is_settled: bool,
) -> Vec<Finding> {
    let displaced = comparison.displaced();
    let displacements = displaced.iter().map(|(kind, objects)| {
        let finding = match kind {
            Kind::Shift => index_shift::remembered(comparison, objects),
            Kind::Rename => unmoved_rename::remembered(comparison, objects),
            Kind::WrongMove => wrong_move::remembered(comparison, objects),
        };
        shared::displacement::finish_remembered(finding, objects)
    });
    let lost = destroy::remembered(comparison, displaced.contains_key(&Kind::Shift));
    let mut findings = Vec::from_iter(
        unverifiable::remembered(comparison).into_iter().chain(displacements).chain(lost),
    );
    shared::guard_fingerprint::tie_to_guard(
        &mut findings,
        comparison.memory,
        comparison.planned,
        is_settled,
    );
    findings
}

pub fn on_keys(expectation: &Expectation, missing: &Missing<'_>) -> Vec<Finding> {
    let findings = [
        missing_key::find(expectation, missing),
        invalid_key::find(expectation),
        too_few_keys::find(expectation),
        unverifiable::of_keys(expectation),
    ];
    findings.into_iter().flatten().collect()
}
