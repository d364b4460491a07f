//! The rules: pure functions from plain data to findings.

pub mod blocks;
pub mod changes;
pub mod displaced;
pub mod explain;
pub mod explained;
pub mod keys;
pub mod lint;
pub mod options;
pub mod remembered;

/// Those whose severity `.guard.toml` may set.
pub fn rules_with_settings() -> Vec<crate::finding::rule::Rule> {
    let of_changes = changes::CHECKS.iter().flat_map(|(rules, _)| *rules).copied();
    let others = [
        changes::between_states::RULE,
        blocks::state_left_behind::RULE,
        crate::finding::rule::Rule::UNUSED_APPROVAL,
    ];
    of_changes.chain(blocks::RULES).chain(lint::rules()).chain(others).collect()
}
