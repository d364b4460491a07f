//! `wrong_move`, `index_shift` and `unmoved_rename`: the code still asks for an object, but
//! not where the plan leaves it.

use std::collections::{BTreeMap, HashSet};

use super::by_id::Whereabouts;
use super::comparison::{Case, Comparison, Verdict, label};
use crate::base::address::{Key, Move};
use crate::base::words::{by_number, listed_quoted};
use crate::finding::fix::Fix;
use crate::finding::rule::Rule;
use crate::finding::{Advice, Finding};
use crate::judge::displaced::{Displaced, Dropped, Fate, Obstacles};
use crate::judge::explain;

pub struct Displacements {
    pub findings: Vec<Finding>,
    /// A shift names the objects that left the list, so no other finding needs to.
    pub names_the_dropped: bool,
}

pub fn check(comparison: &Comparison<'_>) -> Displacements {
    let by_rule = displaced_by_rule(comparison);
    let finding = |(rule, displaced): (&Rule, &Vec<Displaced>)| {
        let finding = match *rule {
            Rule::WRONG_MOVE => wrong_move(comparison, displaced),
            Rule::INDEX_SHIFT => index_shift(comparison, displaced),
            _ => unmoved_rename(comparison, displaced),
        };
        let places = displaced.iter().flat_map(|object| {
            let carried_to = object.carried_to.as_ref().map(ToString::to_string);
            let fate = if object.fate == Fate::Destroyed { "destroyed" } else { "relabelled" };
            [object.wanted.from.to_string(), carried_to.unwrap_or_default(), fate.to_owned()]
        });
        // No allow_destroy line to paste: it would compete with the real fix, and destroy data.
        finding.identified_by(places).remedy(format!(
            "If {} may really be lost, add {} to allow_destroy.",
            listed_quoted(displaced.iter().map(|case| case.name.as_str())),
            by_number(displaced.len(), "it", "them"),
        ))
    };
    Displacements {
        findings: by_rule.iter().map(finding).collect(),
        names_the_dropped: by_rule.contains_key(&Rule::INDEX_SHIFT),
    }
}

fn displaced_by_rule(comparison: &Comparison<'_>) -> BTreeMap<Rule, Vec<Displaced>> {
    let cases = &comparison.cases;
    let declared = comparison.declared_keys();
    let stored: HashSet<&Key> = cases.iter().map(|case| &case.object.key).collect();
    let kept: HashSet<usize> = cases.iter().filter_map(|case| case.trace.id_at).collect();
    let moved_to: HashSet<usize> =
        cases.iter().filter_map(|case| comparison.carried_to(case)).collect();

    let mut by_rule: BTreeMap<Rule, Vec<Displaced>> = BTreeMap::new();
    for case in comparison.unapproved() {
        let Verdict::Displaced(at) = case.verdict else { continue };
        let displaced = Displaced {
            name: label(case.object).to_owned(),
            wanted: Move {
                from: comparison.stored_address(case.object),
                to: comparison.planned_address(at),
            },
            fate: fate(comparison, case),
            carried_to: comparison.carried_to(case).map(|at| comparison.planned_address(at)),
            recreated: !kept.contains(&at),
            ambiguous: matches!(case.trace.name, Whereabouts::Among(_)),
        };
        let rule = displaced.rule(Obstacles {
            source_declared: declared.contains(&case.object.key),
            target_stored: comparison.same_block()
                && stored.contains(&comparison.instances[at].key),
            target_moved_to: moved_to.contains(&at),
        });
        by_rule.entry(rule).or_default().push(displaced);
    }
    by_rule
}

fn fate(comparison: &Comparison<'_>, case: &Case<'_>) -> Fate {
    let new_name = |at: usize| comparison.instances[at].known_name().map(str::to_owned);
    case.trace.id_at.map_or(Fate::Destroyed, |at| Fate::Relabelled(new_name(at)))
}

fn dropped(comparison: &Comparison<'_>, wanted: impl Fn(&Case<'_>) -> bool) -> Vec<Dropped> {
    let unlisted = comparison.cases.iter().filter(|case| case.trace.name == Whereabouts::Nowhere);
    let describe = |case: &Case<'_>| Dropped {
        name: label(case.object).to_owned(),
        address: comparison.stored_address(case.object),
        fate: fate(comparison, case),
    };
    unlisted.filter(|case| wanted(case)).map(describe).collect()
}

fn index_shift(comparison: &Comparison<'_>, displaced: &[Displaced]) -> Finding {
    let dropped = dropped(comparison, |case| comparison.at_risk(case));
    let names = comparison.instances.iter().filter_map(|instance| instance.known_name());
    let added: Vec<&str> =
        names.filter(|name| !comparison.remembered_names.contains(name)).collect();
    // The guard knows neither its module's address, nor whether that module is downloaded.
    explain::index_shift(&comparison.memory.address, displaced, &dropped, &added)
        .remedy(Advice::Migrate(Vec::new()))
        .text("migrate does not edit downloaded modules.")
        .remedy(Advice::WriteKeys)
}

fn unmoved_rename(comparison: &Comparison<'_>, displaced: &[Displaced]) -> Finding {
    let finding = explain::unmoved_rename(&comparison.memory.address, displaced);
    let lead = "Add this to the module that holds the guard:";
    finding
        .fix(lead, Fix::AddMoves(certain(displaced)))
        .text_if(displaced.iter().any(|object| object.ambiguous), explain::NO_GUESS)
        .text(
            "Delete any other moved block from those addresses. If these are there already, some \
         other change forces a replacement.",
        )
}

fn wrong_move(comparison: &Comparison<'_>, displaced: &[Displaced]) -> Finding {
    let carried = |case: &Case<'_>| comparison.carried_to(case);
    let usurpers = dropped(comparison, |case| carried(case).is_some() && comparison.usurps(case));
    let finding = explain::wrong_move(&comparison.memory.address, displaced, &usurpers);

    let as_written = |case: &Case<'_>| {
        let written = Move {
            from: comparison.stored_address(case.object),
            to: comparison.planned_address(carried(case)?),
        };
        Some(explain::Carried { written, is_right: !comparison.at_risk(case) })
    };
    let carried = comparison.cases.iter().filter_map(as_written).collect();
    explain::with_corrections(
        finding,
        &comparison.memory.address,
        certain(displaced),
        carried,
        |moves| moves,
    )
    .text_if(displaced.iter().any(|object| object.ambiguous), explain::NO_GUESS)
}

fn certain(displaced: &[Displaced]) -> Vec<Move> {
    let certain = displaced.iter().filter(|object| !object.ambiguous);
    let mut moves: Vec<Move> = certain.map(|object| object.wanted.clone()).collect();
    moves.sort();
    moves
}
