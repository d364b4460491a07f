//! What the findings of `index_shift`, `unmoved_rename` and `wrong_move` share.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Context, Flagged, index_shift, unmoved_rename, wrong_move};
use crate::address::{Address, Move};
use crate::changes::causes::{self, Cause, UNNAMED, fate};
use crate::changes::merge::Merger;
use crate::changes::model::block_path;
use crate::identity::{Displaced, Dropped, explain};
use crate::report::words::by_number;
use crate::report::{Finding, Mapping, Rule};

pub fn find(context: &Context<'_>) -> Vec<Flagged> {
    if context.matching.matches.iter().all(Option::is_none) {
        return Vec::new();
    }
    let is_wanted = |number: usize| !context.excused[number];
    let leads = |number| context.holds_data(number);
    let (causes, index) = rayon::join(
        || causes::find(context.plan, &context.matching, is_wanted, leads),
        || Index::new(context, Merger::new(context.plan)),
    );
    let hit = |cause: &Cause| match cause.rule {
        Rule::IndexShift => index_shift::hit(context, &index, cause),
        Rule::WrongMove => wrong_move::hit(context, &index, cause),
        _ => unmoved_rename::hit(context, &index, cause),
    };
    causes.into_par_iter().filter_map(|cause| hit(&cause)).collect()
}

pub struct Index<'a> {
    pub merger: Merger<'a>,
    /// From the path of a block or module call to the changes within it.
    within: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Index<'a> {
    pub fn new(context: &Context<'a>, merger: Merger<'a>) -> Self {
        let mut within: HashMap<&str, Vec<usize>> = HashMap::default();
        for (number, change) in
            context.plan.changes.iter().enumerate().filter(|(_, change)| !change.deposed)
        {
            let (path, mut end) = (context.plan.text(change.block), 0);
            for step in change.address.steps() {
                end += step.block.len() + usize::from(end > 0);
                within.entry(&path[..end]).or_default().push(number);
            }
        }
        Self { merger, within }
    }

    pub fn within(&self, path: &str) -> &[usize] {
        self.within.get(path).map_or(&[], Vec::as_slice)
    }
}

/// The block or module call that the finding is about.
pub fn site(cause: &Cause) -> Option<&Address> {
    cause.lead().first().map(|case| &case.sites[0])
}

pub fn lead(cause: &Cause) -> Vec<Displaced> {
    cause.lead().iter().map(|case| case.displaced.clone()).collect()
}

pub fn dropped(context: &Context<'_>, number: usize) -> Dropped {
    Dropped {
        name: context.matching.name_or_id(number).unwrap_or_else(|| UNNAMED.to_owned()),
        address: context.change(number).stored_address().clone(),
        fate: fate(context.plan, &context.matching, number),
    }
}

/// The moves that are beyond doubt.
pub fn certain(cause: &Cause) -> Vec<Move> {
    let sure = cause
        .cases()
        .map(|case| &case.displaced)
        .filter(|displaced| !displaced.ambiguous && displaced.wanted.from != displaced.wanted.to);
    sure.map(|displaced| displaced.wanted.clone()).collect()
}

pub fn with_dependents(finding: Finding, cause: &Cause) -> Finding {
    let dependents = cause.blocks.get(1..).unwrap_or_default();
    if dependents.is_empty() {
        return finding;
    }
    finding
        .text(format!(
            "The same goes for {}:",
            by_number(dependents.len(), "this block", "these blocks")
        ))
        .table(dependents, |block| {
            let path = block.first().map(|case| block_path(case.displaced.wanted.from.steps()));
            vec![path.unwrap_or_default(), explain::tally(block.iter().map(|case| &case.displaced))]
        })
}

/// The blocks of code that these are instances of, each with the last of its instances.
pub fn block_paths<'a>(
    addresses: impl Iterator<Item = &'a Address>,
) -> BTreeMap<String, &'a Address> {
    let addresses = Vec::from_iter(addresses);
    let distinct = addresses.chunk_by(|one, next| one.same_block(next)).filter_map(<[_]>::last);
    distinct.map(|&address| (block_path(address.steps()), address)).collect()
}

pub fn finish(cause: &Cause, finding: Finding) -> Option<Flagged> {
    let ambiguous = cause.cases().any(|case| case.displaced.ambiguous);
    let finding = finding.text_if(ambiguous, explain::NO_GUESS);
    let sites = cause.cases().map(|case| &case.sites[0]);
    let finding = Finding {
        title: explain::title(
            cause.rule,
            site(cause)?,
            block_paths(sites).len() - 1,
            cause.cases().map(|case| &case.displaced),
        ),
        address: site(cause)?.to_string(),
        mapping: Some(Mapping { matches: certain(cause), ambiguous }),
        ..finding
    };
    Some(Flagged::explaining(finding, cause.cases().map(|case| case.object).collect()))
}
