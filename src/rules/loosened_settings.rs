//! A change loosens the settings by which it is judged. They cannot switch this rule off.

use crate::base::failure::Location;
use crate::base::words::quoted;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Subject};

pub const RULE: Rule = Rule {
    name: "loosened_settings",
    summary: "A change loosens guard's own settings",
    advice: "Review the new settings, or approve single findings in their place.",
};

#[derive(PartialEq, Eq, Hash)]
pub enum Loosening {
    /// A list's key, and the entry.
    Gains(&'static str, String),
    Loses(&'static str, String),
    /// A rule, and its new level.
    Lowers(&'static str, &'static str),
    RaisesLimit,
}

pub fn of_file(file: &str, loosenings: &[Loosening]) -> Option<Finding> {
    let cells = |loosening: &Loosening| match loosening {
        Loosening::Gains(key, entry) => [*key, "gains", entry].map(str::to_owned),
        Loosening::Loses(key, entry) => [*key, "loses", entry].map(str::to_owned),
        Loosening::Lowers(rule, level) => [*rule, "becomes", level].map(str::to_owned),
        Loosening::RaisesLimit => ["max_destroy", "rises or goes", ""].map(str::to_owned),
    };
    let finding = Finding::warning(RULE, "This change loosens the settings that it is judged by")
        .about(Subject::Everything)
        .identified_by(loosenings.iter().flat_map(cells))
        .table(loosenings.iter().map(cells), |[key, verb, value]| {
            vec![key, if value.is_empty() { verb } else { format!("{verb} {}", quoted(&value)) }]
        })
        .remedy("That holds for every later change too. To let one loss through, add an [[approval]] instead.");
    let location = Some(Location { file: file.to_owned(), line: 1 });
    loosenings.first().map(|_| Finding { location, ..finding })
}
