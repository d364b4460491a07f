//! What to do about each rule, in brief. Its page in `docs/rules` says more.

use crate::judge::rule::Rule;

pub fn advice(rule: Rule) -> &'static str {
    match rule {
        Rule::Unverifiable => "Make the value known at plan time, or review the change by hand.",
        Rule::WrongMove => "Correct the moved block, so that each object keeps its own settings.",
        Rule::IndexShift => "Key the block by name, and add moved blocks for the objects it has.",
        Rule::ValueShift => "Give each key its own value, which does not depend on a list's order.",
        Rule::UnmovedRename => "Add a moved block from the old address to the new one.",
        Rule::Destroy | Rule::StatefulDestroy => {
            "Undo the change that destroys the object, or approve the loss if it is meant."
        }
        Rule::GuardRemoved => "Put the guard back, or set GUARD_ALLOW_TEARDOWN=1 if you mean it.",
        Rule::UnusedApproval => "Take the approval out, or correct it if it is misspelled.",
        Rule::MissingKey => "Add the key to the set that lacks it, or correct its spelling.",
        Rule::InvalidKey => "Correct or remove the key where the set is defined.",
        Rule::TooFewKeys => "Check the input that the set is made from, or lower min_size.",
        Rule::PositionalCount | Rule::PositionalKey => {
            "Use for_each with a name as the key, and add moved blocks for existing objects."
        }
        Rule::PositionalValue => "Write the value beside its key, in place of counting positions.",
        Rule::UnstableKey => "Use a key that is written in the code and does not change.",
        Rule::KeyedSplat => "Pick instances by key, or go over them with a for expression.",
        Rule::PositionalReference => "Refer to the object by its key, and not by its position.",
        Rule::UncheckedSwitch => "Use one() on the block's instances, or test the same condition.",
        Rule::LegacySplat => "Write [*] in place of .* in the expression.",
        Rule::MassDestroy => "Check the variables and the workspace, or approve a loss you mean.",
        Rule::OpenIngress => "Narrow the source addresses, or approve the finding if it is meant.",
        Rule::NotARefactor => "Add the missing moved blocks, and make other changes separately.",
        Rule::ChangedKeys => "Keep the old keys, or add a moved block for each key that changes.",
        Rule::RemovedBlock => "Add a moved block if it was renamed, or a removed block if it goes.",
        Rule::DroppedMove => "Put the moved block back, since some callers have not applied it.",
        Rule::MovedBetweenStates => {
            "Add a removed block where the object leaves, and an import block where it arrives."
        }
    }
}
