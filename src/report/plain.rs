//! A finding as plain text. Terraform wraps every line that is not indented.

use unicode_width::UnicodeWidthStr;

use super::Venue;
use crate::base::words::visible;
use crate::judge::finding::{Finding, Part};

impl Finding {
    pub fn message(&self) -> String {
        format!("{}\n\n{}", self.title, self.detail())
    }

    /// The message on one screen, with its way out.
    pub(super) fn short_message(&self) -> String {
        self.for_screen(Venue::Cli, |cut| cut.message().lines().count()).message()
    }

    pub fn detail(&self) -> String {
        let excerpts = self.excerpts.iter();
        let excerpts = excerpts.map(|excerpt| {
            format!("  {}:{}: {}", visible(&excerpt.file), excerpt.line, excerpt.text.trim())
        });
        excerpts.chain(self.body.iter().map(Part::plain)).collect::<Vec<_>>().join("\n\n")
    }
}

impl Part {
    pub(super) fn plain(&self) -> String {
        match self {
            Self::Text(paragraph) => paragraph.clone(),
            Self::Code(code) | Self::Command(code) => indented(code.lines()),
            Self::Fix(fix) => indented(fix.code().lines()),
            Self::Table { header, rows, omitted } => {
                let header = (!header.is_empty())
                    .then(|| header.iter().map(|&title| title.to_owned()).collect());
                let mut lines =
                    aligned(&header.into_iter().chain(rows.iter().cloned()).collect::<Vec<_>>());
                if *omitted > 0 {
                    lines.push(format!("... and {omitted} more"));
                }
                indented(lines.iter().map(String::as_str))
            }
        }
    }
}

fn indented<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut text = String::new();
    for line in lines {
        text.extend([if line.is_empty() { "" } else { "  " }, line, "\n"]);
    }
    text.pop();
    text
}

fn aligned(rows: &[Vec<String>]) -> Vec<String> {
    let widest = |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.width())).max();
    let widths: Vec<usize> = (0..).map_while(widest).collect();
    let line = |row: &Vec<String>| {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(&widths).filter(|(_, width)| **width > 0) {
            line += cell;
            line.extend(std::iter::repeat_n(' ', width - cell.width() + 2));
        }
        line.truncate(line.trim_end().len());
        line
    };
    rows.iter().map(line).collect()
}
