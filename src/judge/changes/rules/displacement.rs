//! What the findings of `index_shift`, `unmoved_rename` and `wrong_move` share.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::analysis::merge::Merger;
use crate::base::address::{Address, Move};
use crate::base::words::{bare, by_number, listed};
use crate::change::model::block_path;
use crate::finding::{Finding, Mapping};
use crate::judge::changes::context::{Context, Flagged};
use crate::judge::changes::upheaval::{UNNAMED, Upheaval, fate};
use crate::judge::displaced::{Displaced, Dropped};
use crate::judge::explain;

/// So many blocks are named, whatever room that leaves.
const MOST_BLOCKS: usize = 30;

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
pub fn site(upheaval: &Upheaval) -> Option<&Address> {
    upheaval.lead().first().map(|case| &case.sites[0])
}

pub fn lead(upheaval: &Upheaval) -> Vec<Displaced> {
    upheaval.lead().iter().map(|case| case.displaced.clone()).collect()
}

pub fn dropped(context: &Context<'_>, number: usize) -> Dropped {
    Dropped {
        name: context.matching.name_or_id(number).unwrap_or_else(|| UNNAMED.to_owned()),
        address: context.change(number).stored_address().clone(),
        fate: fate(context.plan, &context.matching, number),
    }
}

/// The moves that are beyond doubt.
pub fn certain(upheaval: &Upheaval) -> Vec<Move> {
    let sure = upheaval
        .cases()
        .map(|case| &case.displaced)
        .filter(|displaced| !displaced.ambiguous && displaced.wanted.from != displaced.wanted.to);
    sure.map(|displaced| displaced.wanted.clone()).collect()
}

pub fn with_dependents(finding: Finding, upheaval: &Upheaval) -> Finding {
    let dependents = upheaval.blocks.get(1..).unwrap_or_default();
    if dependents.is_empty() {
        return finding;
    }
    finding
        .text(format!(
            "The same goes for {}:",
            by_number(dependents.len(), "this block", "these blocks")
        ))
        .headed_table(&[], MOST_BLOCKS, dependents, |block| {
            let path = block.first().map(|case| block_path(case.displaced.wanted.from.steps()));
            let cases = || block.iter().map(|case| &case.displaced);
            let names = cases().filter(|case| case.name != UNNAMED).map(|case| bare(&case.name));
            vec![path.unwrap_or_default(), explain::tally(cases()), listed(names)]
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

pub fn finish(upheaval: &Upheaval, finding: Finding) -> Option<Flagged> {
    let ambiguous = upheaval.cases().any(|case| case.displaced.ambiguous);
    let finding = if ambiguous { finding.fact(explain::NO_GUESS) } else { finding };
    let sites = upheaval.cases().map(|case| &case.sites[0]);
    let finding = Finding {
        title: explain::title(
            upheaval.rule,
            site(upheaval)?,
            block_paths(sites).len() - 1,
            upheaval.cases().map(|case| &case.displaced),
        ),
        subject: site(upheaval)?.into(),
        mapping: Some(Mapping { matches: certain(upheaval), ambiguous }),
        ..finding
    };
    Some(Flagged::explaining(finding, upheaval.cases().map(|case| case.object).collect()))
}
