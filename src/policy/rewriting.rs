//! New text for a `.guard.toml`.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::Deserialize;
use toml::Spanned;

use super::approval::toml_string;
use super::settings::{Settings, parsed};
use crate::lang::edit::splice::{self, Edit, line_end};

/// The text without the `[[approval]]` tables that ended before `today`.
pub fn without_expired(text: &str, today: Date) -> Option<String> {
    #[derive(Deserialize)]
    struct Places {
        approval: Vec<Spanned<BTreeMap<String, Spanned<toml::Value>>>>,
    }
    let tables = parsed::<Places>(text)
        .ok()?
        .approval
        .into_iter()
        .zip(Settings::parse(text).ok()?.approvals);
    let mut kept = text.to_owned();
    for (table, _) in tables.filter(|(_, approval)| approval.until < today).rev() {
        let start = Some(table.span().start).filter(|&start| text[start..].starts_with("[["))?;
        let last = table.get_ref().values().map(|value| value.span().end).max()?;
        let rest = kept[last..]
            .split_once('\n')
            .map_or("", |(_, rest)| rest.trim_start_matches(['\r', '\n']));
        kept = match (rest, &kept[..start]) {
            ("", before) => {
                format!("{}{}", before.trim_end(), line_end(text, start)).trim_start().to_owned()
            }
            (_, before) => format!("{before}{rest}"),
        };
    }
    Some(kept)
}

/// The text with more entries in the list `protect` or `ignore`.
pub fn with_entries(text: &str, key: &str, entries: &[String]) -> Option<String> {
    #[derive(Deserialize)]
    struct Places {
        protect: Option<Spanned<Vec<Spanned<String>>>>,
        ignore: Option<Spanned<Vec<Spanned<String>>>>,
    }
    let Places { protect, ignore } = parsed(text).ok()?;
    let list = if key == "protect" { protect } else { ignore };
    let edit = match list.as_ref().map(|list| (list, list.get_ref().last())) {
        _ if entries.is_empty() => return Some(text.to_owned()),
        Some((_, Some(last))) => Edit::insert(last.span().end, format!(", {}", strings(entries))),
        Some((list, None)) => Edit::insert(list.span().start + 1, strings(entries)),
        // Further down, the key could fall into a table.
        None => Edit::insert(0, format!("{key} = [{}]\n", strings(entries))),
    };
    splice::apply(text, &[edit])
}

fn strings(entries: &[String]) -> String {
    Vec::from_iter(entries.iter().map(|entry| toml_string(entry))).join(", ")
}

#[test]
fn entries_join_a_list_in_any_layout() {
    for (text, expected) in [
        ("", "ignore = [\"b\"]\n"),
        ("[rules]\r\n", "ignore = [\"b\"]\r\n[rules]\r\n"),
        ("ignore = [ # none\n]", "ignore = [\"b\" # none\n]"),
        ("'ignore' = [\n  'a', # why\n]\n", "'ignore' = [\n  'a', \"b\", # why\n]\n"),
    ] {
        assert_eq!(with_entries(text, "ignore", &["b".into()]).unwrap(), expected);
    }
}
