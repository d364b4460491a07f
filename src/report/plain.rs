//! A finding as plain text. Terraform wraps every line that is not indented.

use unicode_width::UnicodeWidthStr;

use super::words::visible;
use super::{Finding, Part};

impl Finding {
    pub fn message(&self) -> String {
        format!("{}\n\n{}", self.title, self.detail())
    }

    pub fn detail(&self) -> String {
        let excerpts = self.excerpts.iter();
        let excerpts =
            excerpts.map(|it| format!("  {}:{}: {}", visible(&it.file), it.line, it.text.trim()));
        excerpts.chain(self.body.iter().map(Part::plain)).collect::<Vec<_>>().join("\n\n")
    }
}

impl Part {
    pub(super) fn plain(&self) -> String {
        match self {
            Self::Text(paragraph) => paragraph.clone(),
            Self::Code(code) => indented(code.lines()),
            Self::Table { header, rows, omitted } => {
                let header =
                    (!header.is_empty()).then(|| header.iter().map(|&it| it.to_owned()).collect());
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
    let indent = |line: &str| if line.is_empty() { String::new() } else { format!("  {line}") };
    lines.map(indent).collect::<Vec<_>>().join("\n")
}

fn aligned(rows: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max().unwrap_or(0)
    };
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate().filter(|(column, _)| width(*column) > 0);
        let padded = cells.map(|(at, cell)| cell.clone() + &" ".repeat(width(at) - cell.width()));
        padded.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
