//! What the findings of `index_shift`, `unmoved_rename` and `wrong_move` share.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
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
    let causes = causes::find(
        context.plan,
        &context.matching,
        |it| !context.excused[it],
        |it| context.holds_data(it),
    );
    let index = LazyLock::new(|| Index::new(context, Merger::new(context.plan)));
    let hit = |cause: &Cause| match cause.rule {
        Rule::IndexShift => index_shift::hit(context, &index, cause),
        Rule::WrongMove => wrong_move::hit(context, &index, cause),
        _ => unmoved_rename::hit(context, &index, cause),
    };
    causes.par_iter().filter_map(hit).collect()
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
            context.plan.changes.iter().enumerate().filter(|(_, it)| !it.deposed)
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
    cause.lead().first().map(|it| &it.sites[0])
}

pub fn lead(cause: &Cause) -> Vec<Displaced> {
    cause.lead().iter().map(|it| it.displaced.clone()).collect()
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
        .map(|it| &it.displaced)
        .filter(|it| !it.ambiguous && it.wanted.from != it.wanted.to);
    sure.map(|it| it.wanted.clone()).collect()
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
            let path = block.first().map(|it| block_path(it.displaced.wanted.from.steps()));
            vec![path.unwrap_or_default(), explain::tally(block.iter().map(|case| &case.displaced))]
        })
}

pub fn finish(cause: &Cause, finding: Finding) -> Option<Flagged> {
    let ambiguous = cause.cases().any(|it| it.displaced.ambiguous);
    let finding = finding.text_if(ambiguous, explain::NO_GUESS);
    let sites: HashSet<String> =
        cause.cases().map(|case| block_path(case.sites[0].steps())).collect();
    let finding = Finding {
        title: explain::title(
            cause.rule,
            site(cause)?,
            sites.len() - 1,
            cause.cases().map(|case| &case.displaced),
        ),
        address: site(cause)?.to_string(),
        mapping: Some(Mapping { matches: certain(cause), ambiguous }),
        ..finding
    };
    Some(Flagged::explaining(finding, cause.cases().map(|case| case.object).collect()))
}
