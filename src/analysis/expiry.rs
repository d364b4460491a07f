//! The rules by which the cloud deletes an object's data, and whether one deletes more than another.

use std::collections::BTreeMap;

use foldhash::HashSet;
use jiff::Span;
use jiff::civil::Date;
use wildmatch::WildMatch;

use crate::base::value::Value;
use crate::knowledge::facts::{Expiry, Unit};

/// In milliseconds.
pub const DAY: i64 = 86_400_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Age {
    /// Whatever the rule matches goes.
    Any,
    Milliseconds(i64),
    /// So many are kept.
    Count(i64),
    On(Date),
    /// It is not set, and stays what the cloud has.
    Same,
    Unknown,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ExpiryRule {
    pub what: &'static str,
    pub age: Age,
    /// Where the age is set.
    pub path: String,
    pub is_sensitive: bool,
    /// Neither its age nor whether it is on rests on an unknown value.
    pub is_certain: bool,
    /// By their last key, since `prefix` and `filter.and.prefix` mean the same.
    pub filters: BTreeMap<String, Filter>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Filter {
    path: String,
    pub alternatives: Vec<Value>,
}

pub fn rules(entries: &'static [Expiry], object: &Value) -> Vec<ExpiryRule> {
    let of_entry = |entry: &'static Expiry| match &entry.each {
        Some(each) => (each.elements(object).iter())
            .filter(|element| !is_blank(element))
            .filter_map(|element| ExpiryRule::of(entry, element, object))
            .collect(),
        None => Vec::from_iter(ExpiryRule::of(entry, object, object)),
    };
    let mut rules = Vec::from_iter(entries.iter().flat_map(of_entry));
    // Two arguments may spell one age, and then the one that is set tells it.
    let set: HashSet<&str> =
        rules.iter().filter(|rule| rule.age != Age::Same).map(|rule| rule.what).collect();
    rules.retain(|rule| rule.age != Age::Same || !set.contains(rule.what));
    rules
}

/// A provider may leave an element of nulls where a block was.
fn is_blank(value: &Value) -> bool {
    match value.unmarked() {
        Value::Object(members) => members.values().all(is_blank),
        Value::List(elements) => elements.iter().all(is_blank),
        other => other.is_set() == Some(false),
    }
}

impl ExpiryRule {
    fn of(entry: &'static Expiry, element: &Value, object: &Value) -> Option<Self> {
        let is_on = entry.when.as_ref().map_or(Some(true), |when| when.holds_in(element, object));
        if is_on == Some(false) {
            return None;
        }
        let (age, path, is_sensitive) = age(entry, element, object)?;
        let path = match (&entry.each, path.strip_prefix('/')) {
            (Some(each), None) => format!("{}.{path}", each.0),
            (_, inner) => inner.unwrap_or(path).to_owned(),
        };
        let mut filters = BTreeMap::new();
        for path in &entry.scope {
            for value in path.values_in(element, object) {
                add_filters(&mut filters, path.0.trim_start_matches('/'), &value);
            }
        }
        let is_all = |value: &Value| {
            value.text().is_some_and(|text| text == "*" || text.eq_ignore_ascii_case("any"))
        };
        filters.retain(|_, filter: &mut Filter| !filter.alternatives.iter().any(is_all));
        let is_certain = is_on.is_some() && age < Age::Same && !element.is_unknown();
        Some(Self { what: &entry.what, age, path, is_sensitive, is_certain, filters })
    }

    /// What is unknown is given the benefit of the doubt, here and below.
    pub fn deletes_no_later(&self, new: &Self) -> bool {
        match (self.age, new.age) {
            (Age::Any | Age::Same | Age::Unknown, _) => true,
            (old, new) => {
                std::mem::discriminant(&old) == std::mem::discriminant(&new) && old <= new
            }
        }
    }

    pub fn matches_no_less(&self, new: &Self) -> bool {
        let is_narrowed = |(name, old): (&String, &Filter)| {
            let is_within =
                |new: &Value| old.alternatives.iter().any(|old| includes(name, old, new));
            let hides_it = |outer: &Filter| {
                outer.alternatives.iter().any(Value::is_unknown)
                    && old.path.starts_with(&format!("{}.", outer.path))
            };
            old.alternatives.iter().any(Value::is_unknown)
                || new.filters.get(name).is_some_and(|new| new.alternatives.iter().all(is_within))
                || new.filters.values().any(hides_it)
        };
        self.what == new.what && self.filters.iter().all(is_narrowed)
    }
}

/// With its path, and whether it is sensitive. Nothing if the data is kept for ever.
fn age(
    entry: &'static Expiry,
    element: &Value,
    object: &Value,
) -> Option<(Age, &'static str, bool)> {
    let text = |value: &toml::Value| value.as_str().map_or_else(|| literal(value), str::to_owned);
    let is_forever =
        |age: &str| entry.forever.iter().any(|value| text(value).eq_ignore_ascii_case(age));
    let Some(first) = entry.age.first() else { return Some((Age::Any, "", false)) };
    let (mut is_unknown, mut says_forever) = (false, false);
    for path in &entry.age {
        let mut ages = Vec::new();
        for value in path.values_in(element, object) {
            match value.text() {
                Some(age) if is_forever(&age) => says_forever = true,
                Some(age) if value.is_set() == Some(true) => {
                    ages.push((parse(&age, entry.unit), &*path.0, value.is_sensitive()));
                }
                _ => is_unknown |= value.is_unknown(),
            }
        }
        if !ages.is_empty() {
            return ages.into_iter().min();
        }
    }
    let age = match entry.unset.as_ref().map(text) {
        _ if is_unknown => Age::Unknown,
        Some(unset) if !says_forever && unset == "same" => Age::Same,
        Some(unset) if !says_forever && unset != "forever" && !is_forever(&unset) => {
            parse(&unset, entry.unit)
        }
        _ => return None,
    };
    Some((age, &first.0, false))
}

fn literal(value: &toml::Value) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn parse(text: &str, unit: Option<Unit>) -> Age {
    let length = |unit| match unit {
        Unit::Milliseconds | Unit::Count => 1,
        Unit::Seconds => 1000,
        Unit::Minutes => 60_000,
        Unit::Hours => DAY / 24,
        Unit::Days => DAY,
        Unit::Weeks => 7 * DAY,
        Unit::Months => 365 * DAY / 12,
        Unit::Years => 365 * DAY,
    };
    let of_span = |span: Span| {
        let parts = [
            (span.get_years().into(), Unit::Years),
            (span.get_months().into(), Unit::Months),
            (span.get_weeks().into(), Unit::Weeks),
            (span.get_days().into(), Unit::Days),
            (span.get_hours().into(), Unit::Hours),
            (span.get_minutes(), Unit::Minutes),
            (span.get_seconds(), Unit::Seconds),
            (span.get_milliseconds(), Unit::Milliseconds),
        ];
        Age::Milliseconds(parts.into_iter().map(|(number, unit)| number * length(unit)).sum())
    };
    match (text.parse::<f64>(), unit) {
        _ if text.starts_with('-') => Age::Unknown,
        (Ok(number), Some(Unit::Count)) => Age::Count(number as i64),
        (Ok(number), Some(unit)) => Age::Milliseconds((number * length(unit) as f64) as i64),
        _ => {
            let date = || text.get(..10)?.parse().ok().map(Age::On);
            text.parse().ok().map(of_span).or_else(date).unwrap_or(Age::Unknown)
        }
    }
}

fn add_filters(filters: &mut BTreeMap<String, Filter>, path: &str, value: &Value) {
    let tag = ["key", "name"].iter().find_map(|key| value.get(key).text());
    match (value.unmarked(), tag) {
        (Value::List(elements), _) => {
            elements.iter().for_each(|element| add_filters(filters, path, element));
        }
        // A tag is the same as a block and in a map.
        (Value::Object(members), Some(tag)) if members.contains_key("value") => {
            add_filters(filters, &format!("{path}.{tag}"), value.get("value"));
        }
        (Value::Object(members), _) => {
            members
                .iter()
                .for_each(|(key, each)| add_filters(filters, &format!("{path}.{key}"), each));
        }
        _ if value.is_set() == Some(false) => {}
        _ => {
            let filter =
                filters.entry(path.rsplit('.').next().unwrap_or(path).to_owned()).or_default();
            // A provider may compute one spelling of a filter while the code sets another.
            filter.alternatives.retain(|earlier| *earlier != Value::Unknown);
            if *value != Value::Unknown || filter.alternatives.is_empty() {
                filter.path = path.to_owned();
                filter.alternatives.push(value.clone());
            }
        }
    }
}

/// Whether the `old` value of the filter with this name matches all that the `new` one does.
fn includes(name: &str, old: &Value, new: &Value) -> bool {
    let (Some(old), Some(new)) = (old.text(), new.text()) else { return true };
    let says = |word| name.to_lowercase().contains(word);
    match (old.parse::<f64>(), new.parse::<f64>()) {
        _ if says("prefix") => new.starts_with(&old),
        _ if says("suffix") => new.ends_with(&old),
        (Ok(old), Ok(new)) if says("less") || says("newer_than") => new <= old,
        (Ok(old), Ok(new)) if says("greater") || says("since") || says("newer") => new >= old,
        _ => WildMatch::new(&old).matches(&new),
    }
}
