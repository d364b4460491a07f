//! Holds a key against callers that a published module may have, and its author cannot see.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use serde_json::Value as Json;

use super::code::INDEX;
use super::evaluation::text;
use super::group::Member;
use super::repetition::{Length, OldRepetition};
use crate::analysis::revisions::examples::Passed;
use crate::analysis::revisions::samples::{self, STYLES, Sampler};
use crate::base::address::Address;
use crate::lang::eval::{Evaluator, Inputs, Symbol, Value};
use crate::lang::load::{self, Configuration, Definition};
use crate::lang::syntax::Expr;

/// So many of a block's switches, and of its collections, are varied.
const MOST_VARIED: usize = 12;

type Caller<'a> = BTreeMap<&'a str, Json>;

pub struct Callers<'a> {
    pub configuration: &'a Configuration,
    pub inputs: Inputs,
    /// The variables that they may set.
    pub free: Vec<&'a Definition>,
    pub sampler: Sampler,
    /// The module's own examples and tests.
    pub examples: Vec<(String, Passed)>,
}

/// A block in one instance of its module. `source` is the block whose `count` or `each` it has.
pub struct Site<'a, 'm> {
    pub address: Address,
    pub member: &'m Member<'a>,
    pub source: &'a Definition,
}

/// What goes wrong for a caller. Of a group's outcomes, the first in this order counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    FailsAlready,
    Repeats,
    Missing,
    Single,
}

impl Outcome {
    fn words(self) -> &'static str {
        match self {
            Self::Repeats => "repeats",
            Self::Missing | Self::FailsAlready => "has no value",
            Self::Single => "would tie a single, shared object to the first element of a list",
        }
    }
}

impl<'a> Callers<'a> {
    /// `deciding` are the variables that go into the instances and their keys. The error completes
    /// the sentence "the key ...".
    pub fn check(
        &self,
        sites: &[Site<'a, '_>],
        key: &Expr,
        deciding: &BTreeSet<String>,
    ) -> Result<(), String> {
        let fault_with = |values: Vec<(&str, Value)>| {
            let mut inputs = self.inputs.clone();
            inputs
                .variables
                .extend(values.into_iter().map(|(name, value)| (name.to_owned(), value)));
            let mut evaluator = Evaluator::new(self.configuration, &inputs);
            let outcomes = sites.iter().filter_map(|site| outcome(&mut evaluator, site, key));
            outcomes.min().filter(|outcome| *outcome != Outcome::FailsAlready)
        };
        for (name, passed) in &self.examples {
            let values = passed.iter().map(|(name, json)| {
                (
                    name.as_str(),
                    json.as_ref().map_or_else(|| Symbol::variable(name).into(), samples::value),
                )
            });
            // Its lists may well have one element.
            if let Some(fault) =
                fault_with(values.collect()).filter(|fault| *fault != Outcome::Single)
            {
                return Err(format!("{}, for the caller in {name}", fault.words()));
            }
        }
        let fault_for = |caller: &Caller<'a>| {
            fault_with(caller.iter().map(|(name, json)| (*name, samples::value(json))).collect())
        };
        let mut callers = self.made_up(deciding).into_iter();
        let found = callers.find_map(|caller| Some((fault_for(&caller)?, caller)));
        let Some((fault, mut caller)) = found else { return Ok(()) };
        // The message names only the values that matter.
        for name in Vec::from_iter(caller.keys().copied()) {
            let simpler = with(&caller, name, None);
            if fault_for(&simpler) == Some(fault) {
                caller = simpler;
            }
        }
        Err(format!("{}, for a caller with {}", fault.words(), describe(&caller)))
    }

    /// The switches as they are by default and all on, and each of those with one switch turned.
    /// With each, the collections of one length, and then one of them longer or left out.
    fn made_up(&self, deciding: &BTreeSet<String>) -> Vec<Caller<'a>> {
        let variables = || self.free.iter().filter(|variable| deciding.contains(variable.name()));
        let optional: HashSet<&str> = (variables())
            .filter_map(|variable| variable.get("default").map(|_| variable.name()))
            .collect();
        let is_collection = |json: &Json| json.is_array() || json.is_object();
        let mut all = Vec::new();
        for style in STYLES.into_iter().filter(|style| style.flag && !style.has_capitals) {
            let full: Caller<'a> = variables()
                .filter_map(|variable| {
                    Some((variable.name(), self.sampler.sample(variable, style)?))
                })
                .collect();
            let (collections, switches): (Vec<_>, Vec<_>) =
                full.iter().partition(|(_, json)| is_collection(json));
            let mut plain = full.clone();
            plain.retain(|name, json| is_collection(json) || !optional.contains(name));
            let mut settings = vec![plain.clone(), full.clone()];
            for (name, json) in switches.into_iter().take(MOST_VARIED) {
                let turned = match json {
                    Json::Bool(_) => Some(false.into()),
                    _ => {
                        json.as_u64().filter(|number| *number > 1).map(|number| (number * 2).into())
                    }
                };
                settings.push(with(&plain, name, Some(json.clone())));
                settings.push(with(&plain, name, turned.clone()));
                settings.push(with(&full, name, turned));
            }
            for setting in settings {
                all.push(setting.clone());
                for (name, json) in collections.iter().take(MOST_VARIED) {
                    all.push(with(&setting, name, Some(doubled(json))));
                    all.extend(optional.contains(*name).then(|| with(&setting, name, None)));
                }
            }
        }
        let mut seen = HashSet::default();
        all.retain(|caller| seen.insert(caller.clone()));
        all
    }
}

fn describe(caller: &Caller<'_>) -> String {
    let one = |(name, json): (&&str, &Json)| match json {
        Json::Array(elements) => format!("{} in {name}", elements.len()),
        Json::Object(entries) => format!("{} in {name}", entries.len()),
        _ => format!("{name} = {json}"),
    };
    match Vec::from_iter(caller.iter().map(one)).join(", ") {
        values if values.is_empty() => "the defaults".to_owned(),
        values => values,
    }
}

fn with<'a>(caller: &Caller<'a>, name: &'a str, value: Option<Json>) -> Caller<'a> {
    let mut caller = caller.clone();
    caller.remove(name);
    caller.extend(value.map(|value| (name, value)));
    caller
}

/// Twice as many elements, which all differ.
fn doubled(collection: &Json) -> Json {
    match collection {
        Json::Array(elements) => {
            elements.iter().cloned().chain(elements.iter().map(other)).collect()
        }
        Json::Object(entries) => {
            let more = entries.iter().map(|(name, value)| (format!("{name}2"), other(value)));
            entries.clone().into_iter().chain(more).collect()
        }
        _ => collection.clone(),
    }
}

fn other(json: &Json) -> Json {
    match json {
        Json::String(text) => format!("{text}2").into(),
        Json::Number(number) => (number.as_i64().unwrap_or_default() + 10).into(),
        Json::Array(elements) => elements.iter().map(other).collect(),
        Json::Object(fields) => {
            fields.iter().map(|(name, field)| (name.clone(), other(field))).collect()
        }
        _ => json.clone(),
    }
}

fn outcome<'a>(evaluator: &mut Evaluator<'a>, site: &Site<'a, '_>, key: &Expr) -> Option<Outcome> {
    let module = evaluator.module_at(site.address.module())?;
    let repetition = evaluator.repetition(module, site.source).ok()?;
    let is_sound = |value: &Value| !value.as_symbol().is_some_and(|symbol| symbol.term.has_error());
    let mut seen = HashSet::default();
    for (_, binding) in repetition.instances.iter() {
        let mut evaluate =
            |expr: &Expr| evaluator.evaluate(expr, module, binding).ok().filter(is_sound);
        match evaluate(key).filter(|value| !value.is_null()) {
            Some(value) if text(&value).is_some_and(|text| !seen.insert(text)) => {
                return Some(Outcome::Repeats);
            }
            Some(_) => {}
            None => {
                // A caller has nothing to lose if the old code fails on the same list.
                let lists = load::references_in(key);
                let reads_a_list = |expr: &Expr| {
                    let mut read = load::references_in(expr).into_iter();
                    read.any(|read| {
                        read.address != INDEX
                            && lists.iter().any(|list| list.address == read.address)
                    })
                };
                let body = &site.member.definition.body;
                let nested = body.blocks.iter().filter(|block| &*block.keyword.text != "dynamic");
                let arguments =
                    body.attributes.iter().chain(nested.flat_map(|block| &block.body.attributes));
                let mut reads =
                    arguments.map(|argument| &argument.value).filter(|expr| reads_a_list(expr));
                let works = reads.all(|expr| evaluate(expr).is_some());
                return Some(if works { Outcome::Missing } else { Outcome::FailsAlready });
            }
        }
    }
    let counts_no_list =
        matches!(site.member.repetition, OldRepetition::Counted(Length { collection: None, .. }));
    let is_single = counts_no_list && repetition.instances.len() == 1 && seen.len() == 1;
    is_single.then_some(Outcome::Single)
}
