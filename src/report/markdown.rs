//! Markdown for a pull request comment.

use super::words::{count, visible};
use super::{Finding, Part, Report, Venue};

/// GitHub takes 65,536 characters. The rest is left for whoever posts the comment.
const MAX_BYTES: usize = 60_000;
const MAX_CODE_BYTES: usize = 20_000;

pub fn render(report: &Report) -> String {
    let mut text = format!("## guard\n\n**{}**\n", escaped(&report.verdict()));
    let failures = report.failures.iter().map(|it| format!("\n- {}\n", escaped(&it.to_string())));
    let (errors, warnings): (Vec<_>, Vec<_>) = report.findings.iter().partition(|it| it.is_error());
    let sections = failures.chain(errors.into_iter().chain(warnings).map(section));
    let mut left = report.failures.len() + report.findings.len();
    for section in sections {
        if text.len() + section.len() > MAX_BYTES {
            return text
                + &format!(
                    "\n{} did not fit. `--format json` shows all.\n",
                    count(left, "more finding")
                );
        }
        text += &section;
        left -= 1;
    }
    text
}

fn section(finding: &Finding) -> String {
    let mut text = format!(
        "\n### {} `{}`: {}\n",
        finding.severity.name(),
        finding.rule.name(),
        escaped(&finding.title)
    );
    for excerpt in &finding.excerpts {
        let place = escaped(&visible(&excerpt.file));
        text += &format!("\n{place}, line {}:\n\n{}", excerpt.line, fenced(&excerpt.text));
    }
    for part in finding.body.iter().chain(&finding.way_out(Venue::Cli)) {
        text += "\n";
        text += &match part {
            Part::Text(paragraph) => escaped(paragraph) + "\n",
            Part::Code(code) => whole_or_nothing(code),
            Part::Fix(fix) => whole_or_nothing(&fix.code()),
            Part::Table { header, rows, omitted } => table(header, rows, *omitted),
        };
    }
    text
}

/// Half a list of moved blocks would look complete.
fn whole_or_nothing(code: &str) -> String {
    if code.len() <= MAX_CODE_BYTES {
        return fenced(code);
    }
    let lines = count(code.lines().count(), "line");
    format!("_These {lines} are too long for a comment. `--format json` shows them._\n")
}

fn table(header: &[&str], rows: &[Vec<String>], omitted: usize) -> String {
    let columns = rows.first().map_or(1, Vec::len);
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let header = (0..columns).map(|at| header.get(at).copied().unwrap_or_default().to_owned());
    let body: String =
        rows.iter().map(|row| line(row.iter().map(|it| escaped(it)).collect())).collect();
    let more = if omitted > 0 { format!("\n... and {omitted} more\n") } else { String::new() };
    line(header.collect()) + &line(vec!["---".to_owned(); columns]) + &body + &more
}

/// The fence is longer than any run of backticks inside.
fn fenced(code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}hcl\n{}\n{fence}\n", code.trim_end())
}

/// GitHub finds mentions, references, emoji and links after it has undone the escapes, so a
/// word that could be one goes into a code span.
fn escaped(text: &str) -> String {
    let word = |word: &str| {
        let is_live = word.contains(['@', '#'])
            || word.contains("www.")
            || word.trim_end_matches(':').contains(':');
        if is_live && !word.contains(['`', '|', '\\']) {
            return format!("`{word}`");
        }
        let mut plain = String::new();
        for (at, c) in word.char_indices() {
            let inside_a_word = |side: Option<char>| side.is_some_and(char::is_alphanumeric);
            let harmless = c == '_'
                && inside_a_word(word[..at].chars().next_back())
                && inside_a_word(word[at + 1..].chars().next());
            match c {
                '@' | '#' | ':' | '.' if is_live => plain.extend([c, '\u{2060}']),
                '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '$'
                    if !harmless =>
                {
                    plain.extend(['\\', c])
                }
                _ => plain.push(c),
            }
        }
        plain
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::Rule;

    #[test]
    fn users_text_stays_text() {
        assert_eq!(escaped("aws_s3.b[0] _x_ <b>|"), r"aws_s3.b\[0\] \_x\_ \<b\>\|");
        assert_eq!(escaped("ask @team about #1:"), "ask `@team` about `#1:`");
        assert_eq!(escaped("`@team"), "\\`@\u{2060}team");
        assert_eq!(fenced("a ``` b"), "````hcl\na ``` b\n````\n");
    }

    #[test]
    fn any_report_fits_a_comment() {
        let finding =
            |size| Finding::error(Rule::UnmovedRename, "title").code("line\n".repeat(size));
        let findings = [finding(50_000)].into_iter().chain((0..5000).map(|_| finding(9))).collect();
        let text = render(&Report { findings, ..Report::default() });
        assert!(text.len() < 65_536);
        assert!(text.contains("50000 lines are too long") && text.contains("findings did not fit"));
    }
}
