//! An entry that approves nothing now would approve the next loss.

use crate::base::address::Address;
use crate::base::words::listed_quoted;
use crate::base::words::quoted;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Subject};

pub const RULE: Rule = Rule {
    name: "unused_approval",
    summary: "An approval approves nothing",
    advice: "Take the approval out, or correct it if it is misspelled.",
};

pub fn of_address(address: &str) -> Finding {
    Finding::warning(RULE, format!("--allow {address} approves nothing in this plan"))
        .text("An approval names one instance, with its key. Remove this one, or it will approve the next loss too.")
        .about(address.parse().map_or(Subject::Everything, Subject::At))
        .identified_by([address])
}

pub fn of_fingerprint(source: &str, entry: &str) -> Finding {
    let finding = Finding::warning(
        RULE,
        format!("{source} {} accepts nothing", quoted(entry)),
    )
    .identified_by([entry])
    .text("No finding has this fingerprint. If it has been applied or fixed, remove the approval.");
    Finding { approvable: false, ..finding.about(Subject::Everything) }
}

pub fn of_guard(block: &Address, entries: &[&String]) -> Finding {
    let looks_like_index = |entry: &&String| {
        entry
            .trim_end_matches(']')
            .rsplit('[')
            .next()
            .is_some_and(|index| index.parse::<u16>().is_ok())
    };
    Finding::warning(RULE, format!("An approval for {block} approves nothing in this plan"))
        .identified_by(entries)
        .text(format!(
            "This plan loses no object that {} stands for. Once the loss has been applied, take that out of allow_destroy, or the next loss would be approved too.",
            listed_quoted(entries.iter().map(|entry| entry.as_str())),
        ))
        .text_if(entries.iter().any(looks_like_index), "An index approves nothing, because it will mean another object after the next edit.")
}
