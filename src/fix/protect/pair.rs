//! The data source and the resource `guard_config`: new ones, or what existing ones lack.

use std::collections::BTreeSet;

use super::coverage::Coverage;
use super::estate::type_of;
use super::{Addition, Request, values};
use crate::base::address::Quoted;
use crate::base::failure::Failure;
use crate::lang::edit::insert;
use crate::lang::edit::splice::{self, Edit};
use crate::lang::eval::Inputs;
use crate::lang::load::{Configuration, Definition, Kind, SourceFile};
use crate::lang::syntax::{Expr, ExprKind};

const NOT_A_ROOT: &str = "guard_config was left out. It belongs in a root module, and this folder \
    has no backend, provider block, lock file or state. If you run apply here, pass --root.";

pub fn add(
    configuration: &Configuration,
    inputs: &Inputs,
    request: &Request<'_>,
    top: &mut Addition<'_>,
    coverage: &mut Coverage,
) -> Result<(), Failure> {
    let find =
        |kind| configuration.root.module.all(kind).find(|block| type_of(block) == "guard_config");
    let (source, resource) = (find(Kind::Data), find(Kind::Resource));
    if let Some(mode) = super::provider_mode(configuration) {
        coverage.note(format!(
            "No guard refuses anything, because provider \"guard\" has mode = \"{mode}\"."
        ));
    }
    if resource.is_none() && !(request.wants_config && configuration.is_root) {
        coverage.note(match request.wants_config {
            true => NOT_A_ROOT,
            false => "guard_config was left out, because of --no-config.",
        });
        return Ok(());
    }
    let (needed, seen) = values::needed(configuration, inputs)?;
    let mut given: BTreeSet<String> = written(source, "values").collect();
    let mut ignore: Vec<String> = written(resource, "ignore").collect();
    let lacking: Vec<String> =
        needed.into_iter().filter(|reference| !values::has(&given, reference)).collect();
    let missing = entries(configuration, &lacking, inputs);
    let lists = [("protect", &request.protect), ("ignore", &request.ignore)];
    let lists = lists.map(|(name, globs)| {
        let mut known: BTreeSet<String> = written(resource, name).collect();
        let new = globs.iter().filter(|glob| known.insert((*glob).clone()));
        (name, new.map(|glob| (Quoted(glob).to_string(), String::new())).collect::<Vec<_>>())
    });

    let mut editor = Editor { top, coverage, may_edit: request.writes && request.wants_config };
    let has_values = match source {
        Some(source) => editor.extend(source, "values", &missing),
        None => editor.append(source_block(&missing)),
    };
    let [_, has_ignore] = match resource {
        Some(resource) => lists.map(|(name, globs)| editor.extend(resource, name, &globs)),
        None => [editor.append(resource_block(source.map_or("this", Definition::name), &lists)); 2],
    };
    given.extend(lacking.into_iter().filter(|_| has_values));
    ignore.extend(request.ignore.iter().filter(|_| has_ignore).cloned());
    match resource.and_then(super::loose_mode) {
        Some(mode) => {
            coverage.note(format!("guard_config refuses nothing, because of mode = \"{mode}\"."))
        }
        None if super::provider_mode(configuration).is_some() => {}
        None => coverage.configured(&seen, &given, &super::patterns(&ignore)?),
    }
    Ok(())
}

/// The file of the data source and its new text, if `values` lacks what only the new code needs.
pub fn with_new_values<'a>(
    old: &Configuration,
    new: &'a Configuration,
    inputs: &Inputs,
) -> Result<Option<(&'a SourceFile, String)>, Failure> {
    let module = &new.root.module;
    let source = module.all(Kind::Data).find(|block| type_of(block) == "guard_config");
    let Some(source) = source.filter(|source| !source.is_overridden) else { return Ok(None) };
    let mut known = values::needed(old, inputs)?.0;
    known.extend(written(Some(source), "values"));
    let mut lacking = Vec::from_iter(values::needed(new, inputs)?.0);
    lacking.retain(|reference| !values::has(&known, reference));
    let missing = entries(new, &lacking, inputs);
    let file = module.file(source.span).filter(|file| !file.is_json() && !missing.is_empty());
    Ok(file.and_then(|file| {
        Some((file, splice::apply(&file.text, &edits(&file.text, source, "values", &missing)?)?))
    }))
}

/// The keys of a map, or the elements of a list, that an argument spells out.
fn written<'a>(block: Option<&'a Definition>, name: &str) -> impl Iterator<Item = String> + 'a {
    let all: Vec<&Expr> = match block.and_then(|block| block.get(name)).map(|code| &code.kind) {
        Some(ExprKind::Object(entries)) => entries.iter().map(|(key, _)| key).collect(),
        Some(ExprKind::Tuple(elements)) => elements.iter().collect(),
        _ => Vec::new(),
    };
    all.into_iter().filter_map(Expr::as_str).map(str::to_owned)
}

/// Each method says whether the code will have what it was given.
struct Editor<'e, 'a> {
    top: &'e mut Addition<'a>,
    coverage: &'e mut Coverage,
    may_edit: bool,
}

impl Editor<'_, '_> {
    fn append(&mut self, block: String) -> bool {
        self.top.blocks.push(block);
        true
    }

    fn extend(&mut self, block: &Definition, name: &str, new: &[Entry]) -> bool {
        if new.is_empty() {
            return true;
        }
        let file = self.top.module.file(block.span).filter(|file| !file.is_json());
        let edits = file
            .filter(|_| !block.is_overridden)
            .and_then(|file| edits(&file.text, block, name, new));
        let how = match edits {
            Some(edits) if self.may_edit => {
                self.top.edits.entry(block.span.file).or_default().extend(edits);
                return true;
            }
            Some(_) => "lacks these in",
            None => "is not plain enough to edit. See that it has these in",
        };
        let lines = if name == "values" { insert::aligned(new, 0) } else { keys(new) };
        let lines: String = lines.iter().map(|line| format!("\n  {line}")).collect();
        self.coverage.note(format!("{} {how} {name}:{lines}", block.address));
        false
    }
}

fn edits(text: &str, block: &Definition, name: &str, new: &[Entry]) -> Option<Vec<Edit>> {
    let is_map = name == "values";
    let Some(argument) = block.get(name) else {
        let mut lines = if is_map { values_argument(new) } else { vec![list_argument(name, new)] };
        lines.insert(0, String::new());
        let head = block.labels.last()?.span.range().end;
        let edit = insert::lines(text, block.span, head, &lines)?;
        // Two arguments cannot both unfold a block of one line.
        return edit.range.is_empty().then(|| vec![edit]);
    };
    match &argument.kind {
        ExprKind::Object(old) if is_map => insert::entries(text, argument.span, old, new),
        ExprKind::Tuple(old) if !is_map => {
            Some(vec![insert::elements(argument.span, old, &keys(new))])
        }
        _ => None,
    }
}

/// A map's key and value, or a list's element and nothing.
type Entry = (String, String);

fn keys(entries: &[Entry]) -> Vec<String> {
    entries.iter().map(|(key, _)| key.clone()).collect()
}

fn entries(configuration: &Configuration, references: &[String], at_hand: &Inputs) -> Vec<Entry> {
    let code = |reference| {
        crate::change::snapshot::values::expression(&configuration.root.module, reference, at_hand)
    };
    references.iter().map(|reference| (Quoted(reference).to_string(), code(reference))).collect()
}

fn values_argument(references: &[Entry]) -> Vec<String> {
    let lines = insert::aligned(references, 0).into_iter();
    let inner = lines.map(|line| format!("  {line}"));
    ["values = {".to_owned()].into_iter().chain(inner).chain(["}".to_owned()]).collect()
}

fn list_argument(name: &str, elements: &[Entry]) -> String {
    format!("{name} = [{}]", keys(elements).join(", "))
}

fn source_block(references: &[Entry]) -> String {
    let mut lines = vec!["path = path.module".to_owned(), "root = path.root".to_owned()];
    if !references.is_empty() {
        lines.push(String::new());
        lines.extend(values_argument(references));
    }
    block("data", &lines)
}

fn resource_block(source: &str, lists: &[(&str, Vec<Entry>)]) -> String {
    let mut arguments = vec![("snapshot".into(), format!("data.guard_config.{source}.snapshot"))];
    for (name, globs) in lists.iter().filter(|(_, globs)| !globs.is_empty()) {
        arguments.push(((*name).to_owned(), format!("[{}]", keys(globs).join(", "))));
    }
    block("resource", &insert::aligned(&arguments, 0))
}

fn block(keyword: &str, lines: &[String]) -> String {
    let body: String = lines.iter().map(|line| insert::indented("", line)).collect();
    format!("{keyword} \"guard_config\" \"this\" {{\n{body}}}\n")
}
