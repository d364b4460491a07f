//! New text for a `.guard.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use globset::Glob;
use jiff::civil::Date;
use serde::Deserialize;
use toml::Spanned;

use super::approval::{Approval, toml_string};
use super::settings::{Settings, parsed};
use crate::base::paths::way;
use crate::base::words::shown;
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

/// A file for the folder `down` from that of the settings, under which all there stays as it is.
pub fn copy_for(settings: &Settings, down: &Path, today: Date) -> String {
    let Settings {
        protect,
        ignore,
        exclude,
        var_files,
        max_destroy,
        allow,
        approve,
        approvals,
        rules,
        severities: _,
    } = settings;
    let exclude = Vec::from_iter(exclude.iter().flat_map(|glob| exclusions_below(glob, down)));
    let lists = [
        ("protect", protect),
        ("ignore", ignore),
        ("allow", allow),
        ("approve", approve),
        ("exclude", &exclude),
    ];
    let up = "../".repeat(down.components().count());
    let var_files = var_files.as_ref().map(|patterns| {
        let root = format!("{}/{{root}}", shown(down));
        Vec::from_iter(patterns.iter().map(|pattern| match Path::new(pattern).is_absolute() {
            true => pattern.replace("{root}", &root),
            false => format!("{up}{}", pattern.replace("{root}", &root)),
        }))
    });
    let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
    let lists = lists.chain(var_files.as_ref().map(|patterns| ("var_files", patterns)));
    let mut text =
        String::from_iter(lists.map(|(key, list)| format!("{key} = [{}]\n", strings(list))));
    text.extend(max_destroy.map(|most| format!("max_destroy = {most}\n")));
    text.extend((!rules.is_empty()).then_some("\n[rules]\n"));
    text.extend(rules.iter().map(|(rule, level)| format!("{rule} = {}\n", toml_string(level))));
    for approval in approvals.iter().filter(|approval| approval.until >= today) {
        let root = approval.root.as_deref().map(Path::new);
        if root.is_none_or(|root| root.starts_with(down)) {
            let root = root.map(|root| shown(&way(down, root)));
            text += &format!("\n{}", Approval { root, ..approval.clone() }.toml());
        }
    }
    text
}

/// What a line of `.gitignore` still has to match, once it has come down to a folder.
fn exclusions_below(glob: &str, down: &Path) -> Vec<String> {
    let (sign, glob) = glob.strip_prefix('!').map_or(("", glob), |rest| ("!", rest));
    let (body, end) = glob.strip_suffix('/').map_or((glob, ""), |body| (body, "/"));
    let parts = match body.contains('/') {
        true => Vec::from_iter(body.trim_start_matches("./").trim_start_matches('/').split('/')),
        false => vec!["**", body],
    };
    let past_any_depth = |start: usize| {
        start..=start + parts.iter().skip(start).take_while(|part| **part == "**").count()
    };
    let mut starts = BTreeSet::from([0]);
    for folder in down {
        let next = |start: usize| match parts.get(start) {
            None | Some(&"**") => Some(start),
            Some(part) => {
                Glob::new(part).ok()?.compile_matcher().is_match(folder).then_some(start + 1)
            }
        };
        starts = starts.into_iter().flat_map(past_any_depth).filter_map(next).collect();
    }
    let rest = |start: usize| match &parts[start..] {
        [] => format!("{sign}*"),
        ["**", name] => format!("{sign}{name}{end}"),
        rest => format!("{sign}/{}{end}", rest.join("/")),
    };
    starts.into_iter().map(rest).collect()
}

fn strings(entries: &[String]) -> String {
    Vec::from_iter(entries.iter().map(|entry| toml_string(entry))).join(", ")
}

#[test]
fn an_exclusion_means_the_same_from_a_folder_below() {
    for (glob, expected) in [
        ("*.generated.tf", &["*.generated.tf"][..]),
        ("!keep/", &["!keep/"]),
        ("./envs/prod/old.tf", &["/old.tf"]),
        ("envs/*/vendor/", &["/vendor/"]),
        ("envs/test/old.tf", &[]),
        ("/old.tf", &[]),
        ("**/prod/old.tf", &["/**/prod/old.tf", "/old.tf"]),
        ("envs", &["envs", "*"]),
    ] {
        assert_eq!(exclusions_below(glob, Path::new("envs/prod")), expected, "{glob}");
    }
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
