//! `moved_between_states`: an object is destroyed in one plan and created in another.
//!
//! What each plan leaves unpaired goes into one more plan, as if each were a module of it, and the
//! usual matching runs on that.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::matching::{Matching, group};
use crate::base::address::{Address, Key, Move, Step};
use crate::base::words::{bare, count, visible};
use crate::change::model::{Action, Block, Change, Plan, Values, block_path};
use crate::change::texts::Text;
use crate::finding::fix::{Fix, Import};
use crate::finding::rule::Rule;
use crate::finding::{Finding, Mapping, Severity, Subject};
use crate::judge::explained::Explained;

pub const RULE: Rule = Rule {
    name: "moved_between_states",
    summary: "An object is destroyed in one plan and created in another",
    advice: "Add a removed block where the object leaves, and an import block where it arrives.",
};

/// The destroys and creates of one plan that nothing in it explains. Secrets are digests.
#[derive(Default)]
pub struct Leftovers {
    plan: Plan,
    /// The AWS accounts of all its objects, since two accounts may each hold the same name.
    accounts: BTreeSet<String>,
    /// Two environments most often lie in two accounts, which the code does not show.
    pub environment: Option<String>,
}

/// A finding, the plan that destroys, and the blocks there whose every loss it explains.
pub struct Crossing {
    pub finding: Finding,
    pub plan: usize,
    pub explained: Explained,
}

impl Leftovers {
    pub fn of(context: &super::context::Context<'_>) -> Self {
        let (plan, Matching { matches, claims, .. }) = (context.plan, &context.matching);
        let is_left = |number: usize| {
            !context.is_excused(number) && matches[number].is_none() && claims[number].is_none()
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

/// Each plan comes with its name.
pub fn find(plans: &[(String, Leftovers)]) -> Vec<Crossing> {
    let (mut all, mut owners) = (Plan::default(), Vec::new());
    for (number, (_, Leftovers { plan, .. })) in plans.iter().enumerate() {
        let module = [Step { block: format!("module.plan{number}").into(), key: Key::None }];
        plan.changes.iter().for_each(|change| copy(change, plan, &module, &mut all));
        all.is_predicted |= plan.is_predicted;
        owners.resize(all.changes.len(), number);
    }
    let matching = Matching::of(&all);
    let may_share_objects = |one: usize, other: usize| {
        let [one, other] = [one, other].map(|plan| &plans[plan].1.accounts);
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
    let crossing = |((from, to), pairs): ((usize, usize), Vec<(usize, usize)>)| {
        let mut finding = finding(&all, &matching, &pairs, [&plans[from].0, &plans[to].0]);
        let [source, target] = [from, to].map(|plan| plans[plan].1.environment.as_ref());
        if source.zip(target).is_some_and(|(source, target)| source != target) {
            finding = finding.with_severity(Severity::Warning).fact(
                "That holds only if the two environments share an account. If each has its own, these are different objects, and need no fix.",
            );
        }
        let mut lost: BTreeMap<Address, usize> = BTreeMap::new();
        let deleted =
            plans[from].1.plan.changes.iter().filter(|change| change.action == Action::Delete);
        deleted
            .for_each(|change| *lost.entry(change.address.with_key(Key::None)).or_default() += 1);
        let moved: Vec<Address> =
            pairs.iter().map(|&(object, _)| own_address(&all.changes[object])).collect();
        moved.iter().for_each(|address| *lost.entry(address.with_key(Key::None)).or_insert(1) -= 1);
        let emptied = lost.into_iter().filter(|(_, left)| *left == 0).map(|(block, _)| block);
        Crossing { finding, plan: from, explained: emptied.chain(moved).collect() }
    };
    crossings.into_iter().map(crossing).collect()
}

fn own_address(change: &Change) -> Address {
    Address::new(&[], &change.address.steps()[1..]).unwrap_or_else(|| change.address.clone())
}

fn finding(
    all: &Plan,
    matching: &Matching<'_>,
    pairs: &[(usize, usize)],
    plans: [&str; 2],
) -> Finding {
    let [source, target] = plans.map(visible);
    let change = |number: usize| &all.changes[number];
    let moves: Vec<Move> = pairs
        .iter()
        .map(|&(object, slot)| Move {
            from: own_address(change(object)),
            to: own_address(change(slot)),
        })
        .collect();
    let title = format!(
        "{} would be destroyed in {source} and declared again in {target}",
        count(pairs.len(), "object")
    );
    let row = |(&(object, _), Move { from, to }): (&(usize, usize), &Move)| {
        vec![
            from.to_string(),
            matching.name_or_id(object).map(|name| bare(&name)).unwrap_or_default(),
            format!("is {to} there"),
        ]
    };
    let facts = pairs.iter().zip(&moves).flat_map(|(&(object, _), each)| {
        [
            each.from.to_string(),
            each.to.to_string(),
            matching.name_or_id(object).unwrap_or_default(),
        ]
    });
    let finding = Finding::error(RULE, title)
        .identified_by(facts)
        .text("A moved block cannot cross states. Whichever plan is applied last, the data is lost, and maybe the object too:")
        .table(pairs.iter().zip(&moves), row);

    let (declared, gone): (Vec<&(usize, usize)>, Vec<_>) =
        pairs.iter().partition(|&&(object, _)| all.configuration(change(object)).is_some());
    let forget: BTreeSet<Address> =
        gone.iter().map(|&&(object, _)| own_address(change(object)).without_keys()).collect();
    let new = pairs.iter().filter(|&&(_, slot)| !change(slot).importing);
    let imports = new
        .map(|&(object, slot)| Import { to: own_address(change(slot)), ..matching.import(object) })
        .collect();
    let finding = finding
        .fix(&format!("Add this to the root module of {source}:"), Fix::Reimport { forget: forget.into_iter().collect(), imports: Vec::new() })
        .text_if(!declared.is_empty(), format!("A removed block cannot name one instance. Where the block stays in the code of {source}, take the object out of that state with `state rm`."))
        .fix(&format!("Add this to the root module of {target}:"), Fix::Reimport { forget: Vec::new(), imports });
    let subject = moves.first().map_or(Subject::Everything, |first| (&first.from).into());
    Finding { subject, mapping: Some(Mapping { matches: moves, ambiguous: false }), ..finding }
}
