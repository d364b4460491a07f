//! JSON. Fields may be added, but never changed or taken away.

use serde::Serialize;

use super::{Finding, Report};
use crate::address::Move;

#[derive(Serialize)]
struct Document<'a> {
    format_version: &'static str,
    findings: Vec<Entry<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failures: Vec<String>,
}

#[derive(Serialize)]
struct Entry<'a> {
    rule: &'static str,
    severity: &'static str,
    address: &'a str,
    message: String,
    #[serde(flatten)]
    location: Option<&'a super::Location>,
    #[serde(flatten)]
    pairs: Option<Pairs<'a>>,
}

#[derive(Serialize)]
struct Pairs<'a> {
    matches: &'a [Move],
    moved: Vec<&'a Move>,
    ambiguous: bool,
}

pub fn render(report: &Report) -> String {
    pretty(&Document {
        format_version: "1.0",
        findings: report.findings.iter().map(entry).collect(),
        failures: report.failures.iter().map(ToString::to_string).collect(),
    })
}

fn entry(finding: &Finding) -> Entry<'_> {
    Entry {
        rule: finding.rule.name(),
        severity: finding.severity.name(),
        address: &finding.address,
        message: finding.message(),
        location: finding.location.as_ref(),
        pairs: finding.mapping.as_ref().map(|mapping| Pairs {
            matches: &mapping.matches,
            moved: finding.ready_moves().collect(),
            ambiguous: mapping.ambiguous,
        }),
    }
}

pub fn pretty(document: &impl Serialize) -> String {
    // Serialising fails only for a map whose keys are not strings, and there is none.
    serde_json::to_string_pretty(document).unwrap_or_default() + "\n"
}
