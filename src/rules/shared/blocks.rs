//! What the findings about whole blocks share, and where in two revisions a finding lies.

use std::collections::BTreeSet;

use crate::analysis::revisions::Prediction;
use crate::analysis::revisions::comparison::{Comparison, Site};
use crate::base::address::Address;
use crate::base::failure::Location;
use crate::base::words::{count, listed, visible};
use crate::change::code::outline::Outline;
use crate::finding::{Advice, Finding, Loss};
use crate::knowledge::forcing;

/// The fingerprint holds the block and these facts.
pub fn about(
    block: &Address,
    facts: impl IntoIterator<Item = String>,
    finding: Finding,
) -> Finding {
    let losses = vec![Loss { address: block.clone(), name: None }];
    Finding {
        losses,
        ..finding.about(block).identified_by([block.to_string()].into_iter().chain(facts))
    }
}

pub fn where_to_add(comparison: &Comparison<'_>) -> &'static str {
    if comparison.is_reusable {
        "Add this to the top module:"
    } else {
        "Add this to the root module:"
    }
}

/// Where to get the `moved` blocks that the code alone does not give.
pub fn way_to_moves(comparison: &Comparison<'_>, site: &Site<'_>) -> Advice {
    if comparison.needs_a_plan(site) { Advice::MovesNeedPlan } else { Advice::MovesNeedValues }
}

pub fn whose(comparison: &Comparison<'_>) -> &'static str {
    if comparison.is_reusable { "its callers'" } else { "its" }
}

/// The block that the objects go to, as that is where the edit is.
pub fn locate(finding: &Finding, old: &Outline, new: &Outline) -> Option<Location> {
    let address = finding.address()?;
    let present =
        new.code(address).map(|_| address).or(finding.matches().first().map(|pair| &pair.to));
    present.and_then(|address| new.location(address)).or_else(|| old.location(address)).cloned()
}

/// What was looked at, and what could not be.
pub fn extent(prediction: &Prediction) -> String {
    let (plan, [_, new]) = (&prediction.plan, prediction.sides());
    let calls = new
        .outline
        .blocks
        .iter()
        .filter(|(_, code)| code.call.as_ref().is_some_and(|call| !call.is_loaded));
    let opaque = listed(calls.map(|(address, _)| address.to_string()));
    let mut extent = format!("{} in the code", count(plan.changes.len(), "instance"));
    let resources = new.outline.blocks.iter().filter(|(_, code)| code.call.is_none());
    let types = resources.map(|(address, _)| address.resource_type());
    let unasked = types.filter(|ty| forcing::of(ty).is_none_or(|table| !table.is_asked));
    let unasked = unasked.map(|ty| {
        Some(forcing::provider_of(ty))
            .filter(|provider| forcing::version(provider).is_none())
            .unwrap_or(ty)
    });
    let unasked = listed(BTreeSet::from_iter(unasked).into_iter().map(visible));
    if !unasked.is_empty() {
        extent += &format!(". guard has no table of what forces a replacement for {unasked}");
    }
    if !new.inventory.open.is_empty() {
        extent +=
            &format!(". The keys of {} are unknown", count(new.inventory.open.len(), "block"));
    }
    if !opaque.is_empty() {
        extent += &format!(". Not on disk, so not looked into: {opaque}");
    }
    extent
}
