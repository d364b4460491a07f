//! One pull request comment: the verdict, a table of plans, and each finding folded.
//!
//! It is made of pieces that are each whole Markdown, and is only ever cut between two of them.

mod details;
mod escape;
#[cfg(test)]
mod tests;

use foldhash::HashMap;

use super::once::Group;
use super::{Decision, Venue, once, summary};
use crate::base::words::{count, listed};
use crate::policy::{PlanSummary, Unit};
use escape::{LONGEST_NAME, clipped, escaped};

/// By this a pipeline finds its last comment, to update it.
const MARKER: &str = "<!-- guard-report -->";
/// GitHub takes 65,536 characters. The rest is for the closing lines, and for whoever posts it.
const MAX_BYTES: usize = 60_000;
/// The table and the causes of an exit code 2 each leave most of the room to the findings.
const MAX_LIST_BYTES: usize = 10_000;
const MOST_UNFOLDED_ROWS: usize = 15;
const LEAST_FINDING_BYTES: usize = 3_000;
const MOST_FINDING_BYTES: usize = 25_000;
const LONGEST_CAUSE: usize = 1_000;

pub fn render(decision: &Decision, venue: &Venue) -> String {
    let verdict = escaped(&clipped(&summary::verdict(decision), LONGEST_CAUSE));
    let mut text = format!("{MARKER}\n**guard: {verdict}**\n");

    let (title, noun) = if decision.is_of_roots { ("Root", "root") } else { ("Plan", "plan") };
    let (header, more) = (
        format!("\n| {title} | Verdict | Findings | Changes |\n| --- | --- | --- | --- |\n"),
        format!("more {noun}"),
    );
    let plans = worst_first(decision);
    let rows = || plans.iter().map(PlanTally::row);
    let (table, unfolded) = fitting(rows().take(MOST_UNFOLDED_ROWS), MAX_LIST_BYTES);
    if unfolded > 0 {
        text += &(header.clone() + &table);
    }
    if unfolded < plans.len() {
        let rest = plans.iter().skip(unfolded);
        let passed = rest.clone().filter(|plan| plan.verdict() == "Passed").count();
        let failed = rest.clone().filter(|plan| decision.is_of_roots && plan.verdict() != "Passed");
        let (names, _) = fitting(
            failed.map(|plan| format!(" {};", escaped(&clipped(&plan.plan.name, LONGEST_NAME)))),
            MAX_LIST_BYTES,
        );
        text.extend(
            (!names.is_empty())
                .then(|| format!("\nThese did not pass either:{}.\n", names.trim_end_matches(';'))),
        );
        text += &format!("\n... and {}, of which {passed} passed.\n", count(rest.len(), &more));
    }

    let causes =
        decision.failures.iter().map(|failure| clipped(&failure.to_string(), LONGEST_CAUSE));
    let causes = causes.map(|cause| format!("\n- {}\n", escaped(&cause)));
    let (causes, causes_shown) = fitting(causes.take(MOST_UNFOLDED_ROWS), MAX_LIST_BYTES);
    text += &causes;
    let approved = summary::approved(decision)
        .map(|line| format!("\n- {}\n", escaped(&clipped(&line, LONGEST_CAUSE))));
    text += &fitting(approved, MAX_LIST_BYTES).0;

    let findings = once::told_once(&decision.findings);
    let (errors, warnings): (Vec<&Group<'_>>, Vec<_>) =
        findings.iter().partition(|finding| finding.is_error());
    let errors_left = add_findings(&mut text, &errors, venue);
    let warnings_left =
        if errors_left > 0 { warnings.len() } else { add_findings(&mut text, &warnings, venue) };

    let (table, folded) = fitting(rows().skip(unfolded), MAX_BYTES.saturating_sub(text.len()));
    if folded > 0 {
        let summary = count(folded, &more);
        text += &format!("\n<details><summary>{summary}</summary>\n{header}{table}\n</details>\n");
    }
    text + &left_out([
        (decision.failures.len() - causes_shown, "failure"),
        (errors_left, "error"),
        (warnings_left, "warning"),
        (plans.len() - unfolded - folded, noun),
    ])
}

/// The first pieces that fit in `room` bytes, and how many they are.
fn fitting(pieces: impl Iterator<Item = String>, room: usize) -> (String, usize) {
    let (mut text, mut taken) = (String::new(), 0);
    for piece in pieces {
        if text.len() + piece.len() > room {
            break;
        }
        text += &piece;
        taken += 1;
    }
    (text, taken)
}

/// They share the room, so that a giant one hides no other. Returns how many did not fit.
fn add_findings(text: &mut String, findings: &[&Group<'_>], venue: &Venue) -> usize {
    for (shown, finding) in findings.iter().enumerate() {
        let (room, left) = (MAX_BYTES.saturating_sub(text.len()), findings.len() - shown);
        let share = (room / left).clamp(LEAST_FINDING_BYTES, MOST_FINDING_BYTES);
        let mut sections =
            [share, 0].into_iter().map(|share| details::folded(finding, share, venue));
        match sections.find(|section| section.len() <= room) {
            Some(section) => *text += &section,
            None => return left,
        }
    }
    0
}

fn left_out(numbers: [(usize, &str); 4]) -> String {
    match counts(numbers).join(", ") {
        nothing if nothing.is_empty() => nothing,
        rest => format!("\n**Left out of this comment: {rest}.** `--format json` shows all.\n"),
    }
}

fn counts<'a>(numbers: impl IntoIterator<Item = (usize, &'a str)>) -> Vec<String> {
    let present = numbers.into_iter().filter(|(number, _)| *number > 0);
    present.map(|(number, noun)| count(number, noun)).collect()
}

struct PlanTally<'a> {
    plan: &'a PlanSummary,
    errors: usize,
    warnings: usize,
}

fn worst_first(decision: &Decision) -> Vec<PlanTally<'_>> {
    let mut numbers: HashMap<Option<&str>, (usize, usize)> = HashMap::default();
    for finding in &decision.findings {
        let (errors, warnings) = numbers.entry(finding.plan.as_deref()).or_default();
        *(if finding.is_error() { errors } else { warnings }) += 1;
    }
    let tallies = decision.plans.iter().map(|plan| {
        let (errors, warnings) =
            numbers.get(&Some(plan.name.as_str())).copied().unwrap_or_default();
        PlanTally { plan, errors, warnings }
    });
    let mut tallies: Vec<PlanTally> = tallies.collect();
    tallies.sort_by_key(|tally| (tally.errors == 0, tally.plan.is_complete, tally.warnings == 0));
    tallies
}

impl PlanTally<'_> {
    fn verdict(&self) -> &'static str {
        match (self.plan.is_complete, self.errors) {
            (false, _) => "**Incomplete**",
            (true, 0) => "Passed",
            (true, _) => "**Failed**",
        }
    }

    fn row(&self) -> String {
        let [name, scope] =
            [&self.plan.name, &self.plan.scope].map(|cell| escaped(&clipped(cell, LONGEST_NAME)));
        // A plan that could not be read may well hold changes.
        let scope = if self.plan.scope == Unit::NOTHING { "unknown".to_owned() } else { scope };
        let findings = listed(counts([(self.errors, "error"), (self.warnings, "warning")]));
        format!("| {name} | {} | {findings} | {scope} |\n", self.verdict())
    }
}
