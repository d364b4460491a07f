//! A `moved` block takes an object to an address that is meant for another, or for none.

use super::shared::blocks::about;
use super::shared::displacement::{self, Index};
use super::shared::scope::{Flagged, Scope};
use crate::analysis::displacements::Dropped;
use crate::analysis::displacements::{Displaced, Displacement, DisplacementGroup};
use crate::analysis::matching;
use crate::analysis::remembered::comparison::{self};
use crate::analysis::revisions::comparison::{Comparison, Site};
use crate::analysis::revisions::trial::{Break, Misfit};
use crate::base::address::{Address, Move};
use crate::finding::fix::Fix;
use crate::finding::rule::Rule;
use crate::finding::{Advice, Finding};
use crate::lang::eval::Repeat;

pub const RULE: Rule = Rule {
    name: "wrong_move",
    summary: "A moved block takes an object to another's address",
    advice: "Correct the moved block, so that each object keeps its own settings.",
};

const LEAD: &str = "Wrong moved blocks for";

pub fn in_plan(scope: &Scope<'_>, index: &Index<'_>, group: &DisplacementGroup) -> Option<Flagged> {
    let site = displacement::site(group)?;
    let blocks = matching::group(group.cases(), |case| scope.change(case.slot).block);
    let members = blocks.keys().flat_map(|&block| index.within(scope.plan.text(block))).copied();
    let carried: Vec<usize> =
        members.filter(|&number| scope.change(number).previous.is_some()).collect();
    let usurps = |&number: &usize| {
        scope.matching.is_dropped(number) && scope.matching.claims[number].is_some()
    };
    let usurpers: Vec<usize> = carried.iter().copied().filter(usurps).collect();
    let dropped: Vec<_> =
        usurpers.iter().map(|&number| displacement::dropped(scope, number)).collect();

    let as_written = |&number: &usize| Carried {
        written: Move {
            from: scope.change(number).stored_address().clone(),
            to: scope.change(number).address.clone(),
        },
        is_right: scope.matching.matches[number].is_none() && !scope.matching.is_dropped(number),
    };
    let finding = displacement::with_dependents(
        listing(displacement::title_of(LEAD, group)?, site, &displacement::lead(group), &dropped),
        group,
    );
    if let Some(moves) = onward_moves(scope, group) {
        let lead = "Leave the moved blocks that are there. Add these to the root module, to take each object the rest of the way:";
        return displacement::finish(group, finding.fix(lead, Fix::AddMoves(moves)));
    }
    let finding = with_corrections(
        finding,
        site,
        displacement::certain(group.cases().map(|case| &case.displaced)),
        carried.iter().map(as_written).collect(),
        |moves| index.merger.merge(&moves, |_| false),
    );
    displacement::finish(group, finding)
}

/// A module can rename its block, but only its caller knows the new keys. The module's `moved`
/// block is then not the reader's to delete, and Terraform follows further ones from where it ends.
fn onward_moves(scope: &Scope<'_>, group: &DisplacementGroup) -> Option<Vec<Move>> {
    let onward = |case: &Displacement| {
        let (object, slot) = (scope.change(case.object), scope.change(case.slot));
        let (stored, landed) = (object.previous.as_ref()?, &object.address);
        let is_the_modules_own = !stored.module().is_empty()
            && landed.module().starts_with(stored.module())
            && (stored.key() == landed.key() || scope.plan.downloaded_call(stored).is_some());
        let is_open = !object.is_declared() && !slot.is_stored() && !case.displaced.ambiguous;
        (is_the_modules_own && is_open && !case.displaced.wanted.changes_type())
            .then(|| Move { from: landed.clone(), to: slot.address.clone() })
    };
    group.cases().map(onward).collect()
}

fn listing(
    title: String,
    block: &Address,
    displaced: &[Displaced],
    dropped: &[Dropped],
) -> Finding {
    let cause = "The moved blocks pair objects with addresses that are meant for others:";
    displacement::table(Finding::error(RULE, title).text(cause), block, displaced, dropped)
}

/// A move that the `moved` blocks make now.
struct Carried {
    written: Move,
    is_right: bool,
}

/// Adds the blocks that mend a `wrong_move`. `shorten` may merge them.
fn with_corrections(
    finding: Finding,
    block: &Address,
    mut corrections: Vec<Move>,
    carried: Vec<Carried>,
    shorten: impl FnOnce(Vec<Move>) -> Vec<Move>,
) -> Finding {
    // One block for the whole resource may be what makes all these moves. Deleting it would
    // strand the objects that it moves rightly, so they need blocks of their own.
    let lead = if carried
        .iter()
        .all(|Carried { written, .. }| written.from.key() == written.to.key())
    {
        corrections
            .extend(carried.into_iter().filter(|each| each.is_right).map(|each| each.written));
        format!("Replace all moved blocks from {block} with:")
    } else {
        "Delete the moved blocks from those addresses, since Terraform refuses a correction beside them, and add:".to_owned()
    };
    corrections.sort();
    finding.fix(&lead, Fix::ReplaceMoves(shorten(corrections)))
}

pub fn remembered(comparison: &comparison::Comparison<'_>, displaced: &[Displaced]) -> Finding {
    let carried = |case: &comparison::Case<'_>| comparison.carried_to(case);
    let usurpers = comparison.dropped(|case| carried(case).is_some() && comparison.usurps(case));
    let finding = listing(
        displacement::title(LEAD, &comparison.memory.address, 0, displaced.iter()),
        &comparison.memory.address,
        displaced,
        &usurpers,
    );

    let as_written = |case: &comparison::Case<'_>| {
        let written = Move {
            from: comparison.stored_address(case.object),
            to: comparison.planned_address(carried(case)?),
        };
        Some(Carried { written, is_right: !comparison.at_risk(case) })
    };
    let carried = comparison.cases.iter().filter_map(as_written).collect();
    with_corrections(
        finding,
        &comparison.memory.address,
        displacement::certain(displaced),
        carried,
        |moves| moves,
    )
    .text_if(displaced.iter().any(|object| object.ambiguous), displacement::NO_GUESS)
}

/// To an address that no input could declare.
pub fn of_block(comparison: &Comparison<'_>, site: &Site<'_>) -> Option<Finding> {
    let outline = comparison.new.outline;
    let is_stray = |object: &&Break| {
        matches!(object.cause, Misfit::BlockIsGone | Misfit::OtherKindOfKey)
            && !object.from.same_block(&object.landed)
            && outline.removal(&object.landed).is_none()
    };
    let Break { from, landed, .. } = site.objects().find(is_stray)?;
    let step = outline.first_misfit(landed)?.without_keys();
    let why = match outline.repeat(&step) {
        None => format!("there is no {step} in the code"),
        Some(Repeat::Single) => {
            format!("{step} has neither count nor for_each, so it takes no key")
        }
        Some(Repeat::Count) => format!("{step} has count, so it needs an index"),
        Some(Repeat::ForEach) => format!("{step} has for_each, so it needs a string key"),
    };
    let finding = Finding::error(RULE, format!("The moved block for {} would destroy its objects", site.block))
        .text(format!("It takes {from} to {landed}, but {why}. Terraform accepts the move, finds no instance there, and destroys the object."))
        .remedy("Move each instance to its whole new address, with every key.").part(Advice::MovesNeedValues);
    let statement = outline.moves.iter().find(|statement| {
        landed.without_keys().steps().starts_with(statement.block(&statement.written.to).steps())
    });
    let location = statement.and_then(|statement| statement.location.clone());
    let target =
        outline.code(landed).map(|_| Move { from: from.without_keys(), to: landed.without_keys() });
    let finding = about(site.block, [landed.to_string()], finding)
        .mapped(target.into_iter().collect(), false);
    Some(Finding { location, ..finding })
}
