//! JSON. Fields may be added, but never changed or taken away.

use serde::Serialize;

use super::{Finding, Report};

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
    mapping: Option<&'a super::Mapping>,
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
        mapping: finding.mapping.as_ref(),
    }
}

pub fn pretty(document: &impl Serialize) -> String {
    // Serialising fails only for a map whose keys are not strings, and there is none.
    serde_json::to_string_pretty(document).unwrap_or_default() + "\n"
}
