//! Takes out `guard_config`, `guard_watch` and the outputs for them, and reads what they were told.

use std::collections::BTreeMap;

use super::addition::editable_text;
use super::modules::{self, Place, type_of};
use crate::base::failure::Failure;
use crate::base::words::shown;
use crate::lang::edit::files::Rewritten;
use crate::lang::edit::remove;
use crate::lang::load::{Configuration, Definition, Kind, Module, references};
use crate::lang::syntax::{Expr, ExprKind, Span, StepKind};

const OUTPUT: &str = "guard_watch";
/// From strict to loose.
const MODES: [&str; 3] = ["enforce", "warn", "silent"];

#[derive(Default)]
pub struct Retirement {
    /// Without the old blocks.
    pub files: Vec<Rewritten>,
    /// The top module had a `guard_config`, which belongs only in a root.
    pub was_root: bool,
    pub mode: Option<&'static str>,
    pub protect: Vec<String>,
    pub ignore: Vec<String>,
    /// What is left to the user, each with its place.
    pub leftovers: Vec<String>,
}

impl Retirement {
    pub fn of(configuration: &Configuration) -> Result<Self, Failure> {
        let mut retirement = Self::default();
        retirement.read_settings(&configuration.root.module);
        for place in modules::places(configuration) {
            let module = &*place.node.module;
            let guard = module.definitions.iter().find(|block| is_old_guard(block));
            match guard.zip(obstacle(configuration, &place)) {
                Some((guard, why)) => retirement.leave(module, guard.header, &guard.address, &why),
                None if place.node.is_downloaded => {}
                None => retirement.take_out(module)?,
            }
        }
        Ok(retirement)
    }

    /// Of several guards, the strictest had the last word.
    fn read_settings(&mut self, root: &Module) {
        let mut modes = Vec::new();
        for guard in modules::guards(root, "guard_config") {
            let protect = self.literals(root, guard, "protect");
            self.protect.extend(protect);
            let ignore = self.literals(root, guard, "ignore");
            match std::mem::replace(&mut self.was_root, true) {
                true => self.ignore.retain(|glob| ignore.contains(glob)),
                false => self.ignore = ignore,
            }
            let mode = argument(guard, "mode").and_then(|code| {
                let position = MODES.iter().position(|mode| code.as_str() == Some(mode));
                if position.is_none() {
                    self.leave_code(root, "mode", code, "Write a literal in guard_plan.");
                }
                position
            });
            modes.push(mode);
            for (name, remedy) in [
                ("allow_destroy", "Write an [[approval]] for each loss that is still to come."),
                ("count", "guard_plan judges every plan."),
                ("for_each", "guard_plan judges every plan."),
            ] {
                argument(guard, name).inspect(|code| self.leave_code(root, name, code, remedy));
            }
        }
        self.mode = modes.into_iter().min().flatten().map(|position| MODES[position]);
    }

    fn literals(&mut self, root: &Module, guard: &Definition, name: &str) -> Vec<String> {
        const REMEDY: &str = "Write its values into .guard.toml.";
        let Some(list) = argument(guard, name) else { return Vec::new() };
        let ExprKind::Tuple(elements) = &list.kind else {
            self.leave_code(root, name, list, REMEDY);
            return Vec::new();
        };
        for element in elements.iter().filter(|element| element.as_str().is_none()) {
            self.leave_code(root, name, element, REMEDY);
        }
        elements.iter().filter_map(Expr::as_str).map(str::to_owned).collect()
    }

    fn take_out(&mut self, module: &Module) -> Result<(), Failure> {
        let mut spans: BTreeMap<u32, Vec<Span>> = BTreeMap::new();
        for block in &module.definitions {
            let text = editable_text(module, block);
            if is_old_guard(block) && text.is_none() {
                let cause = format!(
                    "guard does not edit JSON, or a block that is overridden. Take out {} yourself, \
                     and run protect again. Its mode belongs in guard_plan, and its protect and \
                     ignore in .guard.toml.",
                    block.address
                );
                return Err(Failure::of(place_of(module, block.header), cause));
            }
            if is_old_guard(block) || text.is_some_and(|text| is_old_output(block, text)) {
                spans.entry(block.span.file).or_default().push(block.span);
            } else if reads_an_old_guard(block) {
                let why =
                    "refers to an old guard, or to an output for one. Take that reference out.";
                self.leave(module, block.header, &block.address, why);
            }
        }
        for spans in spans.into_values() {
            let Some(file) = spans.first().and_then(|span| module.file(*span)) else { continue };
            self.files.push(Rewritten::of(module, file, remove::blocks(&file.text, spans)));
        }
        Ok(())
    }

    fn leave_code(&mut self, module: &Module, name: &str, code: &Expr, remedy: &str) {
        let text = module.file(code.span).and_then(|file| file.text.get(code.span.range()));
        let text = Vec::from_iter(text.unwrap_or_default().split_whitespace()).join(" ");
        self.leave(
            module,
            code.span,
            name,
            &format!("had {text}, which is not carried over. {remedy}"),
        );
    }

    fn leave(&mut self, module: &Module, span: Span, subject: &str, rest: &str) {
        self.leftovers.push(format!("{}: {subject} {rest}", place_of(module, span)));
    }
}

/// Why the old guards of a module cannot be taken out from here.
fn obstacle(configuration: &Configuration, place: &Place<'_>) -> Option<String> {
    let module = &place.node.module;
    if place.node.is_downloaded {
        return Some("is in a downloaded module. Use a version that does not have it.".to_owned());
    }
    (!place.is_top() && module.looks_like_root(&*configuration.files)).then(|| {
        format!("guards a root of its own. Run protect --write in {} too.", shown(&module.folder))
    })
}

fn place_of(module: &Module, span: Span) -> String {
    let location = module.file(span).map(|file| file.location(span));
    location.map_or_else(|| shown(&module.folder), |at| format!("{}:{}", at.file, at.line))
}

/// Nothing if it is null or an empty list.
pub fn argument<'a>(block: &'a Definition, name: &str) -> Option<&'a Expr> {
    block.get(name).map(Expr::bare).filter(|code| match &code.kind {
        ExprKind::Null => false,
        ExprKind::Tuple(elements) => !elements.is_empty(),
        _ => true,
    })
}

fn is_old_guard(block: &Definition) -> bool {
    matches!(block.kind, Kind::Resource | Kind::Data)
        && ["guard_config", "guard_watch"].contains(&type_of(block))
}

/// Each entry that `protect` wrote asks for an id with `can`, or passes on an inner module's entry.
fn is_old_output(block: &Definition, text: &str) -> bool {
    let is_entry = |(_, code): &(Expr, Expr)| {
        text.get(code.span.range())
            .is_some_and(|code| code.contains("can(") || code.contains(OUTPUT))
    };
    block.kind == Kind::Output
        && block.name() == OUTPUT
        && matches!(block.get("value").map(|value| &value.kind),
            Some(ExprKind::Object(entries)) if entries.iter().all(is_entry))
}

fn reads_an_old_guard(block: &Definition) -> bool {
    references(&block.body).iter().any(|reference| {
        let mut steps = reference.rest.iter().map(|step| &step.kind);
        match reference.address.trim_start_matches("data.").split('.').next() {
            Some("guard_config" | "guard_watch") => true,
            Some("module") => {
                steps.any(|step| matches!(step, StepKind::Attribute(name) if *name == OUTPUT))
            }
            _ => false,
        }
    })
}
