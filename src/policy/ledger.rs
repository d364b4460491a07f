//! All that speaks for one unit, and what of it has been used.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use jiff::ToSpan;
use jiff::civil::Date;

use super::approval::Approval;
use super::list::{List, Naming};
use crate::base::words::{listed, quoted};
use crate::finding::{Finding, Subject, Terms};
use crate::judge::options::{Approver, Candidate, Leave, Options};

/// How long a printed approval holds.
const DAYS_OFFERED: i32 = 7;

#[derive(Default)]
pub struct Policy {
    pub options: Options,
    pub lists: Vec<Arc<List>>,
    /// Nothing where `[[approval]]` entries are not read.
    pub standing: Option<Standing>,
}

/// The `[[approval]]` entries that hold for one root today.
pub struct Standing {
    /// By the last block of their address, so that an object is held against few.
    by_block: HashMap<String, Vec<Approval>>,
    terms: Terms,
    used: Mutex<BTreeSet<Approval>>,
}

impl Standing {
    /// See [`Approval::holds`] for the `approvals`. `root` is the unit's folder from the settings file, if that is known.
    pub fn new<'a>(
        approvals: impl IntoIterator<Item = &'a Approval>,
        root: Option<String>,
        today: Date,
    ) -> Self {
        let mut by_block: HashMap<String, Vec<Approval>> = HashMap::default();
        for approval in approvals {
            by_block
                .entry(approval.address.last_block().to_owned())
                .or_default()
                .push(approval.clone());
        }
        let terms = Terms {
            root: root.filter(|root| root != "."),
            until: today.saturating_add(DAYS_OFFERED.days()),
        };
        Self { by_block, terms, used: Mutex::default() }
    }

    fn covers(&self, object: &Candidate<'_>) -> bool {
        let steps = object.address.steps().iter().chain(object.stored.steps());
        let mut near = steps.filter_map(|step| self.by_block.get(step.block.as_str())).flatten();
        let found = near.find(|approval| approval.fits(object));
        self.used.lock().unwrap_or_else(PoisonError::into_inner).extend(found.cloned());
        found.is_some()
    }
}

impl Approver for Policy {
    fn leave(&self, candidates: &[Candidate<'_>]) -> Vec<Leave> {
        let stands =
            |object| self.standing.as_ref().is_some_and(|standing| standing.covers(object));
        let mut leave = Vec::from_iter(
            candidates.iter().map(|object| if stands(object) { Leave::Loss } else { Leave::None }),
        );
        for list in self.object_lists() {
            let covered = leave.iter_mut().zip(list.cover(candidates));
            covered
                .filter(|(_, is_covered)| *is_covered)
                .for_each(|(leave, _)| *leave = Leave::Anything);
        }
        leave
    }

    fn approves_any(&self) -> bool {
        self.object_lists().next().is_some()
            || self.standing.as_ref().is_some_and(|standing| !standing.by_block.is_empty())
    }
}

impl Policy {
    fn object_lists(&self) -> impl Iterator<Item = &Arc<List>> {
        self.lists
            .iter()
            .filter(|list| list.naming != Naming::Fingerprint && !list.entries.is_empty())
    }

    /// The findings that no fingerprint approves, each with its way out. This comes after all rules
    /// have run, so that no rule takes up what another's finding explained.
    pub fn standing_findings(&self, findings: impl IntoIterator<Item = Finding>) -> Vec<Finding> {
        let is_accepted = |finding: &Finding| {
            // Every list is asked, so that none takes its entry for unused.
            finding.approvable
                && self.lists.iter().filter(|list| list.accepts(&finding.fingerprint)).count() > 0
        };
        let mut ambiguous = Vec::new();
        for list in self.object_lists() {
            let used = list.used();
            ambiguous.extend(
                used.iter()
                    .filter(|(_, types)| types.len() > 1)
                    .map(|(entry, types)| (entry.clone(), types.clone())),
            );
        }
        let open = findings.into_iter().filter(|finding| !is_accepted(finding)).map(|finding| {
            let terms = self.standing.as_ref().map(|standing| standing.terms.clone());
            ambiguous.iter().fold(Finding { terms, ..finding }, |finding, (entry, types)| {
                with_ambiguity(finding, entry, types)
            })
        });
        open.collect()
    }

    pub(super) fn used_approvals(&self) -> BTreeSet<Approval> {
        let used = self
            .standing
            .as_ref()
            .map(|standing| standing.used.lock().unwrap_or_else(PoisonError::into_inner).clone());
        used.unwrap_or_default()
    }
}

fn with_ambiguity(finding: Finding, entry: &str, types: &BTreeSet<String>) -> Finding {
    let is_concerned = finding.subject == Subject::Guard
        || finding.losses.iter().any(|loss| types.contains(loss.address.resource_type()));
    if !(finding.is_error() && is_concerned) {
        return finding;
    }
    finding.fact(format!(
        "{} in allow_destroy fits objects of several types, {}, so it approves none. Approve each by itself.",
        quoted(entry),
        listed(types.iter().cloned())
    ))
}
