//! GitHub Actions workflow commands, one line each, so users' text can never start another.

use super::{Decision, Venue, screen, summary};
use crate::base::words::visible;

pub fn render(decision: &Decision, venue: &Venue) -> String {
    let failures = decision.failures.iter().map(|failure| {
        let line = failure.position.map_or(1, |(line, _)| line);
        format!(
            "::error {}title=guard::{}\n",
            place(&failure.file, line),
            data(&failure.to_string())
        )
    });
    let findings = decision.findings.iter().map(|finding| {
        let plan = finding.plan.as_deref().map(visible);
        let in_title = plan.as_ref().map(|plan| format!(" in {plan}")).unwrap_or_default();
        // The job's log shows the message without its title.
        let in_message = plan.map(|plan| format!("In {plan}:\n")).unwrap_or_default();
        format!(
            "::{} {}title={}{}::{}\n",
            finding.severity.name(),
            finding
                .location
                .as_ref()
                .map(|header| place(&header.file, header.line))
                .unwrap_or_default(),
            finding.rule.name,
            property(&in_title),
            data(&(in_message + &screen::short_message(finding, venue)))
        )
    });
    failures.chain(findings).chain([summary::verdict(decision) + "\n"]).collect()
}

fn place(file: &str, line: usize) -> String {
    let file = property(&visible(file.trim_start_matches("./")));
    format!("file={file},line={line},")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
