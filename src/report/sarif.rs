//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Finding, Report};

const NOT_IN_A_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn render(report: &Report) -> String {
    let rules: BTreeSet<_> = report.findings.iter().map(|finding| finding.rule).collect();
    let rules = rules
        .iter()
        .map(|rule| json!({ "id": rule.name(), "shortDescription": { "text": rule.summary() } }));
    let failures = report.failures.iter().map(|failure| {
        json!({
            "level": "error",
            "message": message(&failure.to_string()),
            "locations": [{ "physicalLocation": physical(&failure.file, failure.position.map_or(1, |it| it.0)) }],
        })
    });
    super::json::pretty(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "guard", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules) } },
            "invocations": [{
                "executionSuccessful": report.failures.is_empty(),
                "toolExecutionNotifications": Value::from_iter(failures),
            }],
            "results": Value::from_iter(report.findings.iter().map(|it| result(it, &report.subject))),
        }],
    }))
}

/// GitHub refuses a result with no file, so one that has none points at `subject`.
fn result(finding: &Finding, subject: &str) -> Value {
    let (file, line) = finding.location.as_ref().map_or((subject, 1), |it| (&it.file, it.line));
    json!({
        "ruleId": finding.rule.name(),
        "level": finding.severity.name(),
        "message": message(&finding.short_message()),
        "partialFingerprints": { "guard/v1": finding.fingerprint.as_str() },
        "fingerprints": { "guard/v1": finding.fingerprint.as_str() },
        "locations": [{
            "physicalLocation": physical(file, line),
            "logicalLocations": [{ "fullyQualifiedName": finding.address, "kind": "resource" }],
        }],
    })
}

/// SARIF reads `[text](target)` as a link, and `{0}` as a placeholder only beside `arguments`.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "\\](") })
}

fn physical(file: &str, line: usize) -> Value {
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    let uri =
        format!("{scheme}{}", utf8_percent_encode(file.trim_start_matches("./"), NOT_IN_A_URI));
    json!({ "artifactLocation": { "uri": uri }, "region": { "startLine": line } })
}
