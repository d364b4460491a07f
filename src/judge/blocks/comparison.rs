//! What the rules on whole blocks share.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::{Address, Side};
use crate::analysis::revisions::trial::{Break, Misfit, Trial};
use crate::change::code::leaves::{Leaf, LeafKind};
use crate::finding::{Finding, Loss};
use crate::judge::explained::Explained;
use crate::judge::options::{Approver, Candidate, Leave, Options};
use crate::knowledge::stateful;

pub struct Comparison<'a> {
    pub old: Side<'a>,
    pub new: Side<'a>,
    /// The values at hand come first.
    pub trials: &'a [Trial],
    pub is_reusable: bool,
    pub options: &'a Options,
    pub approver: &'a dyn Approver,
    /// The objects that the rules on changes have found to be approved, by their old addresses.
    pub excused: HashSet<&'a Address>,
}

impl Comparison<'_> {
    /// An object that only other values have has no name to go by.
    pub fn excuses(&self, address: &Address) -> bool {
        let unnamed =
            || [Candidate { address, stored: address, names: Vec::new(), is_lost: false }];
        self.excused.contains(address)
            || (!self.options.ignore.is_empty() && self.options.ignore.cover(&address.to_string()))
            || (self.approver.approves_any() && self.approver.leave(&unnamed()) != [Leave::None])
    }

    /// Whether destroying the object with these arguments would lose data.
    pub fn loses_data(&self, object: &Address, leaves: &[Leaf]) -> bool {
        let stored = |name: &str| {
            let is_readable =
                |leaf: &&Leaf| matches!(leaf.kind, LeafKind::Known | LeafKind::Symbol(_));
            leaves.iter().find(|leaf| leaf.path == name).filter(is_readable).map(|leaf| &leaf.text)
        };
        stateful::object_holds_data(object, &self.options.protect, stored)
            && !stateful::is_kept(object.resource_type(), stored)
    }

    pub fn where_to_add(&self) -> &'static str {
        if self.is_reusable {
            "Add this to the top module:"
        } else {
            "Add this to the root module:"
        }
    }
}

/// An old block or module call, and what goes wrong there in each trial.
pub struct Site<'a> {
    pub block: &'a Address,
    pub breaks: Vec<(&'a Trial, &'a [Break])>,
}

impl<'a> Site<'a> {
    pub fn objects(&self) -> impl Iterator<Item = &'a Break> {
        self.breaks.iter().flat_map(|(_, objects)| *objects)
    }

    /// Of its blocks that the code no longer has: those with a new address, and the others with
    /// their objects.
    pub fn renamed_and_gone(
        &self,
        displaced: &Explained,
    ) -> (BTreeSet<Address>, BTreeMap<Address, Vec<&'a Break>>) {
        let (mut renamed, mut gone) = (BTreeSet::new(), BTreeMap::<_, Vec<_>>::new());
        for object in self.objects().filter(|object| object.cause == Misfit::BlockIsGone) {
            let block = object.from.without_keys();
            if object.wanted.is_some() || displaced.covers(&block) {
                renamed.insert(block.clone());
            }
            gone.entry(block).or_default().push(object);
        }
        gone.retain(|block, _| !renamed.contains(block));
        (renamed, gone)
    }
}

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
