//! Objects slide to addresses that are taken. No `moved` block can follow until the block has a
//! new name, and then every survivor needs one, shifted or not.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::displacement::{self, Index};
use super::value_shift::{self, Revalued};
use crate::base::address::{Address, Move};
use crate::base::words::{bare, listed};
use crate::change::model::{Action, block_path};
use crate::finding::fix::{Fix, Rename};
use crate::finding::rule::Rule;
use crate::finding::{Advice, Finding, TABLE_ROWS};
use crate::judge::changes::context::{Context, Flagged};
use crate::judge::changes::upheaval::Upheaval;
use crate::judge::explain::{self, Row};
use crate::knowledge::naming;

/// With more shifted blocks than this, the `migrate` command names none, and takes all it finds.
const MOST_NAMED: usize = 4;

/// From a block's path to its new name, such as `aws_s3_bucket.audit_v2`.
type Renames = BTreeMap<String, String>;

pub fn hit(context: &Context<'_>, index: &Index<'_>, upheaval: &Upheaval) -> Option<Flagged> {
    let (site, matching) = (displacement::site(upheaval)?, &context.matching);
    let siblings =
        index.within(context.plan.text(context.change(upheaval.lead().first()?.object).block));
    let dropped: Vec<usize> =
        siblings.iter().copied().filter(|&number| matching.is_dropped(number)).collect();
    let is_new = |&&number: &&usize| {
        matching.claims[number].is_none()
            && (context.change(number).action == Action::Create
                || matching.matches[number].is_some())
    };
    let name_after = |number: usize| matching.name(number, &context.change(number).after);
    let added: Vec<String> =
        siblings.iter().filter(is_new).filter_map(|&number| name_after(number)).collect();

    let (lead, gone) = (
        displacement::lead(upheaval),
        dropped.iter().map(|&number| displacement::dropped(context, number)).collect::<Vec<_>>(),
    );
    let heading = explain::shift_heading(
        site,
        &lead,
        &gone,
        &added.iter().map(String::as_str).collect::<Vec<_>>(),
    );
    let finding = heading.headed_table(
        &["at", "before", "after", "the object"],
        TABLE_ROWS,
        explain::rows(&lead, &gone),
        |row: Row<'_>| {
            let [place, before, fate] = row.cells(site);
            let after = match matching
                .change_at(row.address())
                .filter(|&number| context.change(number).is_declared())
            {
                Some(slot) => name_after(slot).map_or_else(|| "?".to_owned(), |name| bare(&name)),
                None => "-".to_owned(),
            };
            vec![place, before, after, fate]
        },
    );
    let finding = displacement::with_dependents(finding, upheaval);
    let blocks: Vec<&[usize]> = (upheaval.blocks.iter().filter_map(|cases| cases.first()))
        .map(|case| index.within(context.plan.text(context.change(case.object).block)))
        .collect();
    let left_over = values_left_by_position(context, upheaval, &blocks);
    let lead = format!(
        "The values of {} also come from the position, and would change under any fix. Pin them first:",
        value_shift::arguments(context, &left_over)
    );
    let pinned = |finding: Finding| finding.fix(&lead, value_shift::pins(context, &left_over));
    let mut hit =
        displacement::finish(upheaval, with_remedies(finding, pinned, context, index, upheaval))?;
    // What really left the list is reported by itself once the shift is fixed.
    hit.changes.extend(blocks.concat().into_iter().filter(|&number| matching.is_dropped(number)));
    hit.changes
        .extend(left_over.iter().filter(|each| each.object == each.slot).map(|each| each.object));
    Some(hit)
}

/// What no move mends: each object would reach its address and still get another value there.
fn values_left_by_position(
    context: &Context<'_>,
    upheaval: &Upheaval,
    blocks: &[&[usize]],
) -> Vec<Revalued> {
    let matching = &context.matching;
    let members = || blocks.iter().copied().flatten().map(|&number| context.change(number));
    let forcing: HashSet<_> =
        members().flat_map(|change| change.forcing.iter().map(|&path| (change.ty, path))).collect();
    // A reference to an object that shifts too is mended with that object.
    let references: HashSet<_> =
        upheaval.cases().flat_map(|case| matching.handles(case.object)).collect();
    let pair = |&number: &usize| match matching.matches[number] {
        Some(found) => (!found.ambiguous && found.leader.is_none()).then_some((number, found.slot)),
        None => (matching.keeps_name[number] && context.change(number).alters())
            .then_some((number, number)),
    };
    let is_lasting = |&Revalued { object, path, .. }: &Revalued| {
        let change = context.change(object);
        change.before.get(path).is_some_and(|value| {
            naming::as_number(context.plan.text(value)).is_some()
                || (forcing.contains(&(change.ty, path)) && !references.contains(&value))
        })
    };
    let of_block = |block: &&[usize]| {
        value_shift::by_position(context, block, block.iter().filter_map(pair).collect())
    };
    blocks.iter().flat_map(of_block).filter(is_lasting).collect()
}

/// `pinned` adds what the recommended remedy needs besides.
fn with_remedies(
    finding: Finding,
    pinned: impl Fn(Finding) -> Finding,
    context: &Context<'_>,
    index: &Index<'_>,
    upheaval: &Upheaval,
) -> Finding {
    let is_certain = upheaval.cases().all(|case| !case.displaced.ambiguous);
    let shifts = upheaval.cases().filter(|case| case.rule == Rule::INDEX_SHIFT);
    let shifted = displacement::block_paths(shifts.flat_map(|case| &case.sites));
    if let Some(call) = shifted.values().find_map(|site| context.plan.downloaded_call(site)) {
        let finding =
            finding.text(format!("{call} is downloaded, so its blocks are not yours to edit."));
        let keep = "keep each entry of its lists in its place, and add new ones at the end.";
        return match is_certain {
            true => pinned(finding.remedy(Advice::MoveInState)).remedy(format!("Or {keep}")),
            false => pinned(finding.remedy(format!("So {keep}"))),
        };
    }
    let blocks = shifted.keys().filter(|_| shifted.len() <= MOST_NAMED).cloned();
    let finding = pinned(finding.remedy(Advice::Migrate(blocks.collect())).text_if(
        shifted.values().any(|site| !site.module().is_empty()),
        "Any other root that calls that module then needs its own moved blocks, from `diff --moved`.",
    ));
    let finding = finding.remedy(Advice::WriteKeys);
    // Whatever is left out of these blocks is destroyed, so it is all or none.
    // A plan that errored lacks some of the dependents.
    if !is_certain || context.plan.side_effects.errored {
        return finding;
    }
    with_renames(
        finding.remedy(Advice::MoveInState),
        context,
        index,
        upheaval,
        &renames(context, index, shifted),
    )
}

fn with_renames(
    finding: Finding,
    context: &Context<'_>,
    index: &Index<'_>,
    upheaval: &Upheaval,
    renames: &Renames,
) -> Finding {
    let mut survivors: Vec<usize> = renames
        .keys()
        .flat_map(|path| index.within(path))
        .copied()
        .chain(upheaval.cases().map(|case| case.object))
        .collect();
    survivors.retain(|&number| {
        context.change(number).is_stored()
            && !context.matching.is_dropped(number)
            && context.change(number).action != Action::Forget
    });
    survivors.sort_unstable();
    survivors.dedup();
    let survivor = |&number: &usize| {
        let slot = context.matching.matches[number].map_or(number, |found| found.slot);
        Some(Move {
            from: context.change(number).stored_address().clone(),
            to: renamed(&context.change(slot).address, renames)?,
        })
    };
    let moves: Vec<Move> = survivors.iter().filter_map(survivor).collect();
    let is_renamed = |path: &str| {
        path.match_indices('.')
            .map(|(dot, _)| &path[..dot])
            .chain([path])
            .any(|prefix| renames.contains_key(prefix))
    };
    let steps = renames.iter().map(|(path, name)| Rename { block: path.clone(), to: name.clone() });
    finding
        .remedy("Or give the blocks new names, and move every object.")
        .fix("Rename these, in the references too:", Fix::RenameBlocks(steps.collect()))
        .text_if(
            survivors.iter().any(|&number| context.change(number).previous.is_some()),
            "Delete the moved blocks that lead there.",
        )
        .text_if(
            renames.keys().any(|path| path.starts_with("module.") && path.matches('.').count() > 1),
            format!(
                "Any other call of the module that holds {} needs moved blocks too.",
                listed(renames.values().cloned())
            ),
        )
        .fix(
            "Then add this to the root module:",
            Fix::MovesAfterRenaming(index.merger.merge(&moves, is_renamed)),
        )
}

/// Each declared block or module call that shifted objects enter or leave.
fn renames(context: &Context<'_>, index: &Index<'_>, sites: BTreeMap<String, &Address>) -> Renames {
    let declared = sites.into_iter().filter(|(path, _)| {
        index.within(path).iter().any(|&number| context.change(number).is_declared())
    });
    let rename = |(path, site): (String, &Address)| {
        let is_free = |suffix: &String| {
            let path = format!("{path}{suffix}");
            index.within(&path).is_empty() && !context.plan.blocks.contains_key(&path)
        };
        let suffix = (2..).map(|number| format!("_v{number}")).find(is_free).unwrap_or_default();
        (path, format!("{}{suffix}", site.last_block()))
    };
    declared.map(rename).collect()
}

fn renamed(address: &Address, renames: &Renames) -> Option<Address> {
    let (path, mut end) = (block_path(address.steps()), 0);
    let mut steps = address.steps().to_vec();
    for step in &mut steps {
        end += step.block.len() + usize::from(end > 0);
        if let Some(name) = renames.get(&path[..end]) {
            step.block = name.as_str().into();
        }
    }
    Address::new(&steps, &[])
}
