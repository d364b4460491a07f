//! `--approve`, and `approve` in the settings.

use std::collections::HashSet;

use crate::base::words::quoted;
use crate::judge::finding::{Finding, Severity};
use crate::judge::fingerprint::{Approved, Subject};
use crate::judge::rule::{Rule, Severities};

#[derive(clap::Args)]
#[group(id = "approvals")]
pub struct Argument {
    /// Accept the finding with this fingerprint
    #[arg(long, value_name = "FINGERPRINT", value_delimiter = ',')]
    approve: Vec<String>,
}

/// Takes approved findings out of a run, and remembers which approvals did so.
pub struct Approvals {
    flags: Approved,
    used: HashSet<String>,
}

impl Approvals {
    pub fn new(argument: &Argument) -> Self {
        Self { flags: Approved::new(&argument.approve), used: HashSet::new() }
    }

    /// It comes after all rules have run, so no rule takes up what another's finding explained.
    pub fn accept(&mut self, findings: &mut Vec<Finding>, settings: &Approved) {
        findings.retain(|Finding { fingerprint, approvable, .. }| {
            let accepted =
                *approvable && (self.flags.has(fingerprint) || settings.has(fingerprint));
            self.used.extend(accepted.then(|| fingerprint.to_string()));
            !accepted
        });
    }

    pub fn unused_flags(&self, severities: &Severities) -> Vec<Finding> {
        self.unused(self.flags.entries(), "--approve", severities)
    }

    /// The entries that are another command's are left to it.
    pub fn unused_settings(
        &self,
        settings: &Approved,
        subject: Subject,
        severities: &Severities,
    ) -> Vec<Finding> {
        let own =
            settings.entries().filter(|entry| Subject::of(entry).is_none_or(|of| of == subject));
        self.unused(own, "The approve entry", severities)
    }

    fn unused<'a>(
        &self,
        entries: impl Iterator<Item = &'a str>,
        source: &str,
        severities: &Severities,
    ) -> Vec<Finding> {
        let warning = |entry: &str| {
            let title = format!("{source} {} accepts nothing", quoted(entry));
            let finding = Finding::error(Rule::UnusedApproval, title)
                .with_severity(Severity::Warning)
                .identified_by([entry])
                .text("No finding has this fingerprint. If it has been applied or fixed, remove the approval.");
            severities.apply(Finding { address: "*".to_owned(), approvable: false, ..finding })
        };
        entries.filter(|entry| !self.used.contains(*entry)).filter_map(warning).collect()
    }
}
