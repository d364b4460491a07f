//! `unused_approval`: an entry that approves nothing now would approve the next loss.

use std::sync::Arc;

use foldhash::HashSet;

use super::ledger::Policy;
use super::list::{Audit, List, Naming};
use crate::base::address::Address;
use crate::base::words::{listed_quoted, quoted};
use crate::finding::fingerprint::Domain;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Subject};

/// An entry that several units share is in use if any of them uses it.
pub fn unused(policies: &[&Policy]) -> Vec<Finding> {
    let lists =
        || policies.iter().flat_map(|policy| policy.lists.iter().map(move |list| (*policy, list)));
    let mut seen = HashSet::default();
    let distinct: Vec<_> = lists().filter(|(_, list)| seen.insert(Arc::as_ptr(list))).collect();
    let used: HashSet<String> =
        distinct.iter().flat_map(|(_, list)| Vec::from_iter(list.used().keys().cloned())).collect();
    let mut told = HashSet::default();
    let findings = distinct.into_iter().flat_map(|(policy, list)| {
        let entries: Vec<&String> = list.entries().filter(|entry| !used.contains(*entry)).collect();
        of_list(list, &entries)
            .into_iter()
            .filter_map(|finding| policy.options.severities.apply(finding))
    });
    findings
        .filter(|finding| told.insert((finding.title.clone(), finding.location.clone())))
        .collect()
}

fn of_list(list: &List, entries: &[&String]) -> Vec<Finding> {
    let each = entries.iter().copied();
    match (&list.audit, list.naming) {
        (Audit::None, _) => Vec::new(),
        (Audit::Guard(block), _) => {
            Vec::from_iter(entries.first().map(|_| of_guard(block, entries)))
        }
        (Audit::Flag, Naming::Fingerprint) => {
            each.map(|entry| of_fingerprint("--approve", entry)).collect()
        }
        (Audit::Flag, _) => each.map(|entry| of_address(entry)).collect(),
        (Audit::Settings(domain, location), _) => each
            .filter(|entry| Domain::of(entry).is_none_or(|of| of == *domain))
            .map(|entry| Finding {
                location: location.clone(),
                ..of_fingerprint("The approve entry", entry)
            })
            .collect(),
    }
}

fn of_address(address: &str) -> Finding {
    Finding::warning(Rule::UNUSED_APPROVAL, format!("--allow {address} approves nothing in this plan"))
        .text("An approval names one instance, with its key. Remove this one, or it will approve the next loss too.")
        .about(address.parse().map_or(Subject::Everything, Subject::At))
        .identified_by_words(&[])
}

fn of_fingerprint(source: &str, entry: &str) -> Finding {
    let finding = Finding::warning(
        Rule::UNUSED_APPROVAL,
        format!("{source} {} accepts nothing", quoted(entry)),
    )
    .identified_by([entry])
    .text("No finding has this fingerprint. If it has been applied or fixed, remove the approval.");
    Finding { approvable: false, ..finding.about(Subject::Everything) }
}

fn of_guard(block: &Address, entries: &[&String]) -> Finding {
    let looks_like_index = |entry: &&String| {
        entry
            .trim_end_matches(']')
            .rsplit('[')
            .next()
            .is_some_and(|index| index.parse::<u16>().is_ok())
    };
    Finding::warning(Rule::UNUSED_APPROVAL, format!("An approval for {block} approves nothing in this plan"))
        .identified_by(entries)
        .text(format!(
            "This plan loses no object that {} stands for. Once the loss has been applied, take that out of allow_destroy, or the next loss would be approved too.",
            listed_quoted(entries.iter().map(|entry| entry.as_str())),
        ))
        .text_if(entries.iter().any(looks_like_index), "An index approves nothing, because it will mean another object after the next edit.")
}
