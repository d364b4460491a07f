//! `guard_keys`, as a resource and as a data source.

use std::collections::BTreeMap;

use regex::Regex;

use super::key_input::{key_set, strings};
use super::settings::{Mode, Settings, known_strings, whole_number};
use super::{code, verdict};
use crate::analysis::keys::{self, Expectation, KeySet};
use crate::base::words::{listed_quoted, quoted};
use crate::plugin::{
    Attribute, DataSource, Diagnostic, Evaluation, Object, Resource, Schema, Type, Value,
};
use crate::rules::{self, unverifiable};

pub fn resource() -> Resource<Settings> {
    Resource {
        name: "guard_keys",
        schema: schema(
            "Fails the plan unless collections share their keys. It is always evaluated during plan.",
        ),
        migrations: &[],
        validate,
        refresh: || Some(Object::default()),
        plan: |settings, _, config| evaluate(settings, config),
        plan_removal: |_, _| Ok(Vec::new()),
    }
}

pub fn data_source() -> DataSource<Settings> {
    DataSource {
        name: "guard_keys",
        schema: schema(
            "Asserts that collections share their keys, for use in a `check` block. Terraform may defer it to apply.",
        ),
        validate,
        read: evaluate,
    }
}

fn schema(description: &'static str) -> Schema {
    let own = [
        Attribute::required(
            "sets",
            Type::Dynamic,
            "An object of named collections, which must all be equal. A map or object gives its \
             keys; a list, tuple or set its elements.",
        ),
        Attribute::optional(
            "subset_of",
            Type::String,
            "The name of one set. The others then need only be subsets of it.",
        ),
        Attribute::optional("required", Type::list(Type::String), "Keys that every set must hold."),
        Attribute::optional("min_size", Type::Number, "The least number of keys in each set."),
        Attribute::optional(
            "pattern",
            Type::String,
            "A regular expression that each key must match. As in `regex()`, it matches anywhere \
             unless you write `^` and `$`.",
        ),
        Mode::attribute(),
        Attribute::output(
            "missing",
            Type::map(Type::list(Type::String)),
            "For every set, all the keys that it lacks, sorted.",
        ),
    ];
    Schema { description, attributes: own.into_iter().chain(verdict::attributes()).collect() }
}

fn validate(config: &Object) -> Result<(), Diagnostic> {
    Mode::read(config)?;
    expectation(config).map(drop)
}

fn evaluate(settings: &Settings, config: &Object) -> Result<Evaluation, Diagnostic> {
    let expectation = expectation(config)?;
    let missing = keys::compare(&expectation);
    let mut findings = settings.unapproved(rules::on_keys(&expectation, &missing));
    let has_keys_to_show = !findings.is_empty() || missing.values().any(|keys| !keys.is_empty());
    let is_sensitive = has_keys_to_show && code::may_be_sensitive(config);
    if is_sensitive {
        findings = findings.into_iter().map(verdict::withheld).collect();
    }

    let mut outputs = Object::default();
    let may_yet_be_approved = settings.approve_pending && !findings.is_empty();
    if expectation.unknowns().is_empty() && !may_yet_be_approved {
        outputs = verdict::outputs(&findings);
    } else if !may_yet_be_approved
        && !settings.has_fingerprints
        && findings.iter().any(|finding| finding.rule != unverifiable::RULE)
    {
        // With any approval, the finding that the apply makes of these might be the approved one.
        outputs.0.insert("ok".to_owned(), Value::Bool(false));
    }
    if expectation.sets.values().all(KeySet::is_known)
        && expectation
            .unknown_arguments
            .iter()
            .all(|argument| ["min_size", "pattern"].contains(argument))
    {
        let lists = missing.iter().map(|(set, keys)| {
            (
                set.to_string(),
                strings(
                    keys.iter().map(|(key, _)| if is_sensitive { "(sensitive)" } else { *key }),
                ),
            )
        });
        outputs
            .0
            .insert("missing".to_owned(), Value::Map(Type::list(Type::String), lists.collect()));
    }
    Ok(Evaluation {
        outputs,
        diagnostics: verdict::diagnostics(findings, settings.mode_of(config)?),
    })
}

fn expectation(config: &Object) -> Result<Expectation, Diagnostic> {
    let sets = sets(config.get("sets"))?;
    let subset_of = config.get("subset_of").to_text();
    if let (Some(name), Some(sets)) = (&subset_of, &sets)
        && !sets.contains_key(name)
    {
        let names = listed_quoted(sets.keys().map(String::as_str));
        let advice = if sets.is_empty() {
            "sets is empty".to_owned()
        } else {
            format!("The sets are {names}")
        };
        return Err(Diagnostic::invalid(
            "subset_of",
            format!("No set is called {}. {advice}.", quoted(name)),
        ));
    }
    if config.get("required").elements().unwrap_or_default().iter().any(Value::is_null) {
        return Err(Diagnostic::invalid("required", "A required key is null. Write strings only."));
    }
    let others = ["subset_of", "required", "min_size", "pattern"].into_iter();
    let others = others.filter(|name| !config.get(name).is_wholly_known());
    Ok(Expectation {
        unknown_arguments: sets.is_none().then_some("sets").into_iter().chain(others).collect(),
        sets: sets.unwrap_or_default(),
        subset_of,
        required: known_strings(config.get("required")).into_iter().collect(),
        min_size: whole_number(config, "min_size")?.unwrap_or(0),
        pattern: config.get("pattern").as_str().map(pattern).transpose()?,
    })
}

/// Nothing while the whole argument is unknown.
fn sets(value: &Value) -> Result<Option<BTreeMap<String, KeySet>>, Diagnostic> {
    if matches!(value, Value::Unknown(Type::Dynamic | Type::Map(_) | Type::Object(_))) {
        return Ok(None);
    }
    let entries = value.entries().ok_or_else(|| {
        Diagnostic::invalid(
            "sets",
            "sets must be an object that names each collection:\n\n  sets = { buckets = var.buckets, policies = var.policies }",
        )
    })?;
    let set = |(name, collection): (&String, &Value)| match key_set(collection) {
        Ok(set) => Ok((name.clone(), set)),
        Err(fault) => {
            Err(Diagnostic::invalid("sets", format!("The set {} {fault}.", quoted(name))))
        }
    };
    entries.iter().map(set).collect::<Result<_, _>>().map(Some)
}

fn pattern(text: &str) -> Result<Regex, Diagnostic> {
    Regex::new(text).map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Diagnostic::invalid(
            "pattern",
            format!("{} is not a regular expression: {cause}.", quoted(text)),
        )
    })
}
