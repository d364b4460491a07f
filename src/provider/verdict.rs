//! Findings as the CLI sees them: diagnostics, and the outputs `ok` and `message`.

use super::settings::Mode;
use crate::base::words::wrapped;
use crate::finding::{Finding, Message};
use crate::plugin::{Attribute, Diagnostic, Object, Type, Value};
use crate::policy::Reported;
use crate::report::screen::{self, Page};
use crate::report::{Group, Venue};

pub fn attributes() -> [Attribute; 2] {
    [
        Attribute::output("ok", Type::Bool, "Whether the guard found no error, in any mode."),
        Attribute::output("message", Type::String, "What the guard found, or `\"\"`."),
    ]
}

pub fn outputs<'a>(findings: impl IntoIterator<Item = &'a Reported> + Clone) -> Object {
    let ok = !findings.clone().into_iter().any(|finding| finding.is_error());
    let messages: Vec<String> =
        findings.into_iter().map(|finding| screen::message(finding, &Venue::Plan)).collect();
    Object::from_iter([("ok", Value::Bool(ok)), ("message", Value::String(messages.join("\n\n")))])
}

/// Keeps only the rule and the fingerprint, since any other part may quote a value.
pub fn withheld(reported: Reported) -> Reported {
    let title = reported.finding.rule.summary.to_owned();
    let bare = Finding {
        message: Message { title, ..Message::default() },
        mapping: Default::default(),
        losses: Vec::new(),
        ..reported.finding
    };
    let advice = bare.rule.advice;
    let finding = bare
        .text("The code gives this guard a sensitive value, so no key, name or id is shown. To see them, wrap that value in nonsensitive().")
        .remedy(advice);
    Reported { finding, ..reported }
}

pub fn diagnostics(findings: impl IntoIterator<Item = Reported>, mode: Mode) -> Vec<Diagnostic> {
    diagnostics_for(&Venue::Plan, findings, mode)
}

pub fn diagnostics_for(
    venue: &Venue,
    findings: impl IntoIterator<Item = Reported>,
    mode: Mode,
) -> Vec<Diagnostic> {
    let diagnostic = |finding: Reported| {
        let detail = screen::for_screen(&Group::from(&finding), venue, height).plain();
        Diagnostic {
            is_error: finding.is_error() && mode == Mode::Enforce,
            detail,
            summary: finding.finding.message.title,
            attribute: None,
        }
    };
    findings.into_iter().filter(|_| mode != Mode::Silent).map(diagnostic).collect()
}

/// The lines that the CLI prints for a finding on a narrow terminal. It wraps what is not indented.
fn height(page: &Page<'_>) -> usize {
    const WIDTH: usize = 74;
    /// The frame, the title, and the guard's place in the code.
    const AROUND: usize = 9;
    let lines = |line: &str| {
        if line.starts_with(' ') { 1 } else { wrapped(line, WIDTH).lines().count().max(1) }
    };
    AROUND + page.plain().lines().map(lines).sum::<usize>()
}
