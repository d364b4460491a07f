//! The `guard_plan` of a root module.

use super::addition::{self, Addition, editable_text};
use super::coverage::Coverage;
use super::modules::loose_mode;
use super::retired::argument;
use super::{Request, Scope};
use crate::lang::edit::insert;
use crate::lang::load::Kind;

const HEAD: &str = "resource \"guard_plan\" \"this\"";

/// Adds the block if the root lacks it, and gives it the mode of the old guards.
pub fn add(top: &mut Addition<'_>, request: &Request<'_>, scope: &Scope, coverage: &mut Coverage) {
    let (module, carried) = (top.module, request.retirement.mode);
    let lines = Vec::from_iter(carried.map(|mode| format!("mode = \"{mode}\"")));
    let present = module.plan_guards().next();
    top.require_provider();
    match present {
        None if lines.is_empty() => top.guard(format!("{HEAD} {{}}\n")),
        None => top.guard(addition::block(HEAD, &lines)),
        Some(guard) if guard.sets("mode") || lines.is_empty() => {}
        Some(guard) => {
            let head = guard.labels.last().map_or(guard.header, |label| label.span).range().end;
            let text = editable_text(module, guard);
            top.edit(guard, text.and_then(|text| insert::lines(text, guard.span, head, &lines)));
        }
    }
    match present.map_or(carried.filter(|mode| *mode != "enforce"), loose_mode) {
        Some(mode) => {
            coverage.note(format!("guard_plan refuses nothing, because of mode = \"{mode}\"."))
        }
        None => coverage.planned(&scope.ignore),
    }
    for provider in module.all(Kind::Provider).filter(|block| block.name() == "guard") {
        for name in ["allow_destroy", "approve"]
            .into_iter()
            .filter(|name| argument(provider, name).is_some())
        {
            coverage.note(format!(
                "guard_plan does not read {name} in provider \"guard\". Approve each loss that is still to come in .guard.toml."
            ));
        }
        if argument(provider, "mode").is_some_and(|mode| mode.as_str().is_none()) {
            coverage.note(
                "mode in provider \"guard\" must be a literal, or guard_plan fails every plan.",
            );
        }
    }
}
