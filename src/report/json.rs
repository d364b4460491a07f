//! JSON. Fields may be added, but never changed or taken away.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Decision, Venue, screen, way_out};
use crate::analysis::causes::Cause;
use crate::base::address::{Address, Move};
use crate::base::failure::Location;
use crate::finding::fix::{Fix, Import, Pin, Rename};
use crate::policy::approval::Approval;
use crate::policy::{PlanSummary, Reported, RootName};

#[derive(Serialize)]
struct Document<'a> {
    format_version: &'static str,
    findings: Vec<Entry<'a>>,
    hidden: usize,
    not_judged: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failures: Vec<String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    plans: &'a [PlanSummary],
    #[serde(skip_serializing_if = "Option::is_none")]
    roots: Option<Vec<&'a RootName>>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    approved: &'a BTreeSet<Approval>,
}

#[derive(Serialize)]
struct Entry<'a> {
    rule: &'static str,
    severity: &'static str,
    address: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<&'a str>,
    #[serde(flatten)]
    root: Option<&'a RootName>,
    fingerprint: &'a str,
    message: String,
    fixes: Vec<FixEntry<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    causes: &'a [Cause],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    approvals: Vec<Offer>,
    #[serde(flatten)]
    location: Option<&'a Location>,
    matches: &'a [Move],
    moved: Vec<&'a Move>,
    ambiguous: bool,
}

#[derive(Serialize)]
struct Offer {
    #[serde(flatten)]
    approval: Approval,
    toml: String,
}

#[derive(Serialize)]
struct FixEntry<'a> {
    #[serde(flatten)]
    data: FixData<'a>,
    code: String,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum FixData<'a> {
    AddMoves { moves: &'a [Move] },
    ReplaceMoves { moves: &'a [Move] },
    RenameBlocks { renames: &'a [Rename] },
    MovesAfterRenaming { moves: &'a [Move] },
    Reimport { forget: &'a [Address], imports: &'a [Import] },
    PinValues { pins: &'a [Pin] },
}

pub fn render(decision: &Decision, venue: &Venue) -> String {
    pretty(&Document {
        format_version: "1.0",
        findings: decision.findings.iter().map(|finding| entry(finding, venue)).collect(),
        hidden: decision.hidden,
        not_judged: decision.not_judged(),
        plans: if decision.is_of_roots { &[] } else { &decision.plans },
        roots: decision
            .is_of_roots
            .then(|| decision.plans.iter().flat_map(|plan| &plan.root).collect()),
        approved: &decision.used.approvals,
        failures: decision.failures.iter().map(ToString::to_string).collect(),
    })
}

fn entry<'a>(finding: &'a Reported, venue: &Venue) -> Entry<'a> {
    Entry {
        rule: finding.rule.name,
        severity: finding.severity.name(),
        address: finding.subject.to_string(),
        plan: finding.plan.as_deref().filter(|_| finding.root.is_none()),
        root: finding.root.as_ref(),
        fingerprint: finding.fingerprint.as_str(),
        message: screen::message(finding, venue),
        causes: &finding.causes,
        fixes: finding.fixes().map(fix_entry).collect(),
        approvals: way_out::approvals(finding)
            .into_iter()
            .map(|approval| Offer { toml: approval.toml(), approval })
            .collect(),
        location: finding.location.as_ref(),
        matches: finding.matches(),
        moved: finding.fixes().flat_map(Fix::ready_moves).collect(),
        ambiguous: finding.mapping.ambiguous,
    }
}

fn fix_entry(fix: &Fix) -> FixEntry<'_> {
    let data = match fix {
        Fix::AddMoves(moves) => FixData::AddMoves { moves },
        Fix::ReplaceMoves(moves) => FixData::ReplaceMoves { moves },
        Fix::RenameBlocks(renames) => FixData::RenameBlocks { renames },
        Fix::MovesAfterRenaming(moves) => FixData::MovesAfterRenaming { moves },
        Fix::Reimport { forget, imports } => FixData::Reimport { forget, imports },
        Fix::PinValues(pins) => FixData::PinValues { pins },
    };
    FixEntry { data, code: fix.code() }
}

pub fn pretty(document: &impl Serialize) -> String {
    // Serialising fails only for a map whose keys are not strings, and there is none.
    serde_json::to_string_pretty(document).unwrap_or_default() + "\n"
}
