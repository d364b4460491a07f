//! One finding, folded behind a line that names its rule, its plan and its title.

use super::escape::{LONGEST_NAME, clipped, escaped, fenced, html};
use crate::base::words::count;
use crate::finding::Part;
use crate::finding::fix::Fix;
use crate::report::Venue;
use crate::report::once::Group;
use crate::report::screen::{self, MOST_EXCERPTS, Page};
use crate::report::way_out::way_out;

/// Of a fix, on average.
const BYTES_PER_LINE: usize = 20;
const LONGEST_TITLE: usize = 400;
const LONGEST_PARAGRAPH: usize = 2_000;

/// What lies between its title and its fingerprint takes about `room` bytes at most.
pub fn folded(finding: &Group<'_>, room: usize, venue: &Venue) -> String {
    let plan = finding.plan.as_ref().map(|plan| html(&clipped(plan, LONGEST_NAME)));
    let mut text = format!(
        "\n<details><summary><b>{}</b> <code>{}</code>{}: {}</summary>\n",
        finding.severity.name(),
        finding.rule.name,
        plan.map(|plan| format!(" in <b>{plan}</b>")).unwrap_or_default(),
        html(&clipped(&finding.message.title, LONGEST_TITLE))
    );
    let end = text.len() + room;
    let location = finding.location.iter().filter(|_| finding.message.excerpts.is_empty());
    let location = location.map(|location| place(&location.file, location.line) + "\n");
    let excerpts = finding.message.excerpts.iter().take(MOST_EXCERPTS).map(|excerpt| {
        let code = fenced("hcl", &clipped(&excerpt.text, LONGEST_PARAGRAPH));
        format!("{}:\n\n{code}", place(&excerpt.file, excerpt.line))
    });
    let Page { mut parts, .. } = screen::page(finding, venue, room / BYTES_PER_LINE);
    let way_out = parts.split_off(parts.len() - way_out(finding, venue).len());
    let code = parts.iter().map(|part| (block(part), code_lines(part)));
    for (block, code_lines) in location.chain(excerpts).map(|block| (block, None)).chain(code) {
        match code_lines {
            _ if text.len() + block.len() <= end => text.extend(["\n", &block]),
            // Half a list of moved blocks would look complete.
            Some(lines) if text.len() <= end => {
                let lines = count(lines, "line");
                text += &format!("\n_Left out: {lines} of code. `--format json` shows all._\n");
            }
            _ => {
                text += "\n_Left out: the rest of this finding. `--format json` shows all._\n";
                break;
            }
        }
    }
    for part in way_out {
        text.extend(["\n", &block(&part)]);
    }
    text + "\n</details>\n"
}

fn place(file: &str, line: usize) -> String {
    format!("{}, line {line}", escaped(&clipped(file, LONGEST_NAME)))
}

fn block(part: &Part) -> String {
    match part {
        Part::Text(_) | Part::Advice(_) => {
            let text = screen::plain(part);
            let paragraphs = text.lines().map(|line| escaped(&clipped(line, LONGEST_PARAGRAPH)));
            Vec::from_iter(paragraphs).join("\n\n") + "\n"
        }
        Part::Code(code) if code.starts_with("[[") || code.starts_with("approve =") => {
            fenced("toml", code)
        }
        Part::Code(code) => fenced("hcl", code),
        Part::Command(command) => fenced("sh", command),
        Part::Fix(fix @ (Fix::RenameBlocks(_) | Fix::PinValues(_))) => fenced("text", &fix.code()),
        Part::Fix(fix) => fenced("hcl", &fix.code()),
        Part::Table { header, rows, omitted } => table(header, rows, *omitted),
    }
}

fn code_lines(part: &Part) -> Option<usize> {
    matches!(part, Part::Code(_) | Part::Command(_) | Part::Fix(_))
        .then(|| screen::plain(part).lines().count())
}

fn table(header: &[&str], rows: &[Vec<String>], omitted: usize) -> String {
    let columns = rows.first().map_or(1, Vec::len);
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let header = (0..columns).map(|at| header.get(at).copied().unwrap_or_default().to_owned());
    let body: String =
        rows.iter().map(|row| line(row.iter().map(|cell| escaped(cell)).collect())).collect();
    let more = if omitted > 0 { format!("\n... and {omitted} more\n") } else { String::new() };
    line(header.collect()) + &line(vec!["---".to_owned(); columns]) + &body + &more
}
