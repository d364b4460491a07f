//! An object is declared under a new address, and no `moved` block says so.

use std::collections::BTreeSet;

use super::displacement::{self, Index};
use crate::base::address::Address;
use crate::finding::Finding;
use crate::finding::fix::{Fix, Import};
use crate::judge::changes::context::{Context, Flagged};
use crate::judge::changes::upheaval::{Displacement, Upheaval};
use crate::judge::explain;

pub fn hit(context: &Context<'_>, index: &Index<'_>, upheaval: &Upheaval) -> Option<Flagged> {
    let finding =
        explain::unmoved_rename(displacement::site(upheaval)?, &displacement::lead(upheaval));
    let mut moves = displacement::certain(upheaval);
    moves.retain(|wanted| !wanted.changes_type());
    let finding = displacement::with_dependents(finding, upheaval)
        .text_if(
            moves.iter().any(|wanted| index.merger.is_crowded(wanted)),
            "The new block already holds objects, so Terraform skips a moved block for the whole of the old one. If you have written one, delete it.",
        )
        .fix("Add this to the root module:", Fix::AddMoves(index.merger.merge(&moves, |_| false)));
    displacement::finish(upheaval, with_reimport(finding, context, index, upheaval))
}

/// A `moved` block crosses types only where the provider allows it, which a plan does not show.
fn with_reimport(
    finding: Finding,
    context: &Context<'_>,
    index: &Index<'_>,
    upheaval: &Upheaval,
) -> Finding {
    let retyped: Vec<&Displacement> =
        upheaval.cases().filter(|case| case.displaced.wanted.changes_type()).collect();
    if retyped.is_empty() {
        return finding;
    }
    let finding = finding.text("The type changes too. Both addresses stand for one real object, so the delete may come last and leave none.");
    let forget: BTreeSet<Address> =
        retyped.iter().map(|case| case.displaced.wanted.from.without_keys()).collect();
    let is_still_declared = |block: &Address| {
        let path = block.to_string();
        context.plan.blocks.contains_key(&path)
            || index.within(&path).iter().any(|&number| context.change(number).is_declared())
    };
    if forget.iter().any(is_still_declared) {
        return finding.text(
            "Take each object out of the state with `state rm`, and import it at its new address.",
        );
    }
    let import = |case: &&Displacement| Import {
        to: case.displaced.wanted.to.clone(),
        ..context.matching.import(case.object)
    };
    finding.fix(
        "Add this to the root module:",
        Fix::Reimport {
            forget: forget.into_iter().collect(),
            imports: retyped.iter().map(import).collect(),
        },
    )
}
