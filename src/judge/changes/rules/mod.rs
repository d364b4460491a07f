//! One file per rule.

mod deferred;
mod displacement;
mod doubts;
pub mod guard_removed;
mod held_shift;
mod index_shift;
mod keeping;
mod mass_destroy;
mod needless_replacement;
mod not_a_refactor;
mod open_ingress;
mod shared_object;
mod stateful_destroy;
mod unmoved_rename;
mod unverifiable;
mod value_shift;
mod wrong_move;

use rayon::prelude::*;

use super::context::{Claim, Context, Flagged};
use super::upheaval::{self, Upheaval};
use super::{Merger, fingerprint};
use crate::finding::Finding;
use crate::finding::rule::Rule;
use displacement::Index;

type Find = fn(&Context<'_>) -> Vec<Flagged>;

/// In this order, so that each cause is reported once, by the rule that knows most about it.
pub const CHECKS: &[(&[Rule], Find)] = &[
    (&[Rule::INDEX_SHIFT, Rule::UNMOVED_RENAME, Rule::WRONG_MOVE], displacements),
    (&[Rule::INDEX_SHIFT], held_shift::find),
    (&[value_shift::RULE], value_shift::find),
    (&[Rule::INDEX_SHIFT, Rule::UNMOVED_RENAME], doubts::find),
    (&[Rule::UNVERIFIABLE], unverifiable::find),
    (&[shared_object::RULE], shared_object::find),
    (&[Rule::MASS_DESTROY], mass_destroy::find),
    (&[Rule::STATEFUL_DESTROY], stateful_destroy::find),
    (&[Rule::NEEDLESS_REPLACEMENT], needless_replacement::find),
    (&[open_ingress::RULE], open_ingress::find),
    (&[Rule::UNVERIFIABLE], deferred::find),
    (&[Rule::GUARD_REMOVED], guard_removed::find),
    (&[not_a_refactor::RULE], not_a_refactor::find),
];

pub fn findings(context: &mut Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (_, find) in CHECKS {
        let mut flagged = find(context);
        flagged.par_iter_mut().for_each(|flagged| complete(context, flagged));
        for Flagged { finding, claim, .. } in flagged {
            let Some(finding) = context.options.severities.apply(finding) else { continue };
            if claim == Claim::Explains && finding.is_error() {
                context.explained.extend(finding.losses.iter().map(|loss| loss.address.clone()));
            }
            findings.push(finding);
        }
    }
    findings
}

fn complete(context: &Context<'_>, Flagged { finding, changes, claim }: &mut Flagged) {
    if !changes.is_empty() {
        let more = if finding.rule == not_a_refactor::RULE {
            not_a_refactor::side_effects(context)
        } else {
            Vec::new()
        };
        finding.fingerprint = fingerprint::of(context, finding, &more, changes);
    }
    if *claim != Claim::Other {
        changes.sort_unstable();
        changes.dedup();
        let open = changes.iter().filter(|&&number| !context.is_excused(number));
        finding.losses = open.map(|&number| context.loss(number)).collect();
    }
    finding.mapping.get_or_insert_default();
}

fn displacements(context: &Context<'_>) -> Vec<Flagged> {
    if context.matching.matches.iter().all(Option::is_none) {
        return Vec::new();
    }
    let is_wanted = |number: usize| !context.is_excused(number);
    let leads = |number| context.holds_data(number);
    let (upheavals, index) = rayon::join(
        || upheaval::find(context.plan, &context.matching, is_wanted, leads),
        || Index::new(context, Merger::new(context.plan)),
    );
    let hit = |upheaval: &Upheaval| match upheaval.rule {
        Rule::INDEX_SHIFT => index_shift::hit(context, &index, upheaval),
        Rule::WRONG_MOVE => wrong_move::hit(context, &index, upheaval),
        _ => unmoved_rename::hit(context, &index, upheaval),
    };
    upheavals.into_par_iter().filter_map(|upheaval| hit(&upheaval)).collect()
}
