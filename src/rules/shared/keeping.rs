//! How to keep an object outside Terraform. A `removed` block names no key, and no block that the
//! code still has, so it alone serves only where a whole block is gone.

use foldhash::HashSet;

use crate::base::address::{Address, Key, Move, Step, moved_blocks};
use crate::base::digest::Digest;
use crate::change::model::{Action, Change, Plan};
use crate::change::texts::Text;
use crate::finding::Finding;
use crate::finding::fix::removed_block;

/// More `moved` blocks than this would not fit a screen beside the rest of the finding.
const MOST_MOVES: usize = 4;
const UNDO: &str = "To keep the data, undo that change.";

/// The blocks and module instances that the code still asks for.
pub struct Declared<'a> {
    plan: &'a Plan,
    blocks: HashSet<Text>,
    modules: HashSet<&'a [Step]>,
    /// The blocks whose `removed` block has been printed. One serves every module instance.
    forgotten: HashSet<Text>,
}

impl<'a> Declared<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let declared = || plan.changes.iter().filter(|change| change.is_declared());
        Self {
            plan,
            blocks: declared().map(|change| change.block).collect(),
            modules: declared().map(|change| change.address.module()).collect(),
            forgotten: HashSet::default(),
        }
    }

    fn has_block(&self, change: &Change) -> bool {
        self.plan.configuration(change).is_some() || self.blocks.contains(&change.block)
    }

    /// Terraform refuses a move from an address that is still declared. One without a key means
    /// the whole block, so it is free only if the module instance around it is gone.
    fn can_move(&self, change: &Change) -> bool {
        let module = change.address.module();
        let is_in_a_lost_module =
            module.iter().any(|step| step.key != Key::None) && !self.modules.contains(module);
        change.action == Action::Delete
            && change.previous.is_none()
            && (*change.address.key() != Key::None || is_in_a_lost_module)
    }

    /// Says how to keep these objects, which are of one block in one module instance.
    pub fn advise(&mut self, finding: Finding, lost: &[&Change]) -> Finding {
        // No address names a deposed object apart from the one that replaced it.
        let Some(first) = lost.first().filter(|_| !lost.iter().any(|change| change.deposed)) else {
            return finding.remedy(UNDO);
        };
        let lead = format!("{UNDO} To keep an object outside Terraform,");
        if !self.has_block(first) {
            let block = first.address.without_keys();
            if !self.forgotten.insert(first.block) {
                return finding.remedy(format!("{UNDO} The removed block for {block}, which another finding has, keeps this outside Terraform too."));
            }
            return finding
                .remedy(format!("{lead} add this to the root module:"))
                .code(removed_block(&block));
        }
        let can_move = lost.len() <= MOST_MOVES && lost.iter().all(|change| self.can_move(change));
        match unused_address(lost).filter(|_| can_move) {
            Some(unused) => {
                let moves: Vec<Move> = (lost.iter().map(|change| &change.address))
                    .map(|from| Move {
                        from: from.clone(),
                        to: unused.with_key(from.key().clone()),
                    })
                    .collect();
                finding.remedy(format!("{lead} add this to the root module. A removed block cannot name one instance, so a move comes first:"))
                    .code(format!("{}\n{}", moved_blocks(&moves), removed_block(&unused)))
            }
            None => finding.remedy(format!("{lead} take it out of the state with `state rm`.")),
        }
    }
}

/// Of the same type. The digest keeps it apart from the one that another finding suggests.
fn unused_address(lost: &[&Change]) -> Option<Address> {
    let digest = Digest::new().with(lost.iter().map(|change| change.address.to_string())).hex(3);
    format!("{}_kept_{digest}", lost.first()?.address.last_block()).parse().ok()
}
