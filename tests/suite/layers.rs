//! Imports point one way: between the layers, and between any two files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

/// Each may use those before it.
const CORE: [&str; 11] = [
    "base",
    "knowledge",
    "lang",
    "change",
    "analysis",
    "finding",
    "judge",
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
    let wrong = Sources::of_guard().wrong_way();
    assert!(wrong.is_empty(), "Move what is shared to a lower layer:\n{}", wrong.join("\n"));
}

#[test]
fn no_files_import_each_other() {
    let cycles = Sources::of_guard().cycles();
    assert!(cycles.is_empty(), "Give what they share a file of its own:\n{}", cycles.join("\n"));
}

#[test]
fn planted_violations_are_found() {
    let files = BTreeMap::from([
        ("lib.rs", "mod base; mod lang; mod plugin;"),
        ("base.rs", "fn low() { crate::lang::One::new(); } // crate::plugin::serve"),
        ("plugin.rs", "use crate::base::{self, low}; #[test] fn exempt() { crate::lang::One; }"),
        ("lang/mod.rs", "mod a; mod b; #[cfg(test)] mod tests; pub use a::One; pub use b::*;"),
        ("lang/a.rs", "use super::{Two as Other}; pub struct One;"),
        ("lang/b.rs", "use crate::lang; pub struct Two(lang::One);"),
    ]);
    let sources = Sources::read(&|file| files.get(file).map(|text| text.to_string()));
    assert_eq!(sources.wrong_way(), ["base uses lang::a", "plugin uses base"]);
    assert_eq!(sources.cycles(), ["lang::a -> lang::b (Two)\nlang::b -> lang::a (One)\n"]);
}

type Segments = Vec<String>;

/// One file, less its test-only code.
#[derive(Default)]
struct Module {
    children: Vec<String>,
    defined: BTreeSet<String>,
    /// What each `use` brings in, and by which name. A glob's is `*`.
    named: Vec<(String, Segments)>,
    /// All paths but those of re-exports.
    mentioned: Vec<Segments>,
}

struct Sources(BTreeMap<Segments, Module>);

impl Sources {
    fn of_guard() -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        Self::read(&|file| std::fs::read_to_string(folder.join(file)).ok())
    }

    fn read(text_of: &dyn Fn(&str) -> Option<String>) -> Self {
        let token =
            r##"(?s)//[^\n]*|r#".*?"#|r"[^"]*"|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|\w+|::|\S"##;
        let token = Regex::new(token).unwrap();
        let (mut modules, mut waiting) = (BTreeMap::new(), vec![Segments::new()]);
        while let Some(path) = waiting.pop() {
            let stem = if path.is_empty() { "lib".to_owned() } else { path.join("/") };
            let text =
                text_of(&format!("{stem}.rs")).or_else(|| text_of(&format!("{stem}/mod.rs")));
            let text = text.unwrap_or_else(|| panic!("{stem} has no file"));
            let tokens = token.find_iter(&text).map(|found| found.as_str());
            let module =
                parse(&tokens.filter(|token| !token.starts_with("//")).collect::<Vec<_>>());
            waiting.extend(module.children.iter().map(|child| joined(&path, child)));
            modules.insert(path, module);
        }
        Self(modules)
    }

    /// The file that defines what a path names, and the name there. A module itself has no name.
    fn resolve(&self, from: &[String], path: &[String]) -> Option<(Segments, Option<String>)> {
        let Some((first, rest)) = path.split_first() else { return Some((from.to_vec(), None)) };
        let module = &self.0[from];
        let brings = |(name, target): &&(String, Segments)| name == first && target[0] != *first;
        match first.as_str() {
            "crate" => self.resolve(&[], rest),
            "super" => self.resolve(from.split_last()?.1, rest),
            "self" => self.resolve(from, rest),
            _ if module.children.contains(first) => self.resolve(&joined(from, first), rest),
            _ if module.defined.contains(first) && !module.named.iter().any(|it| brings(&it)) => {
                Some((from.to_vec(), Some(first.clone())))
            }
            _ => match module.named.iter().find(brings) {
                Some((_, target)) => self.resolve(from, &[target, rest].concat()),
                None => (module.named.iter().filter(|(name, _)| name == "*"))
                    .filter(|(_, glob)| glob[0] == "crate" || module.children.contains(&glob[0]))
                    .find_map(|(_, glob)| self.resolve(from, &[glob, path].concat())),
            },
        }
    }

    /// For each file, the other files that it uses, with the names.
    fn imports(&self) -> BTreeMap<String, BTreeMap<String, BTreeSet<String>>> {
        let of_file = |(file, module): (&Segments, &Module)| {
            let mut used: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
            for (other, name) in module.mentioned.iter().filter_map(|it| self.resolve(file, it)) {
                if let Some(name) = name.filter(|_| other != *file) {
                    used.entry(shown(&other)).or_default().insert(name);
                }
            }
            (shown(file), used)
        };
        self.0.iter().map(of_file).collect()
    }

    fn wrong_way(&self) -> Vec<String> {
        let layer = |file: &str| file.split("::").next().unwrap().to_owned();
        let mut wrong = BTreeSet::new();
        for (file, module) in &self.0 {
            let paths = module.mentioned.iter().chain(module.named.iter().map(|(_, path)| path));
            for (used, _) in paths.filter_map(|path| self.resolve(file, path)) {
                let (file, used) = (shown(file), shown(&used));
                if !may_use(&layer(&file), &layer(&used)) {
                    wrong.insert(format!("{file} uses {used}"));
                }
            }
        }
        wrong.into_iter().collect()
    }

    /// Each group of files that reach one another, as the imports among them.
    fn cycles(&self) -> Vec<String> {
        let imports = self.imports();
        let edges = imports.iter().flat_map(|(file, used)| used.keys().map(move |to| (file, to)));
        let number = |file| imports.keys().position(|other| other == file).unwrap() as u32;
        let graph = petgraph::graph::DiGraph::<(), ()>::from_edges(
            edges.map(|(file, used)| (number(file), number(used))),
        );
        let files: Vec<&String> = imports.keys().collect();
        let groups = petgraph::algo::tarjan_scc(&graph).into_iter().filter(|group| group.len() > 1);
        let described = groups.map(|group| {
            let group: BTreeSet<&String> = group.iter().map(|node| files[node.index()]).collect();
            let mut text = String::new();
            for file in &group {
                for (used, names) in imports[*file].iter().filter(|(used, _)| group.contains(used))
                {
                    let names = Vec::from_iter(names.iter().cloned()).join(", ");
                    text += &format!("{file} -> {used} ({names})\n");
                }
            }
            text
        });
        described.collect()
    }
}

fn joined(path: &[String], last: &str) -> Segments {
    [path, &[last.to_owned()]].concat()
}

fn shown(file: &[String]) -> String {
    if file.is_empty() { "lib".to_owned() } else { file.join("::") }
}

fn parse<'a>(mut tokens: &'a [&'a str]) -> Module {
    let mut module = Module::default();
    loop {
        tokens = match tokens {
            [] => return module,
            ["#", "[", "test", "]", rest @ ..]
            | ["#", "[", "cfg", "(", "test", ")", "]", rest @ ..]
            | ["#", "[", "cfg", "(", "all", "(", "test", ",", _, ")", ")", "]", rest @ ..] => {
                after_item(rest)
            }
            ["mod", name, ";", rest @ ..] => {
                module.children.push(name.to_string());
                rest
            }
            ["pub", "use", rest @ ..] | ["pub", "(", _, ")", "use", rest @ ..] => {
                paths(rest, &[], &mut module.named)
            }
            ["use", rest @ ..] => {
                let known = module.named.len();
                let rest = paths(rest, &[], &mut module.named);
                module.mentioned.extend(module.named[known..].iter().map(|(_, path)| path.clone()));
                rest
            }
            ["struct" | "enum" | "type" | "trait" | "fn" | "const" | "static", name, ..] => {
                module.defined.insert(name.to_string());
                &tokens[1..]
            }
            [_, "::", ..] => {
                let mut found = Vec::new();
                let rest = paths(tokens, &[], &mut found);
                module.mentioned.extend(found.into_iter().map(|(_, path)| path));
                rest
            }
            [_, rest @ ..] => rest,
        }
    }
}

/// Reads a path or a tree of paths, and gives what follows it.
fn paths<'a>(
    tokens: &'a [&'a str],
    prefix: &[String],
    found: &mut Vec<(String, Segments)>,
) -> &'a [&'a str] {
    let (name, path, rest) = match tokens {
        ["{", inside @ ..] => {
            let mut rest = inside;
            while rest[0] != "}" {
                rest = paths(rest, prefix, found);
                rest = rest.strip_prefix(&[","]).unwrap_or(rest);
            }
            return &rest[1..];
        }
        [segment, "::", rest @ ..] => return paths(rest, &joined(prefix, segment), found),
        [last, "as", alias, rest @ ..] => (*alias, joined(prefix, last), rest),
        ["self", rest @ ..] => (prefix.last().unwrap().as_str(), prefix.to_vec(), rest),
        ["*", rest @ ..] => ("*", prefix.to_vec(), rest),
        [last, rest @ ..] => (*last, joined(prefix, last), rest),
        [] => return tokens,
    };
    found.push((name.to_owned(), path));
    rest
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
