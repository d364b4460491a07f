//! From the judged units of one run to its decision.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use foldhash::HashSet;

use super::Unit;
use super::approval::Terms;
use super::list::Used;
use crate::analysis::between_states;
use crate::base::failure::Failure;
use crate::base::words::{listed, quoted};
use crate::finding::{Finding, Severity, Subject};
use crate::rules::{PLAIN_LOSSES, moved_between_states, not_a_refactor, unverifiable};

#[derive(Clone, Default)]
pub struct Decision {
    pub findings: Vec<Reported>,
    /// What could not be judged.
    pub failures: Vec<Failure>,
    pub used: Used,
    /// How many findings the settings and approvals have kept out.
    pub hidden: usize,
    /// What was looked at, such as "3 modules".
    pub scope: String,
    /// The file to point at for a finding that has no location.
    pub subject: String,
    pub plans: Vec<PlanSummary>,
    /// Those are roots.
    pub is_of_roots: bool,
}

/// One of several plans.
#[derive(Clone, serde::Serialize)]
pub struct PlanSummary {
    #[serde(rename = "plan")]
    pub name: String,
    #[serde(skip)]
    pub root: Option<RootName>,
    /// What it holds, such as "3 resource instances: 1 to create".
    #[serde(rename = "summary")]
    pub scope: String,
    /// It could be read, and did not error.
    #[serde(rename = "complete")]
    pub is_complete: bool,
}

/// A finding that nothing approves, and where it was found.
#[derive(Clone, Debug, PartialEq)]
pub struct Reported {
    pub finding: Finding,
    /// Which of several plans it is in.
    pub plan: Option<String>,
    /// Or which of several roots. `plan` then has this in words.
    pub root: Option<RootName>,
    /// For an `[[approval]]` of its losses, where the settings can hold one.
    pub terms: Option<Terms>,
}

impl Deref for Reported {
    type Target = Finding;

    fn deref(&self) -> &Finding {
        &self.finding
    }
}

impl From<Finding> for Reported {
    fn from(finding: Finding) -> Self {
        Self { finding, plan: None, root: None, terms: None }
    }
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct RootName {
    /// From the folder that the user named.
    pub root: String,
    pub environment: Option<String>,
}

impl fmt::Display for RootName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.root)?;
        self.environment.iter().try_for_each(|name| write!(f, " ({name})"))
    }
}

/// The scope is that of the last unit, which the caller corrects if there are several.
pub fn decide(units: impl IntoIterator<Item = Unit>) -> Decision {
    let (mut units, mut decision) = (Vec::from_iter(units), Decision::default());
    if units.iter().filter(|unit| unit.plan.is_some()).count() > 1 {
        link(&mut units);
    }
    for unit in &mut units {
        decision.findings.extend(unapproved(unit));
        decision.plans.extend(unit.plan.clone().map(|name| PlanSummary {
            name,
            root: unit.root.clone(),
            scope: unit.scope.clone(),
            is_complete: unit.failures.is_empty(),
        }));
        decision.hidden += unit.hidden;
        decision.failures.append(&mut unit.failures);
        decision.used.entries.extend(std::mem::take(&mut unit.used.entries));
        decision.used.approvals.extend(std::mem::take(&mut unit.used.approvals));
        decision.scope = std::mem::take(&mut unit.scope);
    }
    // What could not be judged might have used any approval.
    if decision.failures.is_empty() {
        let (mut seen, mut told) = (HashSet::default(), HashSet::default());
        for Unit { policy, .. } in units {
            let lists = policy.lists.iter().filter(|list| seen.insert(Arc::as_ptr(list)));
            let mut unused = Vec::from_iter(lists.flat_map(|list| list.unused(&decision.used)));
            unused.retain(|finding| {
                told.insert((finding.message.title.clone(), finding.location.clone()))
            });
            let mut unit = Unit::new(policy);
            unit.admit(unused);
            decision.findings.extend(unapproved(&mut unit));
        }
    }
    decision
}

/// What one unit loses may turn up in another.
fn link(units: &mut [Unit]) {
    let leftovers =
        Vec::from_iter(units.iter_mut().map(|unit| std::mem::take(&mut unit.leftovers)));
    let crossings = between_states::find(&leftovers);
    for (from, crossings) in crate::analysis::matching::group(&crossings, |crossing| crossing.from)
    {
        let name = |unit: usize| units[unit].plan.as_deref().unwrap_or_default();
        let findings = crossings.iter().map(|crossing| {
            moved_between_states::finding(crossing, [name(from), name(crossing.to)])
        });
        let findings = Vec::from_iter(findings);
        units[from].admit(findings);
    }
}

/// Fingerprints come last, so that an approved finding still stands for those whose objects it names.
fn unapproved(unit: &mut Unit) -> Vec<Reported> {
    let mut findings = std::mem::take(&mut unit.findings);
    unit.hidden += findings.extract_if(.., |finding| unit.accepts(finding)).count();
    let ambiguous = Vec::from_iter(unit.used.entries.iter().filter(|(_, types)| types.len() > 1));
    let report = |finding: Finding| Reported {
        finding: ambiguous
            .iter()
            .fold(finding, |finding, ((_, entry), types)| with_ambiguity(finding, entry, types)),
        plan: unit.plan.clone(),
        root: unit.root.clone(),
        terms: unit.policy.approvals.last().map(|(_, terms)| terms.clone()),
    };
    let workspace = unit.policy.disposable.as_deref();
    findings
        .into_iter()
        .map(|finding| workspace.into_iter().fold(finding, disposed))
        .map(report)
        .collect()
}

/// An error that is no loss, such as an open port, matters in any workspace. So does `--refactor`.
fn disposed(finding: Finding, workspace: &str) -> Finding {
    let is_a_loss = !finding.losses.is_empty() || PLAIN_LOSSES.contains(&finding.rule);
    if !finding.is_error() || !is_a_loss || finding.rule == not_a_refactor::RULE {
        return finding;
    }
    let why =
        format!("This is only a warning, since the workspace {} is disposable.", quoted(workspace));
    Finding { severity: Severity::Warning, ..finding.explained(why) }
}

fn with_ambiguity(finding: Finding, entry: &str, types: &BTreeSet<String>) -> Finding {
    let is_concerned = finding.subject == Subject::Guard
        || finding.losses.iter().any(|loss| types.contains(loss.address.resource_type()));
    if !(finding.is_error() && is_concerned) {
        return finding;
    }
    finding.explained(format!(
        "{} in allow_destroy fits objects of several types, {}, so it approves none. Approve each by itself.",
        quoted(entry),
        listed(types.iter().cloned())
    ))
}

impl Decision {
    pub fn errors(&self) -> usize {
        self.findings.iter().filter(|finding| finding.is_error()).count()
    }

    /// The changes that guard could not judge, and let pass.
    pub fn not_judged(&self) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.rule == unverifiable::RULE && !finding.is_error())
            .count()
    }

    pub fn has_passed(&self) -> bool {
        self.errors() == 0 && self.failures.is_empty()
    }
}
