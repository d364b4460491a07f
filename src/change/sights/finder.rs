//! The entry of `guard_watch` for a block, and the outputs that local modules need for it.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::follow::Follower;
use super::sight::{End, Hop, Sight};
use crate::base::address::{Address, Key, Step};
use crate::lang::load::{Definition, Module, Node};

/// The output through which a local module shows what its other outputs do not.
pub const OUTPUT: &str = "guard_watch";

pub struct Entry {
    pub pattern: String,
    pub code: String,
    /// The blocks whose id stands in the entry instead, if they have an instance.
    pub shadows: Vec<Address>,
    /// It shows only one of the block's instances.
    pub is_partial: bool,
}

pub struct Finder<'a> {
    root: &'a Node,
    may_edit: &'a dyn Fn(&Module) -> bool,
    follower: Follower,
    /// For each module, the best sight of each block in its outputs, by the block's path.
    shown: HashMap<*const Node, Rc<HashMap<Vec<Step>, Sight>>>,
    /// The entries that the output of each module must have, for those found so far.
    pub outputs: HashMap<*const Module, BTreeMap<String, String>>,
}

impl<'a> Finder<'a> {
    /// `may_edit` says whether a module that is not downloaded may gain an output.
    pub fn new(root: &'a Node, may_edit: &'a dyn Fn(&Module) -> bool) -> Self {
        Self {
            root,
            may_edit,
            follower: Follower::default(),
            shown: HashMap::default(),
            outputs: HashMap::default(),
        }
    }

    /// Nothing if no output reveals the block, which is named without keys.
    pub fn entry(&mut self, block: &Address) -> Option<Entry> {
        self.entry_in(self.root, block)
    }

    /// The same as another module than the root sees it.
    pub fn entry_in(&mut self, node: &Node, block: &Address) -> Option<Entry> {
        let sight = self.in_scope(node, block.steps())?;
        let shadows =
            sight.shadows.iter().filter_map(|steps| Some(Address::new(steps, &[])?.without_keys()));
        Some(Entry {
            pattern: sight.pattern(),
            code: sight.code(),
            shadows: shadows.collect(),
            is_partial: sight.is_partial(),
        })
    }

    /// Its way starts at the block that is the first of the steps.
    fn in_scope(&mut self, node: &Node, steps: &[Step]) -> Option<Sight> {
        let (first, inside) = steps.split_first()?;
        let block = node.module.definition(&first.block)?;
        let sight = match inside {
            [] => self.follower.of(node, block).first()?.clone(),
            _ => self
                .in_outputs(node.calls.get(block.name())?.node()?, inside)?
                .within(block, &node.module),
        };
        // Such a block may be null, which only `can` forgives.
        let is_safe = !may_be_null(block) || !(sight.has_a_loop() || sight.end == End::Flag);
        is_safe.then(|| sight.with_plain_switches())
    }

    fn in_outputs(&mut self, node: &Node, steps: &[Step]) -> Option<Sight> {
        let is_editable = !node.is_downloaded && (self.may_edit)(&node.module);
        let shown = self.shown(node, is_editable).get(steps).cloned();
        if !is_editable
            || shown.as_ref().is_some_and(|sight| !sight.is_partial() && sight.shadows.is_empty())
        {
            return shown;
        }
        let inner = self.in_scope(node, steps)?;
        let pattern = inner.pattern();
        self.outputs
            .entry(Arc::as_ptr(&node.module))
            .or_default()
            .insert(pattern.clone(), inner.code());
        let loops = inner.way.iter().filter(|hop| matches!(hop, Hop::Each { .. })).cloned();
        let way =
            [Hop::Field(OUTPUT.to_owned()), Hop::Field(pattern)].into_iter().chain(loops).collect();
        Some(Sight { way, end: End::Flag, ..inner })
    }

    fn shown(&mut self, node: &Node, is_editable: bool) -> Rc<HashMap<Vec<Step>, Sight>> {
        let Self { shown, follower, .. } = self;
        let best = || {
            let mut sights = follower.outputs(node);
            // That output is written anew, so nothing may rest on what it has now.
            sights.retain(|sight| {
                !is_editable || sight.way.first() != Some(&Hop::Field(OUTPUT.to_owned()))
            });
            sights.sort_by_cached_key(|sight| {
                std::cmp::Reverse((
                    sight.is_partial(),
                    !sight.shadows.is_empty(),
                    sight.detours,
                    sight.way.len(),
                    sight.code(),
                ))
            });
            let keyless = |sight: &Sight| {
                sight.object.iter().map(|step| Step { key: Key::None, ..step.clone() }).collect()
            };
            Rc::new(sights.into_iter().map(|sight| (keyless(&sight), sight)).collect())
        };
        shown.entry(node).or_insert_with(best).clone()
    }
}

/// Under OpenTofu's `enabled`.
fn may_be_null(block: &Definition) -> bool {
    block.body.blocks_named("lifecycle").any(|rules| rules.body.get("enabled").is_some())
}
