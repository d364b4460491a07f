//! JSON. Fields may be added, but never changed or taken away.

use serde::Serialize;

use super::Report;
use crate::base::address::{Address, Move};
use crate::base::failure::Location;
use crate::judge::finding::Finding;
use crate::judge::fix::{Fix, Import, Pin, Rename};

#[derive(Serialize)]
struct Document<'a> {
    format_version: &'static str,
    findings: Vec<Entry<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failures: Vec<String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    plans: &'a [super::Judged],
}

#[derive(Serialize)]
struct Entry<'a> {
    rule: &'static str,
    severity: &'static str,
    address: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<&'a str>,
    fingerprint: &'a str,
    message: String,
    fixes: Vec<FixEntry<'a>>,
    #[serde(flatten)]
    location: Option<&'a Location>,
    #[serde(flatten)]
    pairs: Option<Pairs<'a>>,
}

#[derive(Serialize)]
struct Pairs<'a> {
    matches: &'a [Move],
    moved: Vec<&'a Move>,
    ambiguous: bool,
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

pub fn render(report: &Report) -> String {
    pretty(&Document {
        format_version: "1.0",
        findings: report.findings.iter().map(entry).collect(),
        plans: &report.plans,
        failures: report.failures.iter().map(ToString::to_string).collect(),
    })
}

fn entry(finding: &Finding) -> Entry<'_> {
    Entry {
        rule: finding.rule.name(),
        severity: finding.severity.name(),
        address: &finding.address,
        plan: finding.plan.as_deref(),
        fingerprint: finding.fingerprint.as_str(),
        message: finding.message(),
        fixes: finding.fixes().map(fix_entry).collect(),
        location: finding.location.as_ref(),
        pairs: finding.mapping.as_ref().map(|mapping| Pairs {
            matches: &mapping.matches,
            moved: finding.ready_moves().collect(),
            ambiguous: mapping.ambiguous,
        }),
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
