//! The rules on whole blocks, which hold for inputs that are not at hand. One file per rule.

mod changed_call;
mod changed_keys;
mod dropped_move;
mod removed_block;
mod renamed_block;
mod stray_move;
mod switched_off;

use std::collections::BTreeMap;

use super::comparison::{Comparison, Site};
use crate::analysis::revisions::successor::Successors;
use crate::base::address::Address;
use crate::finding::Finding;
use crate::finding::rule::Rule;
use crate::judge::explained::Explained;

pub const RULES: [Rule; 3] = [changed_keys::RULE, removed_block::RULE, dropped_move::RULE];

/// Adds what the findings for the values at hand leave unsaid.
pub fn complete(mut findings: Vec<Finding>, context: &Comparison<'_>) -> Vec<Finding> {
    let blocks_of = |is_meant: fn(&Finding) -> bool| {
        Explained::blocks_of(findings.iter().filter(|finding| is_meant(finding)))
    };
    let displaced = blocks_of(|finding| finding.is_error() && finding.rule.is_a_displacement());
    let lost = blocks_of(|finding| finding.rule.is_a_plain_loss());
    let doubted = blocks_of(|finding| finding.rule == Rule::UNMOVED_RENAME);

    let (mut added, left_behind) = at_sites(context, &displaced, &lost);
    added.retain(|finding| {
        finding.rule != removed_block::RULE
            || !finding.address().is_some_and(|block| doubted.covers(block))
    });
    added.extend(switched_off::find(context, &Explained::blocks_of(added.iter().chain(&findings))));
    let added: Vec<Finding> = (added.into_iter().chain(dropped_move::find(context)))
        .chain(changed_call::find(context))
        .filter(|finding| !context.options.ignore.cover(&finding.subject.to_string()))
        .filter_map(|finding| context.options.severities.apply(finding))
        .map(|finding| Finding {
            mapping: Some(finding.mapping.clone().unwrap_or_default()),
            ..finding
        })
        .collect();

    let causes =
        added.iter().filter(|finding| finding.is_error() && !finding.rule.is_a_plain_loss());
    Explained::blocks_of(causes).displace(&mut findings, &left_behind);
    findings.extend(added);
    findings
}

/// With the blocks that stay behind when the rest of their module gets a new address.
fn at_sites(
    context: &Comparison<'_>,
    displaced: &Explained,
    lost: &Explained,
) -> (Vec<Finding>, Explained) {
    let mut sites: BTreeMap<&Address, Site<'_>> = BTreeMap::new();
    for trial in context.trials {
        for (block, breaks) in &trial.breaks {
            if !breaks
                .iter()
                .all(|object| displaced.covers(&object.from) || context.excuses(&object.from))
            {
                let site = sites.entry(block).or_insert_with(|| Site { block, breaks: Vec::new() });
                site.breaks.push((trial, breaks));
            }
        }
    }
    let successors = Successors::new(context.old, context.new);
    let removed =
        |block: &Address, gone| removed_block::find(context, block, gone, &successors, lost);
    let (mut added, mut left_behind) = (Vec::new(), Explained::default());
    for site in sites.values() {
        let (renamed, gone) = site.renamed_and_gone(displaced);
        if let Some(finding) = stray_move::find(context, site) {
            added.push(finding);
        } else if renamed.is_empty() {
            let gone = gone.into_values().flatten().collect();
            added.extend(changed_keys::find(context, site).or_else(|| removed(site.block, gone)));
        } else {
            // A new address for one block of a module says nothing about its other blocks.
            added.extend(renamed_block::find(context, site, displaced));
            left_behind.extend(gone.keys().cloned());
            added.extend(gone.into_iter().filter_map(|(block, objects)| removed(&block, objects)));
        }
    }
    (added, left_behind)
}
