//! A block goes, and no `removed` or `moved` block says what becomes of its objects.

use super::shared::blocks::about;
use super::shared::blocks::whose;
use crate::analysis::revisions::comparison::Comparison;
use crate::analysis::revisions::comparison::{Removal, SwitchedOff};
use crate::base::address::Move;
use crate::finding::Finding;
use crate::finding::fix;
use crate::finding::rule::Rule;

pub const RULE: Rule = Rule {
    name: "removed_block",
    summary: "A block goes with no removed or moved block",
    advice: "Add a moved block if it was renamed, or a removed block if it goes.",
};

pub fn of_block(comparison: &Comparison<'_>, removal: &Removal<'_>) -> Option<Finding> {
    let finding = Finding::warning(
        RULE,
        format!("Removing {} would destroy {} objects", removal.block, whose(comparison)),
    )
    .text("It is gone from the code, and no new block has the same objects.");
    (!removal.is_announced).then(|| with_remedies(finding, removal))
}

pub fn with_remedies(
    finding: Finding,
    Removal { block, successor, to_forget, .. }: &Removal<'_>,
) -> Finding {
    let finding = match successor {
        Some(new) => finding.remedy(format!("{new} is new, and has the same type and much the same arguments. If it stands for the same objects, add moved blocks.")),
        None => finding.remedy("If it has a new address, add a moved block."),
    };
    let finding = finding
        .text("To keep the objects outside Terraform, add this. With destroy = true, it says that they are meant to go:")
        .code(fix::removed_block(to_forget));
    let matches = successor.map(|new| Move { from: (*block).clone(), to: new.clone() });
    about(block, [], finding).mapped(Vec::from_iter(matches), false)
}

/// A call of a module that is not on disk stays in the code, but loses instances.
pub fn of_call(SwitchedOff { block, objects, .. }: &SwitchedOff<'_>) -> Finding {
    let finding = Finding::warning(
        RULE,
        format!("Switching off {block} would destroy its objects"),
    )
    .text("The module is not on disk, so guard cannot tell whether they hold data:")
    .table(objects, |object| vec![object.to_string(), "destroyed".to_owned()])
    .text("Run `terraform init` here and in a copy of the old code, and pass that copy as --old.");
    about(block, objects.iter().map(ToString::to_string), finding)
}
