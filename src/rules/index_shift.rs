//! Objects slide to addresses that are taken. No `moved` block can follow until the block has a
//! new name, and then every survivor needs one, shifted or not.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::shared::displacement::{self, Index, Row};
use super::shared::scope::{Flagged, Scope};
use super::value_shift::{self, Revalued};
use crate::analysis::displacements::Dropped;
use crate::analysis::displacements::{Displaced, DisplacementGroup, Kind};
use crate::analysis::matching::{Doubt, group};
use crate::analysis::remembered::comparison::{self};
use crate::base::address::{Address, Key, Move};
use crate::base::words::{bare, by_number, count, listed, listed_quoted, visible};
use crate::change::model::{Action, argument, block_path};
use crate::change::texts::Text;
use crate::finding::fix::{Fix, Rename};
use crate::finding::rule::Rule;
use crate::finding::{Advice, Finding, TABLE_ROWS};
use crate::knowledge::naming::{self};

pub const RULE: Rule = Rule {
    name: "index_shift",
    summary: "Objects slide to other indexes or keys",
    advice: "Key the block by name, and add moved blocks for the objects it has.",
};

const LEAD: &str = "Index shift in";
/// With more shifted blocks than this, the `migrate` command names none, and takes all it finds.
const MOST_NAMED: usize = 4;

/// From a block's path to its new name, such as `aws_s3_bucket.audit_v2`.
type Renames = BTreeMap<String, String>;

pub fn in_plan(scope: &Scope<'_>, index: &Index<'_>, group: &DisplacementGroup) -> Option<Flagged> {
    let (site, matching) = (displacement::site(group)?, &scope.matching);
    let siblings = index.within(scope.plan.text(scope.change(group.lead().first()?.object).block));
    let dropped: Vec<usize> =
        siblings.iter().copied().filter(|&number| matching.is_dropped(number)).collect();
    let is_new = |&&number: &&usize| {
        matching.claims[number].is_none()
            && (scope.change(number).action == Action::Create || matching.matches[number].is_some())
    };
    let name_after = |number: usize| matching.name(number, &scope.change(number).after);
    let added: Vec<String> =
        siblings.iter().filter(is_new).filter_map(|&number| name_after(number)).collect();

    let (lead, gone) = (
        displacement::lead(group),
        dropped.iter().map(|&number| displacement::dropped(scope, number)).collect::<Vec<_>>(),
    );
    let heading = heading(
        displacement::title_of(LEAD, group)?,
        site,
        &lead,
        &gone,
        &added.iter().map(String::as_str).collect::<Vec<_>>(),
    );
    let finding = heading.headed_table(
        &["at", "before", "after", "the object"],
        TABLE_ROWS,
        displacement::rows(&lead, &gone),
        |row: Row<'_>| {
            let [place, before, fate] = row.cells(site);
            let after = match matching
                .change_at(row.address())
                .filter(|&number| scope.change(number).is_declared())
            {
                Some(slot) => name_after(slot).map_or_else(|| "?".to_owned(), |name| bare(&name)),
                None => "-".to_owned(),
            };
            vec![place, before, after, fate]
        },
    );
    let finding = displacement::with_dependents(finding, group);
    let blocks: Vec<&[usize]> = (group.blocks.iter().filter_map(|cases| cases.first()))
        .map(|case| index.within(scope.plan.text(scope.change(case.object).block)))
        .collect();
    let left_over = values_left_by_position(scope, group, &blocks);
    let lead = format!(
        "The values of {} also come from the position, and would change under any fix. Pin them first:",
        value_shift::arguments(scope, &left_over)
    );
    let pinned = |finding: Finding| finding.fix(&lead, value_shift::pins(scope, &left_over));
    let mut hit = displacement::finish(group, with_remedies(finding, pinned, scope, index, group))?;
    // What really left the list is reported by itself once the shift is fixed.
    hit.changes.extend(blocks.concat().into_iter().filter(|&number| matching.is_dropped(number)));
    hit.changes
        .extend(left_over.iter().filter(|each| each.object == each.slot).map(|each| each.object));
    Some(hit)
}

/// What no move mends: each object would reach its address and still get another value there.
fn values_left_by_position(
    scope: &Scope<'_>,
    group: &DisplacementGroup,
    blocks: &[&[usize]],
) -> Vec<Revalued> {
    let matching = &scope.matching;
    let members = || blocks.iter().copied().flatten().map(|&number| scope.change(number));
    let forcing: HashSet<_> =
        members().flat_map(|change| change.forcing.iter().map(|&path| (change.ty, path))).collect();
    // A reference to an object that shifts too is mended with that object.
    let references: HashSet<_> =
        group.cases().flat_map(|case| matching.handles(case.object)).collect();
    let pair = |&number: &usize| match matching.matches[number] {
        Some(found) => (!found.ambiguous && found.leader.is_none()).then_some((number, found.slot)),
        None => (matching.keeps_name[number] && scope.change(number).alters())
            .then_some((number, number)),
    };
    let is_lasting = |&Revalued { object, path, .. }: &Revalued| {
        let change = scope.change(object);
        change.before.get(path).is_some_and(|value| {
            naming::as_number(scope.plan.text(value)).is_some()
                || (forcing.contains(&(change.ty, path)) && !references.contains(&value))
        })
    };
    let of_block = |block: &&[usize]| {
        value_shift::by_position(scope, block, block.iter().filter_map(pair).collect())
    };
    blocks.iter().flat_map(of_block).filter(is_lasting).collect()
}

/// `pinned` adds what the recommended remedy needs besides.
fn with_remedies(
    finding: Finding,
    pinned: impl Fn(Finding) -> Finding,
    scope: &Scope<'_>,
    index: &Index<'_>,
    group: &DisplacementGroup,
) -> Finding {
    let is_certain = group.cases().all(|case| !case.displaced.ambiguous);
    let shifts = group.cases().filter(|case| case.kind == Kind::Shift);
    let shifted = displacement::block_paths(shifts.flat_map(|case| &case.sites));
    if let Some(call) = shifted.values().find_map(|site| scope.plan.downloaded_call(site)) {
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
    if !is_certain || scope.plan.side_effects.errored {
        return finding;
    }
    with_renames(
        finding.remedy(Advice::MoveInState),
        scope,
        index,
        group,
        &renames(scope, index, shifted),
    )
}

fn with_renames(
    finding: Finding,
    scope: &Scope<'_>,
    index: &Index<'_>,
    group: &DisplacementGroup,
    renames: &Renames,
) -> Finding {
    let mut survivors: Vec<usize> = renames
        .keys()
        .flat_map(|path| index.within(path))
        .copied()
        .chain(group.cases().map(|case| case.object))
        .collect();
    survivors.retain(|&number| {
        scope.change(number).is_stored()
            && !scope.matching.is_dropped(number)
            && scope.change(number).action != Action::Forget
    });
    survivors.sort_unstable();
    survivors.dedup();
    let survivor = |&number: &usize| {
        let slot = scope.matching.matches[number].map_or(number, |found| found.slot);
        Some(Move {
            from: scope.change(number).stored_address().clone(),
            to: renamed(&scope.change(slot).address, renames)?,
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
            survivors.iter().any(|&number| scope.change(number).previous.is_some()),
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
fn renames(scope: &Scope<'_>, index: &Index<'_>, sites: BTreeMap<String, &Address>) -> Renames {
    let declared = sites.into_iter().filter(|(path, _)| {
        index.within(path).iter().any(|&number| scope.change(number).is_declared())
    });
    let rename = |(path, site): (String, &Address)| {
        let is_free = |suffix: &String| {
            let path = format!("{path}{suffix}");
            index.within(&path).is_empty() && !scope.plan.blocks.contains_key(&path)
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

/// `added` holds the names that no object had.
fn heading(
    title: String,
    block: &Address,
    displaced: &[Displaced],
    dropped: &[Dropped],
    added: &[&str],
) -> Finding {
    let is_counted = |case: &Displaced| {
        case.wanted
            .from
            .steps()
            .get(block.steps().len() - 1)
            .is_some_and(|step| matches!(step.key, Key::Index(_)))
    };
    let by_index = displaced.iter().all(is_counted);
    let gone = listed_quoted(dropped.iter().map(|object| object.name.as_str()));
    let new = listed_quoted(added.iter().copied());
    let after = |number| by_number(number, "after it", "after them");
    let cause = match (by_index, dropped.len(), added.len()) {
        (false, ..) => {
            "Names pass from one address to another, but the objects stay where they are:"
                .to_owned()
        }
        (_, 0, 0) => "The list is in another order, but each object stays at its index:".to_owned(),
        (_, n, 0) => format!("{gone} left the list, so the instances {} slide down:", after(n)),
        (_, 0, n) => format!("{new} joined the list, so the instances {} slide up:", after(n)),
        _ => format!("{gone} left the list and {new} joined it, so other instances slide:"),
    };
    Finding::error(RULE, title).text(cause)
}

pub fn remembered(comparison: &comparison::Comparison<'_>, displaced: &[Displaced]) -> Finding {
    let (block, dropped) =
        (&comparison.memory.address, comparison.dropped(|case| comparison.at_risk(case)));
    let names = comparison.instances.iter().filter_map(|instance| instance.known_name());
    let added = Vec::from_iter(names.filter(|name| !comparison.remembered_names.contains(name)));
    let heading = heading(
        displacement::title(LEAD, block, 0, displaced.iter()),
        block,
        displaced,
        &dropped,
        &added,
    );
    // The guard knows neither its module's address, nor whether that module is downloaded.
    displacement::table(heading, block, displaced, &dropped)
        .remedy(Advice::Migrate(Vec::new()))
        .text("migrate does not edit downloaded modules.")
        .remedy(Advice::WriteKeys)
}

/// The values at the path `moves` pass to other instances, and those at `stays` do not.
pub fn in_doubt(scope: &Scope<'_>, doubts: &[&Doubt], [moves, stays]: [Text; 2]) -> Flagged {
    let [moves, stays] = [moves, stays].map(|path| visible(argument(scope.plan.text(path))));
    let advice = "If an entry left or joined the middle of the list, this is a shift: key the instances by name with for_each first.";
    displacement::doubt(scope, doubts, advice, |objects| {
        Finding::warning(RULE, format!("{objects} may have shifted"))
            .text(format!("The values of {moves} pass to other instances, and those of {stays} stay. Either could be what names an object:"))
    })
}

/// A shift that `ignore_changes` hides. The instances keep their old values, so the plan only deletes
/// the last one, as if that had left the list. The list in the plan's variables shows better.
pub fn find_hidden(scope: &Scope<'_>) -> Vec<Flagged> {
    let plan = scope.plan;
    let is_counted = |number: &usize| {
        let change = scope.change(*number);
        matches!(change.address.key(), Key::Index(_)) && change.is_stored()
    };
    let counted = (0..plan.changes.len()).filter(|_| !plan.lists.is_empty()).filter(is_counted);
    let blocks = group(counted, |number| {
        (scope.change(number).address.module(), scope.change(number).block)
    });
    blocks.values().filter_map(|members| hidden_in(scope, members)).collect()
}

fn hidden_in(scope: &Scope<'_>, members: &[usize]) -> Option<Flagged> {
    let (plan, matching) = (scope.plan, &scope.matching);
    let goes = |number: usize| scope.change(number).action == Action::Delete;
    let last = *members.iter().find(|&&number| goes(number) && scope.has(number))?;
    let variable = plan.configuration(scope.change(last))?.counted_by.as_deref()?;
    let list = plan.lists.get(variable)?;
    let held_name = |&number: &usize| {
        let change = scope.change(number);
        let name = matching.name(number, &change.before)?;
        let is_held = goes(number) || matching.name(number, &change.after)? == name;
        (is_held && matching.matches[number].is_none()).then_some(name)
    };
    let names: Vec<String> = members.iter().map(held_name).collect::<Option<_>>()?;
    let entries: Vec<HashSet<&str>> = names
        .iter()
        .map(|name| phrases(name).filter(|part| list.contains(*part)).collect())
        .collect();
    // An entry that several names hold, such as a team, says nothing about one of them.
    let holders = group(entries.iter().flatten(), |entry| *entry);
    let is_listed = |at: usize| entries[at].iter().any(|entry| holders[entry].len() == 1);
    let (lost, kept): (Vec<usize>, Vec<usize>) =
        (0..members.len()).partition(|&at| goes(members[at]));
    let left: Vec<usize> = kept.into_iter().filter(|&at| !is_listed(at)).collect();
    if left.len() != lost.len() || !lost.iter().all(|&at| is_listed(at)) {
        return None;
    }

    let block = scope.change(last).address.with_key(Key::None);
    let rows = (left.iter().map(|&at| (at, "removed from the list, but left as it is")))
        .chain(lost.iter().map(|&at| (at, "still listed, but destroyed")));
    let title = format!("{LEAD} {block} would destroy {} you kept", count(lost.len(), "object"));
    let finding = Finding::error(RULE, title)
        .text(format!("The instances do not follow var.{variable}, as under ignore_changes, so a shorter list costs the last one, whichever entry left:"))
        .table(rows, |(at, fate)| {
            vec![scope.change(members[at]).address.key().to_string(), bare(&names[at]), fate.to_owned()]
        })
        .remedy(Advice::Migrate(vec![block.without_keys().to_string()]));
    let lost = lost.into_iter().map(|at| members[at]).collect();
    Some(Flagged::losing(finding.about(&block), lost))
}

/// Each run of whole words in a name: `acme`, `acme-bob` and `bob`.
fn phrases(name: &str) -> impl Iterator<Item = &str> {
    let gaps = || name.match_indices(|letter: char| !letter.is_alphanumeric());
    let starts = [0].into_iter().chain(gaps().map(|(at, gap)| at + gap.len()));
    starts.flat_map(move |start| {
        let ends = gaps().map(|(at, _)| at).chain([name.len()]);
        ends.filter(move |&end| end > start).map(move |end| &name[start..end])
    })
}

/// A `guard_instances` may know an object by a name that the other rules do not take for one.
pub fn find_marked(scope: &Scope<'_>) -> Vec<Flagged> {
    let is_relabelled = |number: &usize| {
        scope.marks.get(number).is_some_and(|mark| mark.is_relabelled)
            && scope.change(*number).alters()
    };
    let objects = Vec::from_iter(scope.changes().filter(is_relabelled));
    let Some(&first) = objects.first() else { return Vec::new() };
    let block = scope.change(first).address.with_key(crate::base::address::Key::None);
    let finding = Finding::error(RULE, format!("A shift in {block} would relabel objects"))
        .about(&block)
        .text("A guard_instances shows that the name of each of these goes to another instance:")
        .table(&objects, |&number| scope.row(number))
        .remedy("Restore the order of the input, and add new entries at its end.");
    vec![Flagged::losing(finding, objects)]
}
