//! What a change does to a root's outputs, as the roots that read them will see it.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::base::address::Address;
use crate::change::model::{Action, Change, Plan};
use crate::knowledge::naming::{self, Role};
use crate::lang::eval::{Expanded, Expansion, Output, Term, Value};

/// The old and the new ones, by their names.
#[derive(Clone, PartialEq)]
pub struct Outputs(pub [BTreeMap<String, Output>; 2]);

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Stays,
    /// It is replaced under the same name, of which its id may be made.
    Remade,
    New,
}

impl Outputs {
    /// Whether [`Self::of`] is worth its two evaluations.
    pub fn may_change(plan: &Plan) -> bool {
        !plan.side_effects.changed_outputs.is_empty()
            || plan.changes.iter().any(|change| change.action == Action::Replace)
    }

    pub fn of(expansions: [&Expansion<'_>; 2], plan: &Plan) -> Self {
        let has_name = |block: &&Expanded<'_>| {
            let mut arguments = block.instances.iter().take(1).flat_map(|it| it.arguments.keys());
            arguments.any(|name| naming::role(block.address.resource_type(), &[name]) > Role::Scope)
        };
        let named = BTreeSet::from_iter(
            expansions[1].blocks.iter().filter(has_name).map(|block| block.address.without_keys()),
        );
        let fates: HashMap<&Address, (&Address, Fate)> = (plan.changes.iter())
            .map(|change| (&change.address, (change.stored_address(), fate(change, &named))))
            .collect();
        Self([0, 1].map(|side| {
            let own = expansions[side].outputs.iter().filter_map(|(address, value)| {
                let name = address.strip_prefix("output.")?;
                let [old, new] = expansions.map(|each| each.outputs.get(address));
                let has_stand_ins =
                    old.zip(new).is_some_and(|(old, new)| have_comparable_ids(old, new, &fates));
                let unknown = |term: &Term| {
                    let objects = term.objects().into_iter().cloned();
                    let (stored, fates): (Vec<Address>, Vec<Fate>) = objects
                        .map(|object| {
                            fates
                                .get(&object)
                                .filter(|_| side == 1)
                                .map_or((object.clone(), Fate::Stays), |(stored, fate)| {
                                    ((*stored).clone(), *fate)
                                })
                        })
                        .unzip();
                    let age =
                        if fates.iter().all(|fate| *fate == Fate::Stays) { "" } else { "new " };
                    match (handle(term), &stored[..]) {
                        (Some(handle), [object]) if has_stand_ins => {
                            Output::Text(format!("({handle} of {age}{object})"))
                        }
                        _ => {
                            Output::unknown(&[age, &term.with_addresses(&Vec::from_iter(&stored))])
                        }
                    }
                };
                Some((name.to_owned(), Output::of(value, &expansions[side].doubts, &unknown)))
            });
            own.collect()
        }))
    }

    /// Also those that come or go.
    pub fn changed(&self) -> BTreeSet<&str> {
        let [old, new] = &self.0;
        old.keys()
            .chain(new.keys())
            .filter(|name| old.get(*name) != new.get(*name))
            .map(String::as_str)
            .collect()
    }
}

fn fate(change: &Change, named: &BTreeSet<Address>) -> Fate {
    let mut edited = change
        .forced
        .iter()
        .flat_map(|forced| &forced.reasons)
        .filter_map(|reason| reason.argument());
    let is_in_its_name =
        |argument| naming::role(change.address.resource_type(), &[argument]) >= Role::Scope;
    match change.action {
        Action::Replace
            if named.contains(&change.address.without_keys()) && !edited.any(is_in_its_name) =>
        {
            Fate::Remade
        }
        Action::Replace | Action::Create => Fate::New,
        _ => Fate::Stays,
    }
}

fn handle(term: &Term) -> Option<&str> {
    term.attribute_read().filter(|name| naming::HANDLES.contains(name))
}

/// A text may stand for each object's id, since two objects have two ids. That is wrong where a
/// written value takes the place of an id, or the reverse, since the two may be equal.
fn have_comparable_ids(
    old: &Value,
    new: &Value,
    fates: &HashMap<&Address, (&Address, Fate)>,
) -> bool {
    let [old, new] = [old, new].map(|value| {
        let (mut pending, mut ids, mut others) = (vec![value], Vec::new(), 0);
        while let Some(value) = pending.pop() {
            pending.extend(value.children());
            let parts = value.as_symbol().map_or(&[][..], |symbol| symbol.term.parts());
            let before = ids.len();
            ids.extend(parts.iter().filter(|part| handle(part).is_some()).flat_map(Term::objects));
            others +=
                usize::from(ids.len() == before && (value.as_str().is_some() || !parts.is_empty()));
        }
        (ids, others)
    });
    let is_remade =
        |object: &&Address| fates.get(object).is_some_and(|(_, fate)| *fate == Fate::Remade);
    let is_traded =
        old.0.len() != new.0.len() && old.0.len().cmp(&new.0.len()) == new.1.cmp(&old.1);
    !is_traded && !new.0.iter().any(is_remade)
}
