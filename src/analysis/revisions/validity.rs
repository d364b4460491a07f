//! Keeps made-up values to what a module's validations and preconditions let a caller pass.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;

use super::samples;
use crate::lang::eval::{Binding, Constraint, Evaluator, Inputs};
use crate::lang::load::{Configuration, Definition, references_in};
use crate::lang::syntax::{Body, Expr};

const MOST_REPAIRS: usize = 32;

/// Mends the values that a validation refuses, and leaves out those that it cannot mend.
/// False if a precondition refuses the rest.
pub fn make_valid(module: &Configuration, values: &mut BTreeMap<&str, Json>) -> bool {
    let variable = |name: &str| module.root.module.definition(&format!("var.{name}"));
    for name in Vec::from_iter(values.keys().copied()) {
        let Some(variable) = variable(name) else { continue };
        for condition in conditions(&variable.body, "validation") {
            if !refuses(module, values, condition) {
                continue;
            }
            let mut repairs = repairs(&values[name], condition).into_iter();
            repairs.any(|repair| {
                let is_typed = fits(variable, &repair);
                values.insert(name, repair);
                is_typed && !refuses(module, values, condition)
            });
        }
        if !accepts(module, values, name) {
            values.remove(name);
        }
    }
    let blocks = module.root.module.definitions.iter();
    let single = blocks.filter(|block| block.get("count").or(block.get("for_each")).is_none());
    let bodies = single.flat_map(|block| {
        block.body.blocks_named("lifecycle").map(|inner| &inner.body).chain([&block.body])
    });
    let mut preconditions = bodies.flat_map(|body| conditions(body, "precondition"));
    !preconditions.any(|condition| refuses(module, values, condition))
}

/// Whether the module declares the variable, and its type and validations take the value.
pub fn accepts(module: &Configuration, values: &BTreeMap<&str, Json>, name: &str) -> bool {
    module.root.module.definition(&format!("var.{name}")).is_some_and(|variable| {
        values.get(name).is_some_and(|json| fits(variable, json))
            && !conditions(&variable.body, "validation").any(|test| refuses(module, values, test))
    })
}

pub fn fits(variable: &Definition, json: &Json) -> bool {
    Constraint::of(variable).is_ok_and(|constraint| constraint.apply(&samples::value(json)).is_ok())
}

fn conditions<'a>(body: &'a Body, keyword: &'a str) -> impl Iterator<Item = &'a Expr> {
    body.blocks_named(keyword).filter_map(|block| block.body.get("condition"))
}

fn refuses(module: &Configuration, values: &BTreeMap<&str, Json>, condition: &Expr) -> bool {
    let used = Vec::from_iter(references_in(condition).into_iter().map(|found| found.address));
    let may_use_all = used.iter().any(|address| !address.starts_with("var."));
    let is_used =
        |name: &str| used.iter().any(|address| address.strip_prefix("var.") == Some(name));
    let variables = (values.iter().filter(|(name, _)| may_use_all || is_used(name)))
        .map(|(name, json)| (name.to_string(), samples::value(json)));
    let inputs = Inputs { variables: variables.collect(), ..Inputs::default() };
    let answer =
        Evaluator::new(module, &inputs).evaluate(condition, Evaluator::ROOT, &Binding::None);
    answer.map_or(true, |answer| answer.as_bool() == Some(false))
}

/// The value with the condition's own texts in it, or with ranges of addresses, or with one element.
fn repairs(value: &Json, condition: &Expr) -> Vec<Json> {
    let (mut texts, mut fields) = (BTreeSet::new(), BTreeSet::new());
    condition.walk(&mut |expr: &Expr| {
        texts.extend(expr.as_str().map(str::to_owned));
        fields.extend(samples::attribute_read(expr).map(str::to_owned));
    });
    let texts = Vec::from_iter(texts.iter().rev().map(String::as_str));
    let ranges: &[&str] = &["10.2.0.0/16", "10.1.0.0/16"];
    let choices = [&texts[..], ranges].into_iter().chain(texts.chunks(1)).take(MOST_REPAIRS);
    let mut repairs = Vec::new();
    for texts in choices {
        for field in fields.iter().map(Some).chain([None]).take(MOST_REPAIRS) {
            let mut repair = value.clone();
            refill(&mut repair, field, &mut texts.iter().copied().cycle());
            repairs.push(repair);
        }
    }
    repairs.extend(value.get(0).map(|first| Json::Array(vec![first.clone()])));
    repairs
}

/// Replaces the texts under `field`, or all of them.
fn refill(value: &mut Json, field: Option<&String>, texts: &mut dyn Iterator<Item = &str>) {
    match value {
        Json::String(text) if field.is_none() => *text = texts.next().unwrap_or(text).to_owned(),
        Json::Array(all) => all.iter_mut().for_each(|element| refill(element, field, texts)),
        Json::Object(fields) => {
            for (name, inner) in fields {
                refill(inner, field.filter(|field| *field != name), texts);
            }
        }
        _ => {}
    }
}
