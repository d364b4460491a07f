//! `unmoved_rename`: a block is now declared under another address, for instances that the values
//! at hand do not show.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::revisions::trial::{Break, Caller, Misfit};
use crate::base::address::{Address, Move};
use crate::finding::fix::Fix;
use crate::finding::rule::Rule;
use crate::finding::{Advice, Finding, Mapping};
use crate::judge::blocks::comparison::{Comparison, Site, about};
use crate::judge::explained::Explained;

pub fn find(context: &Comparison<'_>, site: &Site<'_>, reported: &Explained) -> Option<Finding> {
    let is_renamed = |object: &&Break| {
        object.cause == Misfit::BlockIsGone
            && object.wanted.is_some()
            && !reported.covers(&object.from)
    };
    let mut targets: BTreeMap<Address, BTreeSet<Address>> = BTreeMap::new();
    for object in site.objects().filter(is_renamed) {
        targets
            .entry(object.from.without_keys())
            .or_default()
            .extend(object.wanted.iter().map(Address::without_keys));
    }
    let is_split = targets.values().any(|targets| targets.len() > 1);
    let pairs = targets.iter().flat_map(|(from, targets)| {
        targets.iter().map(|to| Move { from: from.clone(), to: to.clone() })
    });
    let pairs: Vec<Move> = pairs.collect();
    pairs.first()?;

    let cure = cure(site).filter(|_| !is_split).unwrap_or_default();
    let who = if context.is_reusable {
        "Every caller who has its objects would lose them"
    } else {
        "Its objects would be destroyed and created again"
    };
    let finding = Finding::error(
        Rule::UNMOVED_RENAME,
        format!("A new address for {} would destroy objects you kept", site.block),
    )
    .text(format!(
        "No moved block tells Terraform that it is now declared under another address. {who}:"
    ))
    .table(&pairs, |Move { from, to }| vec![from.to_string(), format!("is now {to}")])
    .text_if(
        cure.is_empty(),
        "No one block can be offered, since the type or the keys change too, or are unknown.",
    )
    .remedy_if(cure.is_empty(), Advice::MovesNeedValues)
    .fix(context.where_to_add(), Fix::AddMoves(cure));
    let facts: Vec<String> = pairs.iter().map(|pair| pair.to.to_string()).collect();
    let mapping =
        Mapping { matches: if is_split { Vec::new() } else { pairs }, ambiguous: is_split };
    Some(Finding { mapping: Some(mapping), ..about(site.block, facts, finding) })
}

/// The blocks that hold for any values, if no sample shows a key that changes with the name.
fn cure(site: &Site<'_>) -> Option<Vec<Move>> {
    let is_sample = |caller: &Caller| matches!(caller, Caller::Sample { .. });
    let (general, _) = site.breaks.iter().rfind(|(trial, _)| !is_sample(&trial.caller))?;
    let cure = general.cures.get(site.block)?;
    let mut samples = site.breaks.iter().filter(|(trial, _)| is_sample(&trial.caller));
    samples
        .all(|(trial, _)| {
            trial
                .cures
                .get(site.block)
                .is_none_or(|moves| moves.iter().all(|each| cure.contains(each)))
        })
        .then(|| cure.clone())
}
