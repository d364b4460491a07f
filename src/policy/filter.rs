//! `ignore` and `[rules]`.

use std::collections::BTreeMap;

use crate::base::pattern::Patterns;
use crate::base::words::quoted;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Severity, Subject};
use crate::rules;

#[derive(Clone, Default)]
pub struct Filter {
    pub ignore: Patterns,
    pub severities: Severities,
}

impl Filter {
    pub fn ignores(&self, address: &(impl ToString + ?Sized)) -> bool {
        !self.ignore.is_empty() && self.ignore.cover(&address.to_string())
    }

    pub fn apply(&self, finding: Finding) -> Option<Finding> {
        let by_default =
            Some(finding.severity).filter(|_| !rules::OFF_BY_DEFAULT.contains(&finding.rule));
        let severity = self.severities.0.get(&finding.rule).copied().unwrap_or(by_default)?;
        let is_ignored = matches!(finding.subject, Subject::At(_) | Subject::Named(_))
            && self.ignores(&finding.subject);
        (!is_ignored).then_some(Finding { severity, ..finding })
    }
}

/// The severities that a user has set. `None` turns a rule off.
#[derive(Clone, Default)]
pub struct Severities(pub(super) BTreeMap<Rule, Option<Severity>>);

impl Severities {
    /// How strict it is, and its name. A rule's own findings may be errors or warnings.
    pub fn level(&self, rule: Rule) -> (u8, &'static str) {
        match self.0.get(&rule) {
            Some(None) => (0, "off"),
            None if rules::OFF_BY_DEFAULT.contains(&rule) => (0, "off"),
            Some(Some(Severity::Warning)) => (1, "warning"),
            None => (2, "default"),
            Some(Some(Severity::Error)) => (3, "error"),
        }
    }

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
}
