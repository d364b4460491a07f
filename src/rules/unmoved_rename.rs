//! An object is declared under a new address, and no `moved` block says so.

use std::collections::{BTreeMap, BTreeSet};

use super::shared::blocks::{about, way_to_moves, where_to_add};
use super::shared::displacement::{self, Index};
use super::shared::scope::{Flagged, Scope};
use crate::analysis::displacements::{Displaced, Displacement, DisplacementGroup};
use crate::analysis::matching::{Doubt, Reason, group};
use crate::analysis::remembered::comparison::{self};
use crate::analysis::revisions::comparison::{Comparison, Site};
use crate::analysis::revisions::trial::{Break, Caller, Misfit};
use crate::base::address::AddressSet;
use crate::base::address::{Address, Move};
use crate::base::words::{by_number, quoted};
use crate::finding::Loss;
use crate::finding::fix::{Fix, Import};
use crate::finding::rule::Rule;
use crate::finding::{Finding, Subject};

pub const RULE: Rule = Rule {
    name: "unmoved_rename",
    summary: "An object has a new address and no moved block",
    advice: "Add a moved block from the old address to the new one.",
};

const LEAD: &str = "A new address for";

pub fn in_plan(scope: &Scope<'_>, index: &Index<'_>, group: &DisplacementGroup) -> Option<Flagged> {
    let finding = listing(
        displacement::title_of(LEAD, group)?,
        displacement::site(group)?,
        &displacement::lead(group),
    );
    let mut moves = displacement::certain(group.cases().map(|case| &case.displaced));
    moves.retain(|wanted| !wanted.changes_type());
    let finding = displacement::with_dependents(finding, group)
        .text_if(
            moves.iter().any(|wanted| index.merger.is_crowded(wanted)),
            "The new block already holds objects, so Terraform skips a moved block for the whole of the old one. If you have written one, delete it.",
        )
        .fix("Add this to the root module:", Fix::AddMoves(index.merger.merge(&moves, |_| false)));
    displacement::finish(group, with_reimport(finding, scope, index, group))
}

/// A `moved` block crosses types only where the provider allows it, which a plan does not show.
fn with_reimport(
    finding: Finding,
    scope: &Scope<'_>,
    index: &Index<'_>,
    group: &DisplacementGroup,
) -> Finding {
    let retyped: Vec<&Displacement> =
        group.cases().filter(|case| case.displaced.wanted.changes_type()).collect();
    if retyped.is_empty() {
        return finding;
    }
    let finding = finding.text("The type changes too. Both addresses stand for one real object, so the delete may come last and leave none.");
    let forget: BTreeSet<Address> =
        retyped.iter().map(|case| case.displaced.wanted.from.without_keys()).collect();
    let is_still_declared = |block: &Address| {
        let path = block.to_string();
        scope.plan.blocks.contains_key(&path)
            || index.within(&path).iter().any(|&number| scope.change(number).is_declared())
    };
    if forget.iter().any(is_still_declared) {
        return finding.text(
            "Take each object out of the state with `state rm`, and import it at its new address.",
        );
    }
    let import = |case: &&Displacement| Import {
        to: case.displaced.wanted.to.clone(),
        ..scope.matching.import(case.object)
    };
    finding.fix(
        "Add this to the root module:",
        Fix::Reimport {
            forget: forget.into_iter().collect(),
            imports: retyped.iter().map(import).collect(),
        },
    )
}

fn listing(title: String, block: &Address, displaced: &[Displaced]) -> Finding {
    let cause = format!(
        "No moved block tells Terraform that {} now declared under another address:",
        by_number(displaced.len(), "this object is", "these objects are")
    );
    displacement::table(Finding::error(RULE, title).text(cause), block, displaced, &[])
}

pub fn remembered(comparison: &comparison::Comparison<'_>, displaced: &[Displaced]) -> Finding {
    let (block, mut moves) = (&comparison.memory.address, displacement::certain(displaced));
    moves.sort();
    listing(displacement::title(LEAD, block, 0, displaced.iter()), block, displaced)
        .fix("Add this to the module that holds the guard:", Fix::AddMoves(moves))
        .text_if(displaced.iter().any(|object| object.ambiguous), displacement::NO_GUESS)
        .text("Delete any other moved block from those addresses. If these are there already, some other change forces a replacement.")
}

pub fn in_doubt(scope: &Scope<'_>, doubts: &[&Doubt], reason: Reason) -> Flagged {
    const IF_THE_SAME: &str = "If it is the same object, write a moved block for it. If it is not, a moved block would hand the old object, with its secrets, to a new owner.";
    let (why, advice) = match reason {
        Reason::OtherKey => ("it has no name and another for_each key", IF_THE_SAME),
        Reason::OtherPool => {
            ("it has no name, and the old block keeps other instances", IF_THE_SAME)
        }
        Reason::Rotation => (
            "that is also how a credential is rotated",
            "If it is being rotated, there is nothing to do. To keep the old one, write a moved block for it.",
        ),
        _ => ("it sets no argument", IF_THE_SAME),
    };
    displacement::doubt(scope, doubts, advice, |objects| {
        Finding::warning(
            RULE,
            format!("{objects} would be destroyed, and may only have a new address"),
        )
        .text(format!("A new object looks the same, but {why}, so guard cannot tell:"))
    })
}

pub fn find_mistyped(scope: &Scope<'_>) -> Vec<Flagged> {
    const ADVICE: &str = "If it is a typo, correct the key. If the new key is meant, and the object is to stay, write a moved block for it and keep its name.";
    let typos = scope.matching.typos();
    let by_keys = group(typos.iter().filter(|typo| scope.has(typo.doubt.object)), |typo| typo.keys);
    let flagged = by_keys.into_iter().map(|(keys, typos)| {
        let [old, new] = keys.map(quoted);
        let doubts: Vec<&Doubt> = typos.iter().map(|typo| &typo.doubt).collect();
        let block = scope.change(doubts[0].object).address.without_keys();
        let flagged = displacement::doubt(scope, &doubts, ADVICE, |_| {
            Finding::warning(RULE, format!("The key {new} of {block} may be a typo for {old}"))
                .text(
                    "What has the old key would be destroyed, and created again under the new one:",
                )
        });
        // By name only: `diff` takes a block with a finding at its address for judged, and would say no more.
        Flagged { finding: flagged.finding.about(Subject::Named(block.to_string())), ..flagged }
    });
    flagged.collect()
}

/// For instances that the values at hand do not show.
pub fn of_block(
    comparison: &Comparison<'_>,
    site: &Site<'_>,
    reported: &AddressSet,
) -> Option<Finding> {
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
    let who = if comparison.is_reusable {
        "Every caller who has its objects would lose them"
    } else {
        "Its objects would be destroyed and created again"
    };
    let finding = Finding::error(
        RULE,
        format!("{LEAD} {} would destroy objects you kept", site.block),
    )
    .text(format!(
        "No moved block tells Terraform that it is now declared under another address. {who}:"
    ))
    .table(&pairs, |Move { from, to }| vec![from.to_string(), format!("is now {to}")])
    .text_if(
        cure.is_empty(),
        "No one block can be offered, since the type or the keys change too, or are unknown.",
    )
    .remedy_if(cure.is_empty(), way_to_moves(comparison, site))
    .fix(where_to_add(comparison), Fix::AddMoves(cure));
    let facts: Vec<String> = pairs.iter().map(|pair| pair.to.to_string()).collect();
    let finding = about(site.block, facts, finding)
        .mapped(if is_split { Vec::new() } else { pairs }, is_split);
    // A block that stays behind in a renamed module is another loss, which this must not approve.
    let leaves_some = !site.renamed_and_gone(reported).1.is_empty();
    let renamed = targets.into_keys().map(|address| Loss { address, name: None });
    Some(if leaves_some { Finding { losses: renamed.collect(), ..finding } } else { finding })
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
