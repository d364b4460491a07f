//! `removed_block`: a block goes, and no `removed` or `moved` block says what becomes of its objects.

use crate::analysis::revisions::successor::Successors;
use crate::analysis::revisions::trial::Break;
use crate::base::address::{Address, Move};
use crate::base::words::listed;
use crate::finding::fix::removed_block;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Mapping, Severity};
use crate::judge::blocks::comparison::{Comparison, about};
use crate::judge::explained::Explained;

pub const RULE: Rule = Rule {
    name: "removed_block",
    summary: "A block goes with no removed or moved block",
    advice: "Add a moved block if it was renamed, or a removed block if it goes.",
};

pub fn find(
    context: &Comparison<'_>,
    block: &Address,
    gone: Vec<&Break>,
    successors: &Successors<'_>,
    reported: &Explained,
) -> Option<Finding> {
    if gone.iter().any(|object| reported.covers(&object.from) || reported.covers(&object.landed)) {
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
            Rule::STATEFUL_DESTROY,
            format!("Removing {block} would destroy {whose} data"),
        )
        .text(format!(
            "The objects of {} hold data, and the code no longer declares them.",
            listed(with_data.iter().map(Address::to_string))
        ))
    } else if is_announced {
        return None;
    } else {
        Finding::error(RULE, format!("Removing {block} would destroy {whose} objects"))
            .with_severity(Severity::Warning)
            .text("It is gone from the code, and no new block has the same objects.")
    };
    let successor = successors.of(block);
    let finding = match successor {
        Some(new) => finding.remedy(format!("{new} is new, and has the same type and much the same arguments. If it stands for the same objects, add moved blocks.")),
        None => finding.remedy("If it has a new address, add a moved block."),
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
