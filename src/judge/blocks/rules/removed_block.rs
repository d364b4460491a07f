//! `removed_block`: a block goes, and no `removed` or `moved` block says what becomes of its objects.

use super::{Context, about};
use crate::base::address::{Address, Move};
use crate::base::words::listed;
use crate::judge::blocks::successor::Successors;
use crate::judge::blocks::trial::Break;
use crate::judge::finding::{Finding, Mapping, Severity};
use crate::judge::fix::removed_block;
use crate::judge::rule::Rule;

/// `is_reported` tells whether a finding about lost data already names the object.
pub fn find(
    context: &Context<'_>,
    block: &Address,
    gone: Vec<&Break>,
    successors: &Successors<'_>,
    is_reported: impl Fn(&Address) -> bool,
) -> Option<Finding> {
    if gone.iter().any(|object| is_reported(&object.from) || is_reported(&object.landed)) {
        return None;
    }
    let loses_data = |object: &&Address| {
        let leaves = context.old.inventory.objects.get(object).map_or(&[][..], Vec::as_slice);
        context.loses_data(object, leaves)
    };
    let mut with_data: Vec<Address> = (gone.iter().map(|object| &object.from))
        .filter(loses_data)
        .map(Address::without_keys)
        .collect();
    with_data.sort();
    with_data.dedup();
    let is_announced = context.new.outline.removal(&gone.first()?.landed).is_some();

    let whose = if context.is_reusable { "its callers'" } else { "its" };
    let finding = if !with_data.is_empty() {
        Finding::error(
            Rule::StatefulDestroy,
            format!("Removing {block} would destroy {whose} data"),
        )
        .text(format!(
            "The objects of {} hold data, and the code no longer declares them.",
            listed(with_data.iter().map(Address::to_string))
        ))
    } else if is_announced {
        return None;
    } else {
        Finding::error(
            Rule::RemovedBlock,
            format!("Removing {block} would destroy {whose} objects"),
        )
        .with_severity(Severity::Warning)
        .text("It is gone from the code, and no new block has the same objects.")
    };
    let successor = successors.of(block);
    let finding = match successor {
        Some(new) => finding.text(format!("{new} is new, and has the same type and much the same arguments. If it stands for the same objects, add moved blocks.")),
        None => finding.text("If it has a new address, add a moved block."),
    };
    let finding = finding
        .text("To keep the objects outside Terraform, add this. With destroy = true, it says that they are meant to go:")
        // A moved block may have taken them on from the block that they were in.
        .code(removed_block(&context.new.outline.first_misfit(&gone.first()?.landed)?.without_keys()));
    let matches =
        successor.map(|new| Move { from: block.clone(), to: new.clone() }).into_iter().collect();
    Some(Finding {
        mapping: Some(Mapping { matches, ambiguous: false }),
        ..about(block, [], finding)
    })
}
