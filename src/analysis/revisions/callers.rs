//! The second question: what happens to a caller who passes other values?

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;

use super::constants::Constants;
use super::edition::{Edition, in_old_revision};
use super::samples::{self, STYLES, Sampler, Style};
use super::trial::{Caller, Trial, Upgrade};
use super::{examples, validity};
use crate::base::address::Address;
use crate::base::failure::Failure;
use crate::change::code::inventory::{Inventory, Side};
use crate::change::code::predict;
use crate::lang::eval::{self, Constraint, Origin, Symbol, Type, Value};
use crate::lang::load::{Definition, Kind};

/// Each costs two evaluations.
const MOST_SAMPLES: usize = 64;
const MOST_FILLED: usize = 24;
const MOST_CONSTANTS: usize = 32;

type Samples<'a> = BTreeMap<&'a str, Json>;

/// A root gets samples only for the variables that decide keys which may have changed.
pub fn trials(old: &Edition<'_>, new: &Edition<'_>) -> Result<(Vec<Trial>, Vec<Upgrade>), Failure> {
    let free: BTreeMap<&str, &Definition> = (old.variables())
        .filter(|variable| old.is_free(variable))
        .map(|variable| (variable.name(), variable))
        .collect();
    if free.is_empty() {
        return Ok(Default::default());
    }
    let [before, after] = [old, new].map(|revision| {
        let symbols = revision
            .variables()
            .filter(|variable| free.contains_key(variable.name()))
            .map(|variable| {
                let name = variable.name();
                (name, Value::from(Symbol::variable(name)))
            });
        revision.inventory_with(symbols)
    });
    let (after, before) = (after?, before.map_err(in_old_revision)?);
    let anyone = Trial::run(Caller::Anyone, old.side(&before), new.side(&after));
    let deciding = deciding_variables(&anyone, old.side(&before), new.side(&after));

    let (mut trials, mut upgrades) = (vec![anyone], Vec::new());
    let is_reusable = !new.configuration.is_root;
    let sampler = Sampler::new([old.configuration, new.configuration]);
    // No caller passes an attribute that only the new code reads.
    let old_sampler = Sampler::new([old.configuration; 2]);
    let mut choices = choices(&free, &deciding, &sampler, MOST_SAMPLES);
    if let Some(first) = choices.first().cloned() {
        let constants = Constants::of([old.configuration, new.configuration]);
        choices.extend(with_constants(first, &free, &deciding, &constants));
    }
    let mut callers =
        if is_reusable { own_callers(old, new, &free, &old_sampler) } else { Vec::new() };
    callers.extend(choices.into_iter().map(|(style, chosen)| (None, style, chosen)));
    let for_keys = callers.len();
    if is_reusable {
        let filled = filled_callers(old, new, &free, &old_sampler);
        callers.extend(filled.into_iter().map(|(style, chosen)| (None, style, chosen)));
    }
    let mut seen = BTreeSet::new();
    for (number, (source, style, mut chosen)) in callers.into_iter().enumerate() {
        if !validity::make_valid(old.configuration, &mut chosen) {
            continue;
        }
        let is_for_keys = source.is_none() && number < for_keys;
        if !is_for_keys {
            // A value that the release refuses fails the plan, which loses nothing.
            let all = chosen.clone();
            chosen.retain(|name, _| validity::accepts(new.configuration, &all, name));
        }
        if !seen.insert(format!("{chosen:?}")) {
            continue;
        }
        let mut is_rewritten = false;
        let loses_a_variable = chosen.keys().any(|name| !new.declares(name));
        let rewritten = new.variables().filter_map(|variable| {
            let name = variable.name();
            let is_a_successor = loses_a_variable && !old.declares(name);
            let is_needed = is_for_keys
                && deciding.contains(name)
                && new.is_free(variable)
                && (is_a_successor || variable.get("default").is_none());
            match chosen.get(name) {
                Some(json) if validity::accepts(new.configuration, &chosen, name) => {
                    return Some((name, samples::value(json)));
                }
                None if !is_needed => return None,
                _ => is_rewritten = true,
            }
            Some((name, samples::value(&sampler.sample(variable, style)?)))
        });
        let after = new.inventory_with(rewritten);
        let before =
            old.inventory_with(chosen.iter().map(|(name, json)| (*name, samples::value(json))));
        // A made-up value may run into a limit that no real one would.
        if let (Ok(before), Ok(after)) = (before, after) {
            let caller =
                Caller::Sample { assignments: samples::assignments(&chosen), is_rewritten };
            let (before, after) = (old.side(&before), new.side(&after));
            let mut plan = predict::plan(before, after);
            trials.push(Trial::of(caller, &plan, before, after));
            let is_plausible = |name: &&str| {
                !is_for_keys
                    || old_sampler.sample(free[name], style) == sampler.sample(free[name], style)
            };
            if is_reusable && !is_rewritten && chosen.keys().all(is_plausible) {
                super::add_code(&mut plan, old, new);
                super::set_aside_unknown_keys(&mut plan, before, after);
                let values =
                    chosen.into_iter().map(|(name, json)| (name.to_owned(), json)).collect();
                let reordered_outputs = predict::reordered_outputs(before, after);
                upgrades.push(Upgrade { source, values, plan, reordered_outputs });
            }
        }
    }
    Ok((trials, upgrades))
}

/// The examples and tests. A value that they do not show is made up.
fn own_callers<'a>(
    old: &Edition<'_>,
    new: &Edition<'_>,
    free: &BTreeMap<&'a str, &Definition>,
    sampler: &Sampler,
) -> Vec<(Option<String>, Style, Samples<'a>)> {
    let mut all = examples::of(old.configuration, &[]);
    all.extend(examples::of(new.configuration, &all));
    let caller = |(source, passed): (String, examples::Passed)| {
        let values = passed.into_iter().filter_map(|(name, json)| {
            let (name, variable) = free.get_key_value(name.as_str())?;
            let json = json.filter(|_| variable.get("sensitive").is_none());
            Some((*name, json.or_else(|| sampler.sample(variable, STYLES[0]))?))
        });
        (Some(source), STYLES[0], values.collect())
    };
    all.into_iter().take(MOST_SAMPLES).map(caller).collect()
}

/// Callers who use all of the module, whatever the release touches.
fn filled_callers<'a>(
    old: &Edition<'_>,
    new: &Edition<'_>,
    free: &BTreeMap<&'a str, &Definition>,
    sampler: &Sampler,
) -> Vec<(Style, Samples<'a>)> {
    let all = free.keys().map(|name| name.to_string()).collect();
    let mut choices = choices(free, &all, sampler, MOST_FILLED);
    if let Some(first) = choices.first().cloned() {
        // A text that is set often switches a block off, such as the id of an existing key.
        let switches = free.iter().filter_map(|(name, variable)| {
            Some((*name, sampler.sample(variable, first.0).filter(Json::is_boolean)?))
        });
        choices.push((first.0, first.1.clone().into_iter().chain(switches).collect()));
        let constants = Constants::of([old.configuration, new.configuration]);
        choices.extend(
            with_constants(first, free, &all, &constants).into_iter().take(MOST_FILLED / 2),
        );
    }
    choices
}

fn deciding_variables(anyone: &Trial, old: Side<'_>, new: Side<'_>) -> BTreeSet<String> {
    let differs = |address: &&Address| {
        let [before, after] =
            [old, new].map(|side| side.inventory.open.get(*address).map(|keys| &keys.shape));
        before != after && [old, new].iter().all(|side| side.outline.code(address).is_some())
    };
    let changed = old.inventory.open.keys().chain(new.inventory.open.keys()).filter(differs);
    let broken = anyone
        .breaks
        .values()
        .flatten()
        .flat_map(|object| [&object.from].into_iter().chain(&object.wanted));
    let origins = changed.chain(broken).flat_map(|address| {
        [old, new]
            .into_iter()
            .flat_map(|side| side.inventory.unknown_keys(address))
            .flat_map(|keys| &keys.origins)
    });
    origins.filter_map(Origin::variable).map(str::to_owned).collect()
}

/// For each style: only the collections filled, then everything. After those, one variable more
/// or one less, which finds the switches that a block needs on or off.
fn choices<'a>(
    free: &BTreeMap<&'a str, &Definition>,
    deciding: &BTreeSet<String>,
    sampler: &Sampler,
    most: usize,
) -> Vec<(Style, Samples<'a>)> {
    let variables = || free.iter().filter(|(name, _)| deciding.contains(**name));
    let filled = |style: Style| -> Samples<'a> {
        variables()
            .filter_map(|(name, variable)| Some((*name, sampler.sample(variable, style)?)))
            .collect()
    };
    let needed = |mut samples: Samples<'a>| {
        samples.retain(|name, json| {
            json.is_array() || json.is_object() || free[name].get("default").is_none()
        });
        samples
    };
    let whole = STYLES
        .into_iter()
        .flat_map(|style| [(style, needed(filled(style))), (style, filled(style))]);
    let style = STYLES[1];
    let (few, many) = (needed(filled(style)), filled(style));
    let varied = variables().flat_map(|(name, variable)| {
        let default = variable.get("default").and_then(|default| eval::constant(default).ok());
        let flipped = default.and_then(|default| default.as_bool()).map(|flag| Json::from(!flag));
        let (mut more, mut less) = (few.clone(), many.clone());
        more.extend(flipped.or_else(|| many.get(name).cloned()).map(|json| (*name, json)));
        less.remove(name);
        [(style, more), (style, less)]
    });
    let mut seen = BTreeSet::new();
    let is_new = |(_, samples): &(Style, Samples<'a>)| {
        !samples.is_empty() && seen.insert(format!("{samples:?}"))
    };
    whole.chain(varied).filter(is_new).take(most).collect()
}

/// One choice again, with a text or a number set to each constant that the code compares with.
fn with_constants<'a>(
    (style, samples): (Style, Samples<'a>),
    free: &BTreeMap<&'a str, &Definition>,
    deciding: &BTreeSet<String>,
    constants: &Constants,
) -> Vec<(Style, Samples<'a>)> {
    let mut ranked = Vec::new();
    for (&name, variable) in free.iter().filter(|(name, _)| deciding.contains(**name)) {
        let fits = |constant: &&Json| match Constraint::of(variable).map(|declared| declared.ty) {
            Ok(Type::String) => constant.is_string(),
            Ok(Type::Number) => constant.is_number(),
            Ok(Type::Dynamic) => variable
                .get("default")
                .is_none_or(|default| default.as_str().is_some() && constant.is_string()),
            _ => false,
        };
        let candidates = constants.candidates(name).filter(fits).take(MOST_CONSTANTS);
        ranked.extend(candidates.enumerate().map(|(rank, constant)| (rank, name, constant)));
    }
    ranked.sort_by_key(|&(rank, ..)| rank);
    let choice = |(_, name, constant): (usize, &'a str, &Json)| {
        let mut samples = samples.clone();
        samples.insert(name, constant.clone());
        (style, samples)
    };
    ranked.into_iter().take(MOST_CONSTANTS).map(choice).collect()
}

impl<'a> Edition<'a> {
    fn variables(&self) -> impl Iterator<Item = &'a Definition> {
        self.configuration.root.module.all(Kind::Variable)
    }

    fn declares(&self, variable: &str) -> bool {
        self.configuration.root.module.definition(&format!("var.{variable}")).is_some()
    }

    /// Whether some caller may give it another value.
    fn is_free(&self, variable: &Definition) -> bool {
        let has_lasting_default = self.configuration.is_root && variable.get("default").is_some();
        !has_lasting_default && !self.inputs.variables.contains_key(variable.name())
    }

    fn inventory_with<'n>(
        &self,
        values: impl Iterator<Item = (&'n str, Value)>,
    ) -> Result<Inventory, Failure> {
        let mut inputs = self.inputs.clone();
        inputs.variables.extend(values.map(|(name, value)| (name.to_owned(), value)));
        Inventory::evaluate(self.configuration, &self.outline, &inputs)
    }
}
