//! Objects that are destroyed in one plan and created in another. What each plan leaves unpaired goes
//! into one more plan, as if each were a module of it, and the usual matching runs on that.

use std::collections::BTreeSet;

use super::changes::Analysis;
use super::matching::{Import, Matching, group};
use crate::base::address::{Address, Key, Move, Step};
use crate::change::model::{Action, Block, Change, Plan, Values, block_path};
use crate::change::texts::Text;

/// The destroys and creates of one plan that nothing in it explains. Secrets are digests.
#[derive(Default)]
pub struct Leftovers {
    plan: Plan,
    /// The AWS accounts of all its objects, since two accounts may each hold the same name.
    accounts: BTreeSet<String>,
    /// Two environments most often lie in two accounts, which the code does not show.
    pub environment: Option<String>,
}

/// The objects that one plan destroys and another declares. Plans go by their numbers.
pub struct Crossing {
    pub from: usize,
    pub to: usize,
    pub changes_environment: bool,
    pub objects: Vec<Crossed>,
}

pub struct Crossed {
    pub addresses: Move,
    pub name: Option<String>,
    /// The code that destroys it still has its block.
    pub keeps_its_block: bool,
    /// Nothing if it is imported already.
    pub import: Option<Import>,
}

impl Leftovers {
    pub fn of(analysis: &Analysis<'_>, is_open: impl Fn(usize) -> bool) -> Self {
        let (plan, Matching { matches, claims, .. }) = (analysis.plan, &analysis.matching);
        let is_left = |number: usize| {
            is_open(number) && matches[number].is_none() && claims[number].is_none()
        };
        let mut leftovers = Self::default();
        leftovers.plan.is_predicted = plan.is_predicted;
        let arn = plan.texts.find("arn");
        for (number, change) in
            plan.changes.iter().enumerate().filter(|(_, change)| !change.deposed)
        {
            let account = arn.and_then(|arn| plan.text(change.before.get(arn)?).split(':').nth(4));
            if let Some(account) = account
                .filter(|account| !account.is_empty() && !leftovers.accounts.contains(*account))
            {
                leftovers.accounts.insert(account.to_owned());
            }
            if (change.importing || matches!(change.action, Action::Create | Action::Delete))
                && is_left(number)
            {
                copy(change, plan, &[], &mut leftovers.plan);
            }
        }
        leftovers
    }
}

/// An object that is imported is wanted as much as one that is created.
fn copy(change: &Change, from: &Plan, outer: &[Step], to: &mut Plan) {
    let action = if change.action == Action::Delete { Action::Delete } else { Action::Create };
    let Some(address) = Address::new(outer, change.stored_address().steps()) else { return };
    if let Some(block) = from.configuration(change) {
        let arguments = || Block {
            arguments: block.arguments.clone(),
            parents: block.parents.clone(),
            ..Block::default()
        };
        to.blocks.entry(block_path(address.steps())).or_insert_with(arguments);
    }
    let bare = Change::bare(address, action, &mut to.texts);
    let texts = &mut to.texts;
    let mut values = |values: &Values| {
        let mut leaf = |&(path, value): &(Text, Text)| {
            let is_secret = !from.texts.is_digest(value) && from.printable(value).is_none();
            let value =
                if is_secret { texts.digest(from.text(value)) } else { texts.of(from.text(value)) };
            (texts.of(from.text(path)), value)
        };
        let leaves = values.0.iter().map(&mut leaf).collect();
        Values::new(leaves, texts)
    };
    let (before, after) = match action {
        Action::Delete => (values(&change.before), Values::default()),
        _ => (Values::default(), values(&change.after)),
    };
    let unknown = change.unknown.iter().map(|&path| texts.of(from.text(path))).collect();
    to.changes.push(Change { before, after, unknown, importing: change.importing, ..bare });
}

pub fn find(plans: &[Leftovers]) -> Vec<Crossing> {
    let (mut all, mut owners) = (Plan::default(), Vec::new());
    for (number, Leftovers { plan, .. }) in plans.iter().enumerate() {
        let module = [Step { block: format!("module.plan{number}").into(), key: Key::None }];
        plan.changes.iter().for_each(|change| copy(change, plan, &module, &mut all));
        all.is_predicted |= plan.is_predicted;
        owners.resize(all.changes.len(), number);
    }
    let matching = Matching::of(&all);
    let may_share_objects = |one: usize, other: usize| {
        let [one, other] = [one, other].map(|plan| &plans[plan].accounts);
        one.is_empty() || other.is_empty() || !one.is_disjoint(other)
    };
    let pairs = matching.matches.iter().enumerate().filter_map(|(object, found)| {
        let found = found.filter(|found| !found.ambiguous)?;
        // Look-alikes in two states are no evidence of anything.
        let is_identified = matching.is_identified(found.leader.unwrap_or(object))
            || matching.is_identified(object);
        let (from, to) = (owners[object], owners[found.slot]);
        (is_identified && from != to && may_share_objects(from, to)).then_some((object, found.slot))
    });
    let crossings = group(pairs, |(object, slot)| (owners[object], owners[slot]));
    let object = |(object, slot): (usize, usize)| Crossed {
        addresses: Move {
            from: own_address(&all.changes[object]),
            to: own_address(&all.changes[slot]),
        },
        name: matching.name_or_id(object),
        keeps_its_block: all.configuration(&all.changes[object]).is_some(),
        import: (!all.changes[slot].importing)
            .then(|| Import { to: own_address(&all.changes[slot]), ..matching.import(object) }),
    };
    let crossing = |((from, to), pairs): ((usize, usize), Vec<_>)| {
        let environments = plans[from].environment.as_ref().zip(plans[to].environment.as_ref());
        let changes_environment = environments.is_some_and(|(source, target)| source != target);
        Crossing { from, to, changes_environment, objects: pairs.into_iter().map(object).collect() }
    };
    crossings.into_iter().map(crossing).collect()
}

fn own_address(change: &Change) -> Address {
    Address::new(&[], &change.address.steps()[1..]).unwrap_or_else(|| change.address.clone())
}
