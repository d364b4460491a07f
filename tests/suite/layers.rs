//! Imports point one way between the layers. Code that only tests use is exempt.

use regex::Regex;

use crate::support::repository;

/// Each may use those before it.
const CORE: [&str; 10] = [
    "base",
    "knowledge",
    "lang",
    "change",
    "analysis",
    "finding",
    "rules",
    "policy",
    "fix",
    "report",
];

fn may_use(layer: &str, used: &str) -> bool {
    let rank = |name| CORE.iter().position(|core| *core == name);
    let is_core = rank(used).is_some();
    match layer {
        _ if layer == used => true,
        "lib" => true,
        "host" => ["base", "knowledge", "lang"].contains(&used),
        "run" => is_core || used == "host",
        "cli" => is_core || ["host", "run"].contains(&used),
        "provider" => is_core || ["host", "run", "plugin"].contains(&used),
        _ => is_core && rank(used) < rank(layer),
    }
}

#[test]
fn no_import_points_at_a_higher_layer() {
    let text_of = |file: &str| std::fs::read_to_string(repository("src").join(file)).ok();
    let wrong = wrong_imports(&text_of);
    assert!(wrong.is_empty(), "Move what is shared to a lower layer:\n{}", wrong.join("\n"));
}

#[test]
fn planted_violations_are_found() {
    let files = std::collections::BTreeMap::from([
        ("lib.rs", "mod base; mod lang; mod plugin;"),
        ("base.rs", "fn low() { crate::lang::One::new(); } // crate::plugin::serve"),
        ("plugin.rs", "use super::base::low; #[test] fn exempt() { crate::lang::One; }"),
        ("lang/mod.rs", "mod a; #[cfg(test)] mod tests;"),
        ("lang/a.rs", "use super::run; use crate::{base::{cli, low}, host};"),
    ]);
    assert_eq!(
        wrong_imports(&|file| files.get(file).map(|text| text.to_string())),
        ["base uses lang", "lang/a uses host", "plugin uses base"]
    );
}

fn wrong_imports(text_of: &dyn Fn(&str) -> Option<String>) -> Vec<String> {
    let token = r##"(?s)//[^\n]*|r#".*?"#|r"[^"]*"|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|\w+|::|\S"##;
    let token = Regex::new(token).unwrap();
    let (mut wrong, mut waiting) = (Vec::new(), vec!["lib".to_owned()]);
    while let Some(module) = waiting.pop() {
        let text =
            text_of(&format!("{module}.rs")).or_else(|| text_of(&format!("{module}/mod.rs")));
        let text = text.unwrap_or_else(|| panic!("{module} has no file"));
        let tokens = token.find_iter(&text).map(|found| found.as_str());
        let tokens = Vec::from_iter(tokens.filter(|token| !token.starts_with("//")));
        let path = Vec::from_iter(module.split('/'));
        let to_root = ["super", "::"].repeat(path.len());
        let mut rest = &tokens[..];
        while !rest.is_empty() {
            if let Some(tree) = rest.strip_prefix(&["crate", "::"]).or(rest.strip_prefix(&*to_root))
            {
                let refused =
                    first_segments(tree).into_iter().filter(|used| !may_use(path[0], used));
                wrong.extend(refused.map(|used| format!("{module} uses {used}")));
            }
            rest = match rest {
                ["#", "[", "test", "]", item @ ..]
                | ["#", "[", "cfg", "(", "test", ")", "]", item @ ..]
                | ["#", "[", "cfg", "(", "all", "(", "test", ",", _, ")", ")", "]", item @ ..] => {
                    after_item(item)
                }
                ["mod", child, ";", rest @ ..] => {
                    waiting.push(format!("{module}/{child}").trim_start_matches("lib/").to_owned());
                    rest
                }
                _ => &rest[1..],
            };
        }
    }
    wrong.sort();
    wrong
}

/// `a` of `a::b`, and `a` and `c` of `{a::b, c}`.
fn first_segments<'a>(tree: &[&'a str]) -> Vec<&'a str> {
    if tree[0] != "{" {
        return vec![tree[0]];
    }
    let (mut depth, mut segments) = (0, Vec::new());
    for pair in tree[..tree.len() - after_item(tree).len()].windows(2) {
        depth += i32::from(pair[0] == "{") - i32::from(pair[0] == "}");
        if depth == 1 && matches!(pair[0], "{" | ",") && pair[1] != "}" {
            segments.push(pair[1]);
        }
    }
    segments
}

fn after_item<'a>(tokens: &'a [&'a str]) -> &'a [&'a str] {
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        depth += i32::from(matches!(*token, "{" | "[" | "("));
        depth -= i32::from(matches!(*token, "}" | "]" | ")"));
        depth == 0 && matches!(*token, "}" | ";")
    });
    &tokens[end.unwrap() + 1..]
}
