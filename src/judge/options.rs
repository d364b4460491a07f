//! What a judge is told: what to look for, and whom to ask whether an object may go.

use std::collections::BTreeMap;

use crate::base::address::Address;
use crate::base::pattern::Patterns;
use crate::base::words::quoted;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Severity};

#[derive(Clone, Default)]
pub struct Options {
    pub protect: Patterns,
    pub ignore: Patterns,
    pub max_destroy: Option<usize>,
    pub refactor: bool,
    pub severities: Severities,
}

/// An object that something happens to.
pub struct Candidate<'a> {
    pub address: &'a Address,
    /// Where state has it, before any `moved` block.
    pub stored: &'a Address,
    /// What it was called, as far as the judge knows.
    pub names: Vec<&'a str>,
    /// It is destroyed, and does not merely go with another object whose name it carries.
    pub is_lost: bool,
}

/// How far an object is approved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leave {
    None,
    /// It may be destroyed, replaced or relabelled.
    Loss,
    Anything,
}

pub trait Approver: Sync {
    /// One answer for each.
    fn leave(&self, candidates: &[Candidate<'_>]) -> Vec<Leave>;

    /// False spares the judge from listing the candidates.
    fn approves_any(&self) -> bool;
}

/// Approves nothing.
#[cfg(test)]
impl Approver for () {
    fn leave(&self, candidates: &[Candidate<'_>]) -> Vec<Leave> {
        vec![Leave::None; candidates.len()]
    }

    fn approves_any(&self) -> bool {
        false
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
