//! The rules on whole blocks, which hold for inputs that are not at hand. One file per rule.

mod changed_call;
mod changed_keys;
mod dropped_move;
mod removed_block;
mod renamed_block;
mod stray_move;
mod switched_off;

use std::collections::{BTreeMap, BTreeSet};

use super::successor::Successors;
use super::trial::{Break, Misfit, Trial};
use crate::base::address::Address;
use crate::change::code::inventory::Side;
use crate::change::code::leaves::{Leaf, LeafKind};
use crate::judge::changes::Options;
use crate::judge::finding::Finding;
use crate::judge::rule::Rule;
use crate::knowledge::stateful;
use crate::report::Venue;

pub const RULES: [Rule; 3] = [Rule::ChangedKeys, Rule::RemovedBlock, Rule::DroppedMove];

pub struct Context<'a> {
    pub old: Side<'a>,
    pub new: Side<'a>,
    /// The values at hand come first.
    pub trials: &'a [Trial],
    pub is_reusable: bool,
    pub options: &'a Options,
}

impl Context<'_> {
    /// What to do where the code does not tell the keys. A reader of a plan has no `diff` to run.
    fn without_keys(&self, in_the_cli: &'static str) -> &'static str {
        match self.options.venue {
            Venue::Cli => in_the_cli,
            Venue::Provider => {
                "To get the moved blocks, plan with -out=tfplan, even though that fails, and run `terraform-provider-guard check tfplan --moved moved.tf`."
            }
        }
    }

    /// Whether destroying the object with these arguments would lose data.
    fn loses_data(&self, object: &Address, leaves: &[Leaf]) -> bool {
        let stored = |name: &str| {
            let is_readable =
                |leaf: &&Leaf| matches!(leaf.kind, LeafKind::Known | LeafKind::Symbol(_));
            leaves.iter().find(|leaf| leaf.path == name).filter(is_readable).map(|leaf| &leaf.text)
        };
        stateful::object_holds_data(object, &self.options.protect, stored)
            && !stateful::is_kept(object.resource_type(), stored)
    }

    fn where_to_add(&self) -> &'static str {
        match self.options.venue {
            Venue::Cli => "Add this to the top module:",
            Venue::Provider => "Add this to the root module:",
        }
    }
}

/// An old block or module call, and what goes wrong there in each trial.
pub struct Site<'a> {
    pub block: &'a Address,
    pub breaks: Vec<(&'a Trial, &'a [Break])>,
}

impl<'a> Site<'a> {
    fn objects(&self) -> impl Iterator<Item = &'a Break> {
        self.breaks.iter().flat_map(|(_, objects)| *objects)
    }

    /// Of its blocks that the code no longer has: those with a new address, and the others with
    /// their objects.
    fn renamed_and_gone(
        &self,
        displaced: &BTreeSet<Address>,
    ) -> (BTreeSet<Address>, BTreeMap<Address, Vec<&'a Break>>) {
        let (mut renamed, mut gone) = (BTreeSet::new(), BTreeMap::<_, Vec<_>>::new());
        for object in self.objects().filter(|object| object.cause == Misfit::BlockIsGone) {
            let block = object.from.without_keys();
            if object.wanted.is_some() || displaced.contains(&block) {
                renamed.insert(block.clone());
            }
            gone.entry(block).or_default().push(object);
        }
        gone.retain(|block, _| !renamed.contains(block));
        (renamed, gone)
    }
}

/// Adds what the findings for the values at hand leave unsaid.
pub fn complete(mut findings: Vec<Finding>, context: &Context<'_>) -> Vec<Finding> {
    let is_a_loss =
        |finding: &Finding| matches!(finding.rule, Rule::StatefulDestroy | Rule::MassDestroy);
    let is_a_displacement = |finding: &Finding| {
        finding.is_error()
            && matches!(finding.rule, Rule::IndexShift | Rule::UnmovedRename | Rule::WrongMove)
    };
    let displaced = blocks_of(findings.iter().filter(|finding| is_a_displacement(finding)));
    let lost = blocks_of(findings.iter().filter(|finding| is_a_loss(finding)));

    let mut sites: BTreeMap<&Address, Site<'_>> = BTreeMap::new();
    for trial in context.trials {
        for (block, breaks) in &trial.breaks {
            let is_open = !breaks.iter().all(|object| {
                covers(&displaced, &object.from) || context.options.excuses_address(&object.from)
            });
            if is_open {
                sites
                    .entry(block)
                    .or_insert_with(|| Site { block, breaks: Vec::new() })
                    .breaks
                    .push((trial, breaks));
            }
        }
    }
    let successors = Successors::new(context.old, context.new);
    let is_lost = |address: &Address| covers(&lost, address);
    let (mut added, mut left_behind) = (Vec::new(), BTreeSet::new());
    for site in sites.values() {
        if let Some(finding) = stray_move::find(context, site) {
            added.push(finding);
            continue;
        }
        let (renamed, gone) = site.renamed_and_gone(&displaced);
        if renamed.is_empty() {
            let gone = gone.into_values().flatten().collect();
            added.extend(
                changed_keys::find(context, site).or_else(|| {
                    removed_block::find(context, site.block, gone, &successors, is_lost)
                }),
            );
            continue;
        }
        // A new address for one block of a module says nothing about its other blocks.
        added.extend(renamed_block::find(context, site, |address| covers(&displaced, address)));
        for (block, objects) in gone {
            added.extend(removed_block::find(context, &block, objects, &successors, is_lost));
            left_behind.insert(block);
        }
    }
    let doubted = blocks_of(findings.iter().filter(|finding| finding.rule == Rule::UnmovedRename));
    added.retain(|finding| {
        finding.rule != Rule::RemovedBlock
            || !finding.address.parse().is_ok_and(|block: Address| doubted.contains(&block))
    });
    let reported = blocks_of(added.iter().chain(&findings));
    added.extend(switched_off::find(context, |address| covers(&reported, address)));
    let added =
        added.into_iter().chain(dropped_move::find(context)).chain(changed_call::find(context));
    let added: Vec<Finding> = added
        .filter(|finding| !context.options.ignore.cover(&finding.address))
        .filter_map(|finding| context.options.severities.apply(finding))
        .map(|finding| Finding {
            mapping: Some(finding.mapping.clone().unwrap_or_default()),
            ..finding
        })
        .collect();

    // A finding that knows the cause replaces one that only knows the loss or has a doubt.
    let explained =
        blocks_of(added.iter().filter(|finding| finding.is_error() && !is_a_loss(finding)));
    findings.retain(|finding| {
        let is_weaker =
            is_a_loss(finding) || (!finding.is_error() && finding.rule == Rule::UnmovedRename);
        let is_explained =
            |address: Address| covers(&explained, &address) && !covers(&left_behind, &address);
        !(is_weaker && finding.address.parse().is_ok_and(is_explained))
    });
    findings.extend(added);
    findings
}

fn blocks_of<'a>(findings: impl Iterator<Item = &'a Finding>) -> BTreeSet<Address> {
    let blocks = |finding: &'a Finding| {
        let pairs = finding.mapping.iter().flat_map(|mapping| &mapping.matches);
        let own = finding.address.parse::<Address>().ok().map(|address| address.without_keys());
        pairs.map(|pair| pair.from.without_keys()).chain(own)
    };
    findings.flat_map(blocks).collect()
}

fn covers(blocks: &BTreeSet<Address>, address: &Address) -> bool {
    !blocks.is_empty() && address.without_keys().prefixes().any(|prefix| blocks.contains(&prefix))
}

/// The fingerprint holds the block and these facts.
fn about(block: &Address, facts: impl IntoIterator<Item = String>, finding: Finding) -> Finding {
    let address = block.to_string();
    Finding {
        address: address.clone(),
        ..finding.identified_by([address].into_iter().chain(facts))
    }
}
