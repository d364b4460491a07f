//! Text for a terminal. It opens with the verdict.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::words::visible;
use super::{Excerpt, Finding, Part, Report};

const WIDTH: usize = 100;

pub fn render(report: &Report) -> String {
    let passed = report.errors() == 0 && report.failures.is_empty();
    let colour = if passed { AnsiColor::Green } else { AnsiColor::Red };
    let style = Style::new().bold().fg_color(Some(colour.into()));
    let mut text = format!("{style}{}{style:#}\n", report.verdict());
    for finding in &report.findings {
        text += &format!("\n{}\n", heading(finding));
        for part in &finding.body {
            text += &match part {
                Part::Text(paragraph) => format!("\n{}\n", wrapped(paragraph)),
                other => format!("\n{}\n", other.plain()),
            };
        }
    }
    text
}

fn heading(finding: &Finding) -> String {
    let level = if finding.is_error() { Level::ERROR } else { Level::WARNING };
    let snippet = finding.excerpts.iter().map(|Excerpt { file, line, text, marked }| {
        Snippet::source(text)
            .line_start(*line)
            .path(visible(file))
            .annotation(AnnotationKind::Primary.span(marked.clone()))
    });
    let group = level.primary_title(&finding.title).id(finding.rule.name()).elements(snippet);
    Renderer::styled().render(&[group])
}

/// Breaks at spaces only, so that an address stays in one piece.
fn wrapped(paragraph: &str) -> String {
    let options = textwrap::Options::new(WIDTH).break_words(false);
    textwrap::fill(paragraph, options.word_splitter(textwrap::WordSplitter::NoHyphenation))
}
