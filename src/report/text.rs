//! Text for a terminal. It opens with the verdict.

use std::collections::BTreeSet;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::once::Group;
use super::screen::{self, Page};
use super::{Decision, Venue, once, summary};
use crate::base::failure::{Excerpt, Location};
use crate::base::words::{count, visible, wrapped};
use crate::finding::{Finding, Part};
use crate::policy::Reported;

const WIDTH: usize = 100;
const MOST_FINDINGS: usize = 50;

pub fn render(decision: &Decision, venue: &Venue, coloured: bool) -> String {
    let colour = if decision.has_passed() { AnsiColor::Green } else { AnsiColor::Red };
    let (style, renderer) = if coloured {
        (Style::new().bold().fg_color(Some(colour.into())), Renderer::styled())
    } else {
        (Style::new(), Renderer::plain())
    };
    let findings = once::told_once(&decision.findings);
    // Errors get the places first, and those that are shown keep their order.
    let mut shown: Vec<(usize, &Group<'_>)> = findings.iter().enumerate().collect();
    shown.sort_by_key(|(_, finding)| finding.severity);
    shown.truncate(MOST_FINDINGS);
    shown.sort_by_key(|(position, _)| *position);
    let sections = shown.iter().map(|(_, finding)| {
        let page = screen::for_screen(finding, venue, |page| {
            section(finding, page, &renderer).lines().count()
        });
        section(finding, &page, &renderer)
    });
    let sections: String = sections.collect();
    let approved: String =
        summary::approved(decision).take(MOST_FINDINGS).map(|line| line + "\n").collect();
    let rest = match findings.len() - shown.len() {
        0 => String::new(),
        more => format!("\n... and {}. --format json has them all.\n", count(more, "more finding")),
    };
    let failing = decision
        .findings
        .iter()
        .filter(|finding| finding.is_error())
        .flat_map(|finding| &finding.root);
    let incomplete =
        decision.plans.iter().filter(|plan| !plan.is_complete).flat_map(|plan| &plan.root);
    let failing = Vec::from_iter(BTreeSet::from_iter(
        failing.chain(incomplete).map(|name| visible(&name.root)),
    ));
    let failing = failing
        .first()
        .map(|_| {
            wrapped(&format!("Roots that did not pass: {}.", failing.join(", ")), WIDTH) + "\n"
        })
        .unwrap_or_default();
    format!("{style}{}{style:#}\n{failing}{approved}{sections}{rest}", summary::verdict(decision))
}

fn section(finding: &Reported, page: &Page<'_>, renderer: &Renderer) -> String {
    let parts = page.parts.iter().map(|part| match part {
        Part::Text(paragraph) => wrapped(paragraph, WIDTH),
        other => screen::plain(other),
    });
    let plan = finding.plan.as_ref().map(|plan| format!("In {}:", visible(plan)));
    [heading(finding, page, renderer)]
        .into_iter()
        .chain(plan)
        .chain(parts)
        .fold(String::new(), |text, part| text + "\n" + &part + "\n")
}

fn heading(finding: &Finding, page: &Page<'_>, renderer: &Renderer) -> String {
    let level = if finding.is_error() { Level::ERROR } else { Level::WARNING };
    let snippet = page.excerpts.iter().map(|Excerpt { file, line, text, marked }| {
        Snippet::source(text)
            .line_start(*line)
            .path(visible(file))
            .annotation(AnnotationKind::Primary.span(marked.clone()))
    });
    let location = finding.location.iter().filter(|_| finding.message.excerpts.is_empty());
    let origin = location.map(|Location { file, line }| Origin::path(visible(file)).line(*line));
    let title = level.primary_title(&finding.message.title).id(finding.rule.name);
    renderer.render(&[title.elements(snippet).elements(origin)])
}
