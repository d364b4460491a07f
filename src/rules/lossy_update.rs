//! After an update, or a new settings resource on an existing object, the cloud deletes live data.

use super::shared::harms;
use super::shared::scope::{Flagged, Scope};
use crate::analysis::expiry::{Age, DAY, ExpiryRule};
use crate::analysis::updates::Harm;
use crate::base::value::Value;
use crate::base::words::{bare, count, listed, quoted};
use crate::finding::Finding;
use crate::finding::rule::Rule;

pub const RULE: Rule = Rule {
    name: "lossy_update",
    summary: "An update makes the cloud delete data",
    advice: "Keep the old setting, or approve the loss if it is meant.",
};

pub fn find(scope: &Scope<'_>) -> Vec<Flagged> {
    let finding = |subject: &str, lost: &str, is_certain: bool| {
        let verb = if is_certain { "would" } else { "may" };
        Finding::error(RULE, format!("{subject} {verb} delete {lost}"))
            .only_warning_if(!is_certain)
            .text_if(!is_certain, "The code does not show whether the object that these settings are for exists already.")
            .remedy("If the data is still needed, keep the old setting, or copy the data out before you apply.")
    };
    harms::flag(scope, |harm| describe(scope, harm), finding)
}

/// What is deleted, and more about it.
fn describe(scope: &Scope<'_>, harm: &Harm) -> Option<[String; 2]> {
    let shown = |value: &Value| {
        let text =
            value.text().filter(|text| !value.is_sensitive() && !scope.plan.secrets.are_in(text));
        text.map_or("(not shown)".to_owned(), |text| quoted(&text))
    };
    Some(match harm {
        Harm::Expiry { rule, until_now, is_first } => {
            let old = match until_now.as_ref().map(|old| (old.age, amount(old))) {
                Some((Age::Count(_), amount)) => format!("{amount} were kept until now"),
                Some((Age::On(_), date)) => format!("the date was {date} until now"),
                Some((_, amount)) => format!("kept for {amount} until now"),
                None if *is_first => "kept for ever until now".to_owned(),
                None => "no rule matched all of these until now".to_owned(),
            };
            let filters = rule.filters.iter().filter_map(|(name, filter)| {
                let known = filter
                    .alternatives
                    .iter()
                    .all(|value| value.text().is_some() && !value.is_sensitive());
                let values = listed(filter.alternatives.iter().map(shown));
                (known && !scope.plan.secrets.are_in(name))
                    .then(|| format!("{} {values}", bare(name)))
            });
            let filters = Some(listed(filters)).filter(|filters| !filters.is_empty());
            let only = filters.map(|filters| format!("with {filters}, ")).unwrap_or_default();
            let when = match rule.age {
                Age::Milliseconds(_) => format!(" older than {}", amount(rule)),
                Age::Count(_) => format!(" beyond the newest {}", amount(rule)),
                Age::On(_) => format!(" from {} on", amount(rule)),
                Age::Any | Age::Same | Age::Unknown => String::new(),
            };
            [format!("{}{when}", rule.what), only + &old]
        }
        Harm::Part { name, key, is_dropped } => [
            format!("the data in {name} {}", shown(key)),
            format!("the {name} is {}", if *is_dropped { "dropped" } else { "made anew" }),
        ],
        Harm::Statement(statement) => {
            ["data".to_owned(), format!("by the new statement {}", shown(statement))]
        }
        Harm::Loss(what) => [(*what).to_owned(), String::new()],
        Harm::Safeguard(_) => return None,
    })
}

fn amount(rule: &ExpiryRule) -> String {
    let units = [(DAY, "day"), (DAY / 24, "hour"), (60_000, "minute"), (1000, "second")];
    match rule.age {
        _ if rule.is_sensitive => "(not shown)".to_owned(),
        Age::Milliseconds(age) => {
            let (length, unit) = units
                .into_iter()
                .find(|(length, _)| age % length == 0)
                .unwrap_or((1, "millisecond"));
            count((age / length) as usize, unit)
        }
        Age::Count(number) => number.to_string(),
        Age::On(date) => date.to_string(),
        Age::Any | Age::Same | Age::Unknown => String::new(),
    }
}
