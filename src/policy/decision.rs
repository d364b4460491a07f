//! From the judged units of one run to its decision.

use std::collections::BTreeSet;

use super::approval::Approval;
use super::ledger::Policy;
use super::unused::unused;
use crate::base::failure::Failure;
use crate::finding::{Finding, Judgement, Mapping, RootName};

/// One root, plan or module, judged.
#[derive(Default)]
pub struct Unit {
    /// Its findings carry this, in a run on several plans.
    pub plan: Option<String>,
    pub root: Option<RootName>,
    pub policy: Policy,
    pub judgement: Judgement,
}

#[derive(Clone, Default)]
pub struct Decision {
    pub findings: Vec<Finding>,
    /// What could not be judged.
    pub failures: Vec<Failure>,
    /// The entries that let something through.
    pub approvals: BTreeSet<Approval>,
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

impl Unit {
    /// The scope where no input could be read.
    pub const NOTHING: &str = "nothing";

    pub fn new(policy: Policy, findings: impl IntoIterator<Item = Finding>) -> Self {
        Self {
            plan: None,
            root: None,
            policy,
            judgement: Judgement {
                findings: findings.into_iter().collect(),
                ..Judgement::default()
            },
        }
    }

    pub fn failed(failure: Failure) -> Self {
        let judgement = Judgement {
            findings: Vec::new(),
            failures: vec![failure],
            scope: Self::NOTHING.to_owned(),
        };
        Self { judgement, ..Self::default() }
    }
}

/// The scope is that of the last unit, which the caller corrects if there are several.
pub fn decide(units: impl IntoIterator<Item = Unit>) -> Decision {
    let (mut decision, mut policies) = (Decision::default(), Vec::new());
    for Unit { plan, root, policy, judgement: Judgement { findings, failures, scope } } in units {
        let findings = policy.standing_findings(findings).into_iter();
        decision.findings.extend(findings.map(|finding| Finding {
            plan: plan.clone(),
            root: root.clone(),
            ..finding
        }));
        decision.plans.extend(plan.map(|name| PlanSummary {
            name,
            root,
            scope: scope.clone(),
            is_complete: failures.is_empty(),
        }));
        decision.failures.extend(failures);
        decision.approvals.extend(policy.used_approvals());
        decision.scope = scope;
        policies.push(policy);
    }
    // What could not be judged might have used any approval.
    if let (Some(first), []) = (policies.first(), &decision.failures[..]) {
        let has_mappings =
            |finding: &Finding| finding.location.is_none() && first.standing.is_some();
        let unused = first.standing_findings(unused(&Vec::from_iter(&policies))).into_iter();
        decision.findings.extend(unused.map(|finding| Finding {
            mapping: has_mappings(&finding).then(Mapping::default),
            ..finding
        }));
    }
    decision
}

impl Decision {
    pub fn errors(&self) -> usize {
        self.findings.iter().filter(|finding| finding.is_error()).count()
    }

    pub fn has_passed(&self) -> bool {
        self.errors() == 0 && self.failures.is_empty()
    }
}
