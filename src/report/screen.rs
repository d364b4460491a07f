//! A finding as its reader sees it: what is lost and why, one remedy, a line for each other, and the
//! way out. The facts get the room first, and no fix is ever cut.

use super::once::Group;
use super::venue::Venue;
use super::way_out::way_out;
use crate::base::failure::Excerpt;
use crate::base::words::{self, count, visible};
use crate::finding::{Finding, Part};
use crate::policy::Reported;

const SCREEN_LINES: usize = 60;
pub const MOST_EXCERPTS: usize = 8;
/// A fix of so few lines is shown however long the facts are.
const SHORT_FIX: usize = 14;

pub struct Page<'a> {
    pub excerpts: &'a [Excerpt],
    pub parts: Vec<Part>,
}

/// With every remedy in full, and no way out.
pub fn whole<'a>(finding: &'a Finding, venue: &Venue) -> Page<'a> {
    let mut parts = Vec::from_iter(
        finding
            .message
            .explanation
            .iter()
            .chain(finding.message.remedies.iter().take(1).flatten())
            .flat_map(|part| venue.worded(part)),
    );
    for part in finding.message.remedies.iter().skip(1).flatten() {
        parts.push(if let Part::Advice(advice) = part {
            venue.in_brief(advice).into()
        } else {
            part.clone()
        });
    }
    Page { excerpts: &finding.message.excerpts, parts }
}

/// `height` gives the lines that a page takes where it is shown.
pub fn for_screen<'a>(
    finding: &'a Group<'_>,
    venue: &Venue,
    height: impl Fn(&Page<'_>) -> usize,
) -> Page<'a> {
    let page = page(finding, venue, SCREEN_LINES);
    if height(&page) <= SCREEN_LINES { page } else { self::page(finding, venue, SHORT_FIX) }
}

/// A fix of more than `longest` lines gives way to the command that writes it.
pub fn page<'a>(finding: &'a Group<'_>, venue: &Venue, longest: usize) -> Page<'a> {
    let (excerpts, hidden) =
        finding.message.excerpts.split_at(finding.message.excerpts.len().min(MOST_EXCERPTS));
    let mut parts = Vec::from_iter(
        hidden.first().map(|_| format!("... and {}.", count(hidden.len(), "more place")).into()),
    );
    for part in
        finding.message.explanation.iter().chain(finding.message.remedies.iter().take(1).flatten())
    {
        match part {
            Part::Fix(fix) if fix.len() > longest || fix.code().lines().count() > longest => {
                if let Some(Part::Text(lead)) = parts.last_mut()
                    && let Some(sentence) = lead.strip_suffix(':')
                {
                    *lead = format!("{sentence}. It is too long to show here.");
                }
                parts.extend(venue.pointer_to(fix))
            }
            Part::Code(code) if code.lines().count() > SCREEN_LINES => {
                let place = if matches!(venue, Venue::Plan) {
                    "The guard's `message` output"
                } else {
                    "--format json"
                };
                parts.push(format!("{place} has these {} lines.", code.lines().count()).into());
            }
            _ => parts.extend(venue.worded(part)),
        }
    }
    let others = Vec::from_iter(
        finding.message.remedies.iter().skip(1).filter_map(|remedy| one_line(remedy, venue)),
    );
    parts.extend((!others.is_empty()).then(|| others.join("\n").into()));
    parts.extend(way_out(finding, venue));
    Page { excerpts, parts }
}

fn one_line(remedy: &[Part], venue: &Venue) -> Option<String> {
    let has_a_fix = remedy.iter().any(|part| matches!(part, Part::Fix(_)));
    let command = match venue {
        Venue::Diff(_) => "diff",
        Venue::Run { .. } => "run",
        _ => "check",
    };
    match remedy.first()? {
        Part::Advice(advice) => Some(venue.in_brief(advice).to_owned()),
        // `check` has no such steps for a refused plan, which may lack some of the dependents.
        Part::Text(_) if has_a_fix && matches!(venue, Venue::Plan) => None,
        Part::Text(line) if has_a_fix => Some(format!(
            "{}: `{command} --format json` has the steps.",
            line.trim_end_matches('.')
        )),
        Part::Text(line) => Some(line.clone()),
        _ => None,
    }
}

impl Page<'_> {
    /// Terraform wraps every line that is not indented.
    pub fn plain(&self) -> String {
        let excerpts = self.excerpts.iter().map(|excerpt| {
            format!("  {}:{}: {}", visible(&excerpt.file), excerpt.line, excerpt.text.trim())
        });
        excerpts.chain(self.parts.iter().map(plain)).collect::<Vec<_>>().join("\n\n")
    }
}

pub fn plain(part: &Part) -> String {
    match part {
        Part::Text(paragraph) => paragraph.clone(),
        Part::Code(code) | Part::Command(code) => words::indented(code.lines()),
        Part::Fix(fix) => words::indented(fix.code().lines()),
        Part::Table { header, rows, omitted } => words::table(header, rows, *omitted),
        Part::Advice(advice) => Venue::default().in_brief(advice).to_owned(),
    }
}

/// The title, and the whole of the rest.
pub fn message(finding: &Finding, venue: &Venue) -> String {
    format!("{}\n\n{}", finding.message.title, whole(finding, venue).plain())
}

/// The same on one screen, with its way out.
pub fn short_message(finding: &Reported, venue: &Venue) -> String {
    format!(
        "{}\n\n{}",
        finding.message.title,
        for_screen(&finding.into(), venue, |page| page.plain().lines().count() + 2).plain()
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::address::Move;
    use crate::finding::fix::Fix;
    use crate::rules::unmoved_rename;

    fn renamed(objects: usize) -> Finding {
        let address = |block: &str, index: usize| format!("t.{block}[{index}]").parse().unwrap();
        let moves =
            (0..objects).map(|index| Move { from: address("a", index), to: address("b", index) });
        Finding::error(unmoved_rename::RULE, "Renamed").fix("Add:", Fix::AddMoves(moves.collect()))
    }

    #[test]
    fn a_fix_is_whole_or_gives_way_to_its_command() {
        assert_eq!(short_message(&renamed(3).into(), &Venue::Plan).matches("moved {").count(), 3);
        let long = short_message(&renamed(40).into(), &Venue::Plan);
        assert!(
            !long.contains("moved {") && long.contains("check tfplan --moved moved.tf"),
            "{long}"
        );
        assert!(long.contains("Add. It is too long to show here."), "{long}");
        assert_eq!(message(&renamed(40), &Venue::Plan).matches("moved {").count(), 40);
    }

    #[test]
    fn the_facts_get_the_room_before_the_fix() {
        let blocks = Vec::from_iter((0..40).map(|number| format!("t.dependent_{number}.")));
        let finding = blocks.iter().fold(renamed(8), Finding::explained);
        let text = short_message(&finding.clone().into(), &Venue::Command);
        assert!(blocks.iter().all(|block| text.contains(block)), "{text}");
        assert!(!text.contains("moved {") && text.contains("all 8 moved blocks"), "{text}");
    }

    #[test]
    fn other_remedies_take_a_line_each_and_the_rule_comes_last() {
        let finding = renamed(1).remedy("Or this.").code("detail").remedy("Or that.");
        let text = short_message(&finding.clone().into(), &Venue::Command);
        assert!(text.contains("\nOr this.\nOr that.\n") && !text.contains("detail"), "{text}");
        let last = format!("Rule: unmoved_rename. Fingerprint: {}", finding.fingerprint);
        assert_eq!(text.lines().last(), Some(last.as_str()));
    }
}
