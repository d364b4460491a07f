//! A set lacks a key. The finding holds keys and the sets' names, never a map's values.

use crate::analysis::keys::{Expectation, Missing, Reason, near_miss};
use crate::base::words::{bare, count, listed, quoted};
use crate::finding::Finding;
use crate::finding::rule::Rule;

pub const RULE: Rule = Rule {
    name: "missing_key",
    summary: "A set lacks a key",
    advice: "Add the key to the set that lacks it, or correct its spelling.",
};

pub fn find(expectation: &Expectation, missing: &Missing<'_>) -> Option<Finding> {
    let lacking: Vec<_> = missing.iter().filter(|(_, keys)| !keys.is_empty()).collect();
    let longest = lacking.iter().map(|(_, keys)| keys.len()).max()?;
    let tally = lacking
        .iter()
        .map(|(set, keys)| format!("{} lacks {}", bare(set), count(keys.len(), "key")));
    // The sets take turns, so that one with many gaps does not crowd the others out.
    let rows = (0..longest).flat_map(|turn| {
        lacking.iter().filter_map(move |(set, keys)| Some((**set, *keys.get(turn)?)))
    });
    let title = format!("Keys are missing: {}", listed(tally));
    let gaps = rows.clone().flat_map(|(set, (key, _))| [set, key]);
    let finding =
        Finding::error(RULE, title).identified_by(gaps).table(rows, |(set, (key, reason))| {
            let why = match reason {
                Reason::HeldBy(other) => format!("which {} has", bare(other)),
                Reason::Required => "which is required".to_owned(),
            };
            let is_accounted_for = |own: &str| match reason {
                Reason::HeldBy(other) => expectation.sets[other].contains(own),
                Reason::Required => expectation.required.contains(own),
            };
            let candidates = expectation.sets[set].keys().filter(|own| !is_accounted_for(own));
            let hint = near_miss::find(key, candidates)
                .map_or_else(String::new, |(own, how)| format!("; its {} {how}", quoted(own)));
            vec![bare(set), format!("lacks {}, {why}{hint}", quoted(key))]
        });
    Some(finding.text("Add each key where it is missing, or remove it where it is not wanted."))
}
