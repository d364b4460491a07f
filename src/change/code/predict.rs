//! Two inventories as the plan that would lead from the old one to the new one.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::inventory::Side;
use super::leaves::{Leaf, LeafKind};
use super::moves::Mover;
use super::outline::{Call, Code, Outline};
use super::{attributes, gaps, replacements};
use crate::base::address::Address;
use crate::change::model::{Action, Block, Change, Plan, RemovedGuard, SEPARATOR, Values};
use crate::change::texts::Text;
use crate::change::wiring::link_blocks;
use crate::knowledge::naming;
use crate::knowledge::secrecy::Secrets;
use crate::lang::eval::Repeat;
use crate::lang::load::{Configuration, Dialect, Lifecycle};

pub fn plan(old: Side<'_>, new: Side<'_>) -> Plan {
    let mover = Mover::new(new);
    let carried = mover.carry(old.inventory);
    let leaving = carried.keys().filter(|address| !new.inventory.objects.contains_key(address));
    let shrinking = leaving.map(Address::without_keys).collect();
    let mut predictor = Predictor { old, new, carried: &carried, shrinking, plan: Plan::default() };
    let mut addresses: Vec<&Address> = carried.keys().chain(new.inventory.objects.keys()).collect();
    addresses.sort();
    addresses.dedup();
    for address in addresses {
        let mut change = predictor.change(address);
        if change.action == Action::Delete && mover.may_move(address) {
            change.action = Action::Untargeted;
        }
        predictor.plan.changes.push(change);
    }
    replacements::find(old, new, &carried, &mut predictor.plan.changes);
    predictor.apply_replacements();
    for change in &mut predictor.plan.changes {
        change.attributes = attributes::of(change, [old, new], &carried);
        let codes = [old.outline.code(change.stored_address()), new.outline.code(&change.address)];
        let ignored = codes.into_iter().flatten().flat_map(|code| &code.lifecycle.ignored);
        if change.attributes.is_some() && ignored.clone().next().is_some() {
            predictor.plan.ignored.insert(change.address.clone(), ignored.cloned().collect());
        }
    }
    let changed_outputs = predictor.changed_outputs();
    let mut plan =
        Plan { blocks: blocks(new.outline), has_state: true, is_predicted: true, ..predictor.plan };
    plan.side_effects.changed_outputs = changed_outputs;
    let doubtful = old.inventory.doubtful.iter().chain(&new.inventory.doubtful);
    plan.secrets = Secrets::exactly(doubtful.map(|text| text.as_str().into()).collect());
    plan
}

/// The outputs that hold the same values in another order.
pub fn reordered_outputs(old: Side<'_>, new: Side<'_>) -> Vec<String> {
    let carried = &Mover::new(new).carry(old.inventory);
    let predictor =
        Predictor { old, new, carried, shrinking: HashSet::default(), plan: Plan::default() };
    let reordered = new.inventory.outputs.iter().filter_map(|(name, leaves)| {
        let sides = [as_stored(old.inventory.outputs.get(name)?), predictor.as_planned(leaves)];
        let [mut before, mut after] = sides.each_ref().map(|side| Vec::from_iter(entries(side)));
        let differs = before != after;
        before.sort_unstable();
        after.sort_unstable();
        (differs && before == after).then(|| format!("output.{name}"))
    });
    reordered.collect()
}

/// In a reusable module it never did anything.
pub fn removed_guard(old: &Configuration, new: &Configuration) -> Option<RemovedGuard> {
    let is_gone = new.is_root && new.root.module.plan_guards().next().is_none();
    let guard = old.root.module.plan_guards().next().filter(|_| is_gone)?;
    let enforces =
        guard.get("mode").and_then(|mode| mode.as_str()).is_none_or(|mode| mode == "enforce");
    Some(RemovedGuard { address: guard.address.parse().ok()?, enforces })
}

struct Predictor<'a> {
    old: Side<'a>,
    new: Side<'a>,
    /// From each object's new address to its old one.
    carried: &'a BTreeMap<Address, &'a Address>,
    /// The blocks that lose an instance.
    shrinking: HashSet<Address>,
    plan: Plan,
}

/// A leaf's text with the old addresses of the objects in it, or nothing if one of them is new.
type Resolved<'a> = Vec<(&'a Leaf, Option<String>)>;

impl<'a> Predictor<'a> {
    fn change(&mut self, address: &Address) -> Change {
        let stored = self.carried.get(address).copied();
        let before = stored
            .and_then(|stored| self.old.inventory.objects.get(stored))
            .map(|leaves| as_stored(leaves));
        let written = self.new.inventory.objects.get(address).map(|leaves| self.as_planned(leaves));
        let lifecycle = self.new.outline.code(address).map(|code| &code.lifecycle);
        let forgets = lifecycle.is_some_and(|lifecycle| lifecycle.forgets);
        let held = match (&before, &written, lifecycle) {
            (Some(before), Some(written), Some(lifecycle)) => held(before, written, lifecycle),
            _ => None,
        };
        let after = held.as_ref().or(written.as_ref());
        let action = match (&before, after) {
            (Some(before), Some(after)) if are_same(before, after) => Action::NoOp,
            (Some(_), Some(_)) => Action::Update,
            (Some(_), None) if forgets => Action::Forget,
            (Some(_), None) => self.departure(address, stored.unwrap_or(address)),
            // It may well be among the unknown instances that the old block had.
            (None, _)
                if self.old.inventory.is_uncertain(address)
                    && self.old.outline.first_misfit(address).is_none() =>
            {
                Action::Untargeted
            }
            (None, _) => Action::Create,
        };

        let mut change = Change::bare(address.clone(), action, &mut self.plan.texts);
        if let (Action::NoOp | Action::Update, Some(stored)) = (action, stored) {
            change.gaps = gaps::of_provider(self.old, self.new, stored, address);
        }
        if let (Action::Update, Some(before), Some(after)) = (action, &before, after) {
            let sides = || [before, after].map(|leaves| entries(leaves).collect());
            // A new source or version has a finding of its own.
            let [old, new] = [(self.old, stored.unwrap_or(address)), (self.new, address)]
                .map(|(side, address)| side.outline.code(address)?.call.as_ref());
            if old == new || stored != Some(address) {
                change.gaps.extend(gaps::of_update(address, sides));
            }
        }
        // Calls that are not on disk are of one type if they have one source.
        let code = self.new.outline.code(address).or_else(|| self.old.outline.code(stored?));
        if let Some(call) = code.and_then(|code| code.call.as_ref()) {
            change.ty = self.plan.texts.of(call.unpinned_source());
        }
        // Where an instance goes, the ignored values show whether it is the one that left the list.
        let is_held = matches!(action, Action::NoOp | Action::Update)
            && held.is_some()
            && !self.shrinking.contains(&address.without_keys());
        let after = if is_held { held } else { written }.unwrap_or_default();
        let before = before.filter(|_| action != Action::Create).unwrap_or_default();
        let unknown = after.iter().filter(|(_, text)| text.is_none());
        Change {
            previous: stored.filter(|stored| *stored != address).cloned(),
            unknown: unknown.map(|(leaf, _)| self.plan.texts.of(&leaf.path)).collect(),
            before: self.values(&before, stored),
            after: self.values(&after, None),
            reason: (action == Action::Delete).then(|| self.plan.texts.of(self.reason(address))),
            ..change
        }
    }

    /// A replacement takes the ignored values too.
    fn apply_replacements(&mut self) {
        let mut changes = std::mem::take(&mut self.plan.changes);
        for change in &mut changes {
            let Some(forced) = change.forced.as_ref().filter(|forced| forced.is_certain) else {
                continue;
            };
            let arguments =
                forced.reasons.iter().filter_map(|reason| reason.argument()?.split('.').next());
            change.forcing = arguments.map(|name| self.plan.texts.of(name)).collect();
            change.action = Action::Replace;
            let Some(Code { lifecycle, .. }) = self.new.outline.code(&change.address) else {
                continue;
            };
            if let Some(leaves) = self
                .new
                .inventory
                .objects
                .get(&change.address)
                .filter(|_| !lifecycle.ignored.is_empty())
            {
                change.after = self.values(&self.as_planned(leaves), None);
            }
            // The old object lives on outside the state.
            if lifecycle.forgets {
                (change.action, change.before, change.forced) =
                    (Action::Create, Values::default(), None);
            }
        }
        self.plan.changes = changes;
    }

    fn departure(&self, address: &Address, stored: &Address) -> Action {
        let fits = self.new.outline.first_misfit(address).is_none();
        let is_in_a_closed_call = || {
            let modules = address.prefixes().take(address.module().len());
            modules.into_iter().any(|call| self.new.inventory.objects.contains_key(&call))
        };
        let is_uncertain =
            || self.new.inventory.is_uncertain(address) || self.old.inventory.is_uncertain(stored);
        // OpenTofu keeps `destroy = false` in the state, where it outlasts the block.
        let is_remembered = || {
            self.new.outline.dialect == Dialect::OpenTofu
                && self.new.outline.code(address).is_none()
                && self.old.outline.code(stored).is_some_and(|code| code.lifecycle.forgets)
        };
        if !fits
            && self.new.outline.removal(address).map_or_else(is_remembered, |destroys| !destroys)
        {
            Action::Forget
        } else if fits && (is_uncertain() || is_in_a_closed_call()) {
            // What the code does not tell counts as unchanged.
            Action::Untargeted
        } else {
            Action::Delete
        }
    }

    /// In the words of a real plan.
    fn reason(&self, address: &Address) -> &'static str {
        let module = Address::new(address.module(), &[]);
        let counts = module.filter(|module| {
            self.new.outline.repeat(module).is_none_or(|repeat| repeat != Repeat::Single)
        });
        if counts.is_some_and(|module| !self.new.inventory.holds(&module)) {
            "delete_because_no_module"
        } else {
            "delete_because_no_resource_config"
        }
    }

    fn as_planned<'l>(&self, leaves: &'l [Leaf]) -> Resolved<'l> {
        let resolve = |leaf: &'l Leaf| {
            let stored = leaf.instances.iter().map(|instance| self.carried.get(instance).copied());
            (
                leaf,
                stored
                    .collect::<Option<Vec<&Address>>>()
                    .map(|stored| leaf.with_addresses(&stored)),
            )
        };
        leaves.iter().map(resolve).collect()
    }

    /// `owner` gets the attributes by which others refer to it, spelled as those references are.
    fn values(&mut self, leaves: &Resolved<'_>, owner: Option<&Address>) -> Values {
        let mut all: Vec<(Text, Text)> = Vec::with_capacity(leaves.len() + naming::HANDLES.len());
        let Plan { texts, labels, .. } = &mut self.plan;
        for (leaf, text) in leaves.iter().filter_map(|(leaf, text)| Some((leaf, text.as_ref()?))) {
            let value = if matches!(leaf.kind, LeafKind::Secret | LeafKind::Hidden { .. }) {
                texts.digest(text)
            } else {
                texts.of_value(text)
            };
            if let LeafKind::Symbol(label) = &leaf.kind
                && label != text
            {
                labels.entry(value).or_insert_with(|| label.as_str().into());
            }
            all.push((texts.of(&leaf.path), value));
        }
        for (owner, handle) in
            owner.into_iter().flat_map(|owner| naming::HANDLES.map(|handle| (owner, handle)))
        {
            if leaves.iter().all(|(leaf, _)| leaf.path != handle) {
                all.push((texts.of(handle), texts.of_value(&format!("${{{owner}.{handle}}}"))));
            }
        }
        Values::new(all, texts)
    }

    fn changed_outputs(&self) -> Vec<Box<str>> {
        let (old, new) = (&self.old.inventory.outputs, &self.new.inventory.outputs);
        let is_changed = |name: &&String| {
            old.get(*name)
                .zip(new.get(*name))
                .is_none_or(|(old, new)| !are_same(&as_stored(old), &self.as_planned(new)))
        };
        let added = new.keys().filter(|name| !old.contains_key(*name));
        old.keys().chain(added).filter(is_changed).map(|name| name.as_str().into()).collect()
    }
}

fn as_stored(leaves: &[Leaf]) -> Resolved<'_> {
    leaves
        .iter()
        .map(|leaf| (leaf, Some(leaf.with_addresses(&Vec::from_iter(&leaf.instances)))))
        .collect()
}

fn entries<'a>(leaves: &'a Resolved<'_>) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
    leaves.iter().map(|(leaf, text)| (leaf.path.as_str(), text.as_deref()))
}

fn are_same(before: &Resolved<'_>, after: &Resolved<'_>) -> bool {
    entries(before).eq(entries(after))
}

/// What the object has after an update, if `ignore_changes` keeps the code from changing some of it.
fn held<'a>(
    before: &Resolved<'a>,
    written: &Resolved<'a>,
    lifecycle: &Lifecycle,
) -> Option<Resolved<'a>> {
    lifecycle.ignored.first()?;
    let part = |leaves: &Resolved<'a>, is_ignored: bool| -> Resolved<'a> {
        let belongs = |leaf: &Leaf| lifecycle.ignores(leaf.path.split(SEPARATOR)) == is_ignored;
        leaves.iter().filter(|(leaf, _)| belongs(leaf)).cloned().collect()
    };
    let applied = part(written, false);
    Some(if are_same(&part(before, false), &applied) {
        before.clone()
    } else {
        [applied, part(before, true)].concat()
    })
}

fn blocks(outline: &Outline) -> HashMap<String, Block> {
    let boxed = |texts: &BTreeSet<String>| texts.iter().map(|text| text.as_str().into()).collect();
    let mut blocks = Vec::new();
    for (address, code) in &outline.blocks {
        let block = Block {
            arguments: boxed(&code.arguments),
            parents: boxed(&code.parents),
            repeated_over: boxed(&code.repeated_over),
            is_downloaded: code.call.as_ref().is_some_and(Call::is_downloaded),
            ..Block::default()
        };
        let (path, name) = (address.to_string(), address.last_block());
        blocks.push((
            path.strip_suffix(name).unwrap_or_default().to_owned(),
            name.to_owned(),
            block,
        ));
    }
    link_blocks(blocks)
}
