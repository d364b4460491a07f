//! The rules' names, which are part of the public contract, and their severities.

use std::collections::BTreeMap;

use super::finding::{Finding, Severity};
use crate::base::words::quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rule {
    Unverifiable,
    WrongMove,
    IndexShift,
    ValueShift,
    UnmovedRename,
    Destroy,
    GuardRemoved,
    UnusedApproval,
    MissingKey,
    InvalidKey,
    TooFewKeys,
    PositionalCount,
    PositionalKey,
    PositionalValue,
    UnstableKey,
    KeyedSplat,
    PositionalReference,
    UncheckedSwitch,
    LegacySplat,
    StatefulDestroy,
    MassDestroy,
    OpenIngress,
    NotARefactor,
    ChangedKeys,
    RemovedBlock,
    DroppedMove,
    MovedBetweenStates,
}

impl Rule {
    pub fn name(self) -> &'static str {
        self.name_and_summary().0
    }

    pub fn summary(self) -> &'static str {
        self.name_and_summary().1
    }

    fn name_and_summary(self) -> (&'static str, &'static str) {
        match self {
            Self::Unverifiable => ("unverifiable", "The verdict depends on an unknown value"),
            Self::WrongMove => ("wrong_move", "A moved block takes an object to another's address"),
            Self::IndexShift => ("index_shift", "Objects slide to other indexes or keys"),
            Self::ValueShift => {
                ("value_shift", "An object is replaced because it takes a sibling's value")
            }
            Self::UnmovedRename => {
                ("unmoved_rename", "An object has a new address and no moved block")
            }
            Self::Destroy => ("destroy", "A guarded object is destroyed or replaced"),
            Self::GuardRemoved => ("guard_removed", "A guard is removed while it protects objects"),
            Self::UnusedApproval => ("unused_approval", "An approval approves nothing"),
            Self::MissingKey => ("missing_key", "A set lacks a key"),
            Self::InvalidKey => ("invalid_key", "A key is duplicate, blank, null or misnamed"),
            Self::TooFewKeys => ("too_few_keys", "A set is too small"),
            Self::PositionalCount => {
                ("positional_count", "Instances take their identity from a list by count.index")
            }
            Self::PositionalKey => ("positional_key", "for_each is keyed by list position"),
            Self::PositionalValue => {
                ("positional_value", "A keyed block has an argument made from a list position")
            }
            Self::UnstableKey => {
                ("unstable_key", "for_each is keyed by a computed or changing value")
            }
            Self::KeyedSplat => ("keyed_splat", "A for_each block is used as a list"),
            Self::PositionalReference => {
                ("positional_reference", "A reference depends on the order of a list")
            }
            Self::UncheckedSwitch => {
                ("unchecked_switch", "[0] is taken of a block that may be switched off")
            }
            Self::StatefulDestroy => ("stateful_destroy", "An object that holds data is destroyed"),
            Self::MassDestroy => {
                ("mass_destroy", "A collection is emptied, or too much is destroyed")
            }
            Self::OpenIngress => ("open_ingress", "A port is newly open to the world"),
            Self::ChangedKeys => ("changed_keys", "A block's keys change for the same inputs"),
            Self::RemovedBlock => ("removed_block", "A block goes with no removed or moved block"),
            Self::MovedBetweenStates => (
                "moved_between_states",
                "An object is destroyed in one plan and created in another",
            ),
            Self::DroppedMove => ("dropped_move", "A reusable module loses a moved block"),
            Self::NotARefactor => ("not_a_refactor", "A refactor does more than move objects"),
            Self::LegacySplat => ("legacy_splat", "The splat syntax of Terraform 0.11"),
        }
    }

    /// The one of `known` with this name.
    pub fn named(name: &str, known: &[Self]) -> Result<Self, String> {
        known.iter().copied().find(|rule| rule.name() == name).ok_or_else(|| {
            let names: Vec<&str> = known.iter().map(|rule| rule.name()).collect();
            format!("there is no rule {}; the rules are {}", quoted(name), names.join(", "))
        })
    }
}

/// The severities that a user has set. `None` turns a rule off.
#[derive(Clone, Default)]
pub struct Severities(BTreeMap<Rule, Option<Severity>>);

impl Severities {
    pub fn set(&mut self, name: &str, level: &str, known: &[Rule]) -> Result<(), String> {
        let rule = Rule::named(name, known)?;
        let severity = match level.to_lowercase().as_str() {
            "error" => Some(Severity::Error),
            "warning" => Some(Severity::Warning),
            "off" => None,
            _ => {
                return Err(format!(
                    "{name} is set to {}; write \"error\", \"warning\" or \"off\"",
                    quoted(level)
                ));
            }
        };
        self.0.insert(rule, severity);
        Ok(())
    }

    pub fn is_on(&self, rule: Rule, by_default: bool) -> bool {
        self.0.get(&rule).map_or(by_default, Option::is_some)
    }

    pub fn apply(&self, finding: Finding) -> Option<Finding> {
        let severity = self.0.get(&finding.rule).copied().unwrap_or(Some(finding.severity))?;
        Some(finding.with_severity(severity))
    }
}
