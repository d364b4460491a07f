//! Text for a terminal. It opens with the verdict.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use rayon::prelude::*;

use super::words::visible;
use super::{Excerpt, Finding, Part, Report};

const WIDTH: usize = 100;

pub fn render(report: &Report, coloured: bool) -> String {
    let passed = report.errors() == 0 && report.failures.is_empty();
    let colour = if passed { AnsiColor::Green } else { AnsiColor::Red };
    let (style, renderer) = if coloured {
        (Style::new().bold().fg_color(Some(colour.into())), Renderer::styled())
    } else {
        (Style::new(), Renderer::plain())
    };
    let sections: Vec<String> =
        report.findings.par_iter().map(|it| section(it, &renderer)).collect();
    format!("{style}{}{style:#}\n", report.verdict()) + &sections.concat()
}

fn section(finding: &Finding, renderer: &Renderer) -> String {
    let parts = finding.body.iter().map(|part| match part {
        Part::Text(paragraph) => wrapped(paragraph),
        other => other.plain(),
    });
    [heading(finding, renderer)]
        .into_iter()
        .chain(parts)
        .fold(String::new(), |text, part| text + "\n" + &part + "\n")
}

fn heading(finding: &Finding, renderer: &Renderer) -> String {
    let level = if finding.is_error() { Level::ERROR } else { Level::WARNING };
    let snippet = finding.excerpts.iter().map(|Excerpt { file, line, text, marked }| {
        Snippet::source(text)
            .line_start(*line)
            .path(visible(file))
            .annotation(AnnotationKind::Primary.span(marked.clone()))
    });
    let group = level.primary_title(&finding.title).id(finding.rule.name()).elements(snippet);
    renderer.render(&[group])
}

/// Breaks at spaces only, so that an address stays in one piece.
fn wrapped(paragraph: &str) -> String {
    let options = textwrap::Options::new(WIDTH).break_words(false);
    textwrap::fill(paragraph, options.word_splitter(textwrap::WordSplitter::NoHyphenation))
}
