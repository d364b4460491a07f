//! What a rule is, and the rules that several judges share. Any other is defined in its own file.

use std::collections::BTreeSet;

use crate::base::words::quoted;

/// Its name is part of the public contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Rule {
    pub name: &'static str,
    pub summary: &'static str,
    /// What to do, in brief. The rule's page says more.
    pub advice: &'static str,
}

impl Rule {
    pub const WRONG_MOVE: Self = Self {
        name: "wrong_move",
        summary: "A moved block takes an object to another's address",
        advice: "Correct the moved block, so that each object keeps its own settings.",
    };
    pub const INDEX_SHIFT: Self = Self {
        name: "index_shift",
        summary: "Objects slide to other indexes or keys",
        advice: "Key the block by name, and add moved blocks for the objects it has.",
    };
    pub const UNMOVED_RENAME: Self = Self {
        name: "unmoved_rename",
        summary: "An object has a new address and no moved block",
        advice: "Add a moved block from the old address to the new one.",
    };
    pub const STATEFUL_DESTROY: Self = Self {
        name: "stateful_destroy",
        summary: "An object that holds data is destroyed",
        advice: "Undo the change that destroys the object, or approve the loss if it is meant.",
    };
    pub const NEEDLESS_REPLACEMENT: Self = Self {
        name: "needless_replacement",
        summary: "An object is replaced only because a read has to wait",
        advice: "Refer to the value directly, or apply what the read waits for first.",
    };
    pub const MASS_DESTROY: Self = Self {
        name: "mass_destroy",
        summary: "A collection is emptied, or too much is destroyed",
        advice: "Check the variables and the workspace, or approve a loss you mean.",
    };
    pub const UNVERIFIABLE: Self = Self {
        name: "unverifiable",
        summary: "The verdict depends on an unknown value",
        advice: "Make the value known at plan time, or review the change by hand.",
    };
    pub const GUARD_REMOVED: Self = Self {
        name: "guard_removed",
        summary: "A guard is removed while it protects objects",
        advice: "Put the guard back, or approve its removal if you mean it.",
    };
    pub const UNUSED_APPROVAL: Self = Self {
        name: "unused_approval",
        summary: "An approval approves nothing",
        advice: "Take the approval out, or correct it if it is misspelled.",
    };

    /// The object is still wanted, at another address.
    pub fn is_a_displacement(self) -> bool {
        [Self::INDEX_SHIFT, Self::UNMOVED_RENAME, Self::WRONG_MOVE].contains(&self)
    }

    /// It knows that objects go, and not that they are wanted elsewhere.
    pub fn is_a_plain_loss(self) -> bool {
        [Self::STATEFUL_DESTROY, Self::MASS_DESTROY].contains(&self)
    }

    /// The one of `known` with this name.
    pub fn named(name: &str, known: &[Self]) -> Result<Self, String> {
        known.iter().copied().find(|rule| rule.name == name).ok_or_else(|| {
            let names: BTreeSet<&str> = known.iter().map(|rule| rule.name).collect();
            format!(
                "there is no rule {}; the rules are {}",
                quoted(name),
                Vec::from_iter(names).join(", ")
            )
        })
    }
}
