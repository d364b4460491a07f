//! GitHub Actions workflow commands, one line each, so users' text can never start another.

use super::Report;
use super::words::visible;

pub fn render(report: &Report) -> String {
    let failures = report.failures.iter().map(|failure| {
        let line = failure.position.map_or(1, |(line, _)| line);
        format!(
            "::error {}title=guard::{}\n",
            place(&failure.file, line),
            data(&failure.to_string())
        )
    });
    let findings = report.findings.iter().map(|finding| {
        format!(
            "::{} {}title={}::{}\n",
            finding.severity.name(),
            finding.location.as_ref().map(|it| place(&it.file, it.line)).unwrap_or_default(),
            finding.rule.name(),
            data(&finding.short_message())
        )
    });
    failures.chain(findings).chain([report.verdict() + "\n"]).collect()
}

fn place(file: &str, line: usize) -> String {
    let file =
        data(&visible(file.trim_start_matches("./"))).replace(':', "%3A").replace(',', "%2C");
    format!("file={file},line={line},")
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
