//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Decision, Venue, screen, summary};
use crate::base::digest::Digest;
use crate::base::words::{count, shown, visible};
use crate::finding::Subject;
use crate::finding::rule::Rule;
use crate::policy::Reported;

const NOT_IN_A_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
/// GitHub refuses a run with more.
const MOST_RESULTS: usize = 25_000;

pub fn render(decision: &Decision, venue: &Venue) -> String {
    let mut findings: Vec<&Reported> = decision.findings.iter().collect();
    if findings.len() > MOST_RESULTS {
        findings.sort_by_key(|finding| finding.severity);
        findings.truncate(MOST_RESULTS);
    }
    let rules: BTreeSet<Rule> = findings.iter().map(|finding| finding.rule).collect();
    let results = findings.iter().map(|finding| result(finding, &decision.subject, venue));
    super::json::pretty(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "guard",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(rules.into_iter().map(descriptor)),
            } },
            "invocations": [{
                "executionSuccessful": decision.failures.is_empty(),
                "toolExecutionNotifications": notifications(decision),
            }],
            "results": Value::from_iter(results),
        }],
    }))
}

fn descriptor(rule: Rule) -> Value {
    let Rule { name, summary, advice } = rule;
    // guard has no home of its own, so only whoever runs it knows where the manual lies.
    let manual = std::env::var("GUARD_MANUAL_URL").ok().filter(|address| !address.is_empty());
    let brief = || {
        format!(
            "data:text/plain,{}",
            utf8_percent_encode(
                &format!("{summary}. {advice} See docs/rules/{name}.md."),
                NOT_IN_A_URI
            )
        )
    };
    json!({
        "id": name,
        "helpUri": manual.map_or_else(brief, |manual| format!("{}/rules/{name}.md", manual.trim_end_matches('/'))),
        "shortDescription": { "text": summary },
        "fullDescription": { "text": format!("{summary}. {advice}") },
        "help": { "text": format!("{advice} See docs/rules/{name}.md in guard's manual.") },
    })
}

fn notifications(decision: &Decision) -> Value {
    let failures = decision.failures.iter().map(|failure| {
        let line = failure.position.map_or(1, |(line, _)| line);
        json!({
            "level": "error",
            "message": message(&failure.to_string()),
            "locations": [{ "physicalLocation": physical(&failure.file, line) }],
        })
    });
    let left_out = decision.findings.len().saturating_sub(MOST_RESULTS);
    let cut = (left_out > 0).then(|| {
        let text = format!("Left out {}. --format json has them all.", count(left_out, "finding"));
        json!({ "level": "warning", "message": message(&text) })
    });
    let verdict = json!({ "level": "note", "message": message(&summary::verdict(decision)) });
    failures
        .chain(cut)
        .chain((decision.hidden + decision.not_judged() > 0).then_some(verdict))
        .collect()
}

/// GitHub refuses a result with no file, so one that has none points at its plan, or `subject`.
fn result(finding: &Reported, subject: &str, venue: &Venue) -> Value {
    let folder = finding
        .root
        .as_ref()
        .map(|name| shown(&Path::new(subject).join(&name.root)))
        .unwrap_or_default();
    let (file, line) = match &finding.location {
        Some(location) => (location.file.as_str(), location.line),
        None if finding.root.is_some() => (folder.as_str(), 1),
        None => (finding.plan.as_deref().unwrap_or(subject), 1),
    };
    let mut location = json!({ "physicalLocation": physical(file, line) });
    if finding.subject != Subject::Guard {
        location["logicalLocations"] =
            json!([{ "fullyQualifiedName": finding.subject.to_string(), "kind": "resource" }]);
    }
    let (mut text, mut identity) =
        (screen::short_message(finding, venue), finding.fingerprint.to_string());
    if let Some(plan) = &finding.plan {
        text = format!("{}: {text}", visible(plan));
        // The same finding in two plans is two alerts.
        identity = format!("{identity}:{}", Digest::new().with([plan]).hex(8));
    }
    json!({
        "ruleId": finding.rule.name,
        "level": finding.severity.name(),
        "message": message(&text),
        // GitHub tells alerts apart by `primaryLocationLineHash` alone.
        "partialFingerprints": { "guard/v1": identity, "primaryLocationLineHash": identity },
        "fingerprints": { "guard/v1": identity },
        "locations": [location],
    })
}

/// SARIF reads `[text](target)` as a link, and a single brace as part of a placeholder.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "\\](").replace('{', "{{").replace('}', "}}") })
}

fn physical(file: &str, line: usize) -> Value {
    let scheme = if Path::new(file).is_absolute() { "file:///" } else { "" };
    let path = file.trim_start_matches("./").trim_start_matches('/');
    let uri = format!("{scheme}{}", utf8_percent_encode(path, NOT_IN_A_URI));
    json!({ "artifactLocation": { "uri": uri }, "region": { "startLine": line } })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Finding;

    #[test]
    fn past_the_limit_errors_are_kept_and_the_rest_is_counted() {
        let rule = crate::rules::mass_destroy::RULE;
        let mut findings = vec![Finding::warning(rule, "lost").into(); MOST_RESULTS];
        findings.push(Finding::error(rule, "lost").into());
        let sarif = render(&Decision { findings, ..Decision::default() }, &Venue::Command);
        assert_eq!(sarif.matches("\"ruleId\"").count(), MOST_RESULTS);
        assert!(sarif.contains("\"level\": \"error\"") && sarif.contains("Left out 1 finding."));
    }
}
