//! The data source and the resource `guard_config`: new ones, or what existing ones lack.

use std::collections::BTreeSet;

use super::addition::{self, Addition, Additions, editable_text};
use super::coverage::Coverage;
use super::estate::type_of;
use super::request::{Request, Scope};
use super::values;
use crate::base::address::Quoted;
use crate::base::failure::Failure;
use crate::change::snapshot::watching;
use crate::lang::edit::insert;
use crate::lang::edit::splice::Edit;
use crate::lang::eval::Inputs;
use crate::lang::load::{Configuration, Definition, Kind, Module};
use crate::lang::syntax::{Expr, ExprKind};

const NOT_A_ROOT: &str = "guard_config was left out. It belongs in a root module, and this folder \
    has no backend, provider block, lock file or state. If you run apply here, pass --root.";

const NO_APPROVALS: &str = "Add `read_approvals = true` to the data source guard_config, so that plans \
    honour the [[approval]] entries of .guard.toml.";

/// The names of its two blocks, and what they protect.
pub struct Pair {
    pub source: String,
    pub resource: String,
    pub scope: Scope,
}

fn find(module: &Module, kind: Kind) -> Option<&Definition> {
    module.all(kind).find(|block| type_of(block) == "guard_config")
}

/// Nothing if the module is to have none.
pub fn add(
    configuration: &Configuration,
    inputs: &Inputs,
    request: &Request<'_>,
    top: &mut Addition<'_>,
    coverage: &mut Coverage,
) -> Result<Option<Pair>, Failure> {
    let [source, resource] =
        [Kind::Data, Kind::Resource].map(|kind| find(&configuration.root.module, kind));
    if resource.is_none() && !(request.wants_config && configuration.is_root) {
        coverage.note(match request.wants_config {
            true => NOT_A_ROOT,
            false => "guard_config was left out, because of --no-config.",
        });
        return Ok(None);
    }
    let protect =
        Vec::from_iter(written(resource, "protect").chain(request.protect.iter().cloned()));
    let (needed, seen) =
        values::needed(configuration, inputs, &Scope::new(&protect, &request.ignore)?)?;
    let mut given: BTreeSet<String> = written(source, "values").collect();
    let lacking: Vec<String> =
        needed.into_iter().filter(|reference| !values::has(&given, reference)).collect();
    let missing = entries(configuration, &lacking, inputs);
    let lists = [("protect", &request.protect), ("ignore", &request.ignore)];
    let lists = lists.map(|(name, globs)| {
        let mut known: BTreeSet<String> = written(resource, name).collect();
        let new = globs.iter().filter(|glob| known.insert((*glob).clone()));
        (name, new.map(|glob| (Quoted(glob).to_string(), String::new())).collect::<Vec<_>>())
    });

    let [source_name, resource_name] =
        [source, resource].map(|block| block.map_or("this", Definition::name));
    let mut editor = Editor { top, coverage, may_edit: request.writes && request.wants_config };
    let has_values = match source {
        Some(source) => editor.extend(source, "values", &missing),
        None => editor.append(source_block(&missing)),
    };
    let [_, has_ignore] = match resource {
        Some(resource) => lists.map(|(name, globs)| editor.extend(resource, name, &globs)),
        None => [editor.append(resource_block(source_name, &lists)); 2],
    };
    given.extend(lacking.into_iter().filter(|_| has_values));
    let ignore = Vec::from_iter(
        written(resource, "ignore").chain(request.ignore.iter().filter(|_| has_ignore).cloned()),
    );
    let scope = Scope::new(&protect, &ignore)?;
    match resource.and_then(watching::loose_mode) {
        Some(mode) => coverage.note(format!(
            "guard_config and guard_watch refuse nothing, because of mode = \"{mode}\"."
        )),
        None => coverage.configured(&seen, &given, &scope.ignore),
    }
    if source.is_some_and(|source| !source.sets("read_approvals")) {
        coverage.note(NO_APPROVALS);
    }
    Ok(Some(Pair { source: source_name.to_owned(), resource: resource_name.to_owned(), scope }))
}

/// Adds to `values` what only the new code needs.
pub fn add_new_values<'a>(
    old: &Configuration,
    new: &'a Configuration,
    inputs: &Inputs,
    additions: &mut Additions<'a>,
) -> Result<(), Failure> {
    let module = &new.root.module;
    let Some(source) = find(module, Kind::Data) else { return Ok(()) };
    let scope = Scope::new(&Vec::from_iter(written(find(module, Kind::Resource), "protect")), &[])?;
    let mut known = values::needed(old, inputs, &scope)?.0;
    known.extend(written(Some(source), "values"));
    let mut lacking = Vec::from_iter(values::needed(new, inputs, &scope)?.0);
    lacking.retain(|reference| !values::has(&known, reference));
    let missing = entries(new, &lacking, inputs);
    let text = editable_text(module, source).filter(|_| !missing.is_empty());
    additions.to(module).edit(
        source,
        text.and_then(|text| edits(text, source, "values", &missing)).unwrap_or_default(),
    );
    Ok(())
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
        self.top.guard(block);
        true
    }

    fn extend(&mut self, block: &Definition, name: &str, new: &[Entry]) -> bool {
        if new.is_empty() {
            return true;
        }
        let edits =
            editable_text(self.top.module, block).and_then(|text| edits(text, block, name, new));
        let how = match edits {
            Some(edits) if self.may_edit => {
                self.top.edit(block, edits);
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
        let mut lines =
            if is_map { insert::map_argument(name, new) } else { vec![list_argument(name, new)] };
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

fn list_argument(name: &str, elements: &[Entry]) -> String {
    format!("{name} = [{}]", keys(elements).join(", "))
}

fn source_block(references: &[Entry]) -> String {
    let mut lines = ["path = path.module", "root = path.root", "", "read_approvals = true"]
        .map(String::from)
        .to_vec();
    if !references.is_empty() {
        lines.push(String::new());
        lines.extend(insert::map_argument("values", references));
    }
    addition::block("data \"guard_config\" \"this\"", &lines)
}

fn resource_block(source: &str, lists: &[(&str, Vec<Entry>)]) -> String {
    // Nothing in it is secret, but a plan would print each entry that changes.
    let mut arguments =
        vec![("snapshot".into(), format!("sensitive(data.guard_config.{source}.snapshot)"))];
    for (name, globs) in lists.iter().filter(|(_, globs)| !globs.is_empty()) {
        arguments.push(((*name).to_owned(), format!("[{}]", keys(globs).join(", "))));
    }
    addition::block("resource \"guard_config\" \"this\"", &insert::aligned(&arguments, 0))
}
