//! From a block that the code refers to, to the instance of it that is meant.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::analysis::matching::{Groups, group};
use crate::base::address::{Address, Step};
use crate::change::model::{Action, Change, Plan, block_path};
use crate::change::texts::Text;
use crate::knowledge::naming;

/// So many instances of a block are looked at.
const MOST_TRIED: usize = 32;

pub struct Lookup<'a> {
    plan: &'a Plan,
    /// The changes that alter something, by block and in the order of their addresses.
    pending: BTreeMap<&'a str, Vec<usize>>,
    reads: Groups<String, usize>,
    /// The replaced objects, by the ids that they had.
    by_id: HashMap<Text, usize>,
}

impl<'a> Lookup<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let Plan { changes, history, .. } = plan;
        let altered = (0..changes.len())
            .filter(|&number| changes[number].alters() && !changes[number].address.is_guard());
        let mut pending = group(altered.clone(), |number| changes[number].block);
        pending.values_mut().for_each(|all| all.sort_by_key(|&number| &changes[number].address));
        let pending = pending.into_iter().map(|(block, all)| (plan.text(block), all)).collect();

        let read = |number: usize| &history.reads[number].address;
        let mut reads = group(0..history.reads.len(), |number| block_path(read(number).steps()));
        reads.values_mut().for_each(|all| all.sort_by_key(|&number| read(number)));

        let handles =
            Vec::from_iter(naming::HANDLES.iter().filter_map(|name| plan.texts.find(name)));
        let replaced = altered.filter(|&number| changes[number].action == Action::Replace);
        let ids = |number: usize| {
            handles.iter().filter_map(move |&id| Some((changes[number].before.get(id)?, number)))
        };
        Self { plan, pending, reads, by_id: replaced.flat_map(ids).collect() }
    }

    /// `old` is what the user of that object held before.
    pub fn change(
        &self,
        block: &str,
        user: &Address,
        old: Option<Text>,
        is_wanted: impl Fn(&Change) -> bool,
    ) -> Option<usize> {
        let change = |number: usize| &self.plan.changes[number];
        let known = old
            .and_then(|id| self.by_id.get(&id).copied())
            .filter(|&number| self.plan.text(change(number).block) == block);
        known.or_else(|| {
            nearest(
                self.pending.get(block)?,
                user,
                |number| &change(number).address,
                |number| is_wanted(change(number)),
            )
        })
    }

    pub fn read(&self, block: &str, user: &Address) -> Option<usize> {
        nearest(
            self.reads.get(block)?,
            user,
            |number| &self.plan.history.reads[number].address,
            |_| true,
        )
    }

    /// A change to a resource, or to anything in a module.
    pub fn pending_within(&self, block: &str, user: &Address) -> Option<usize> {
        let inside = format!("{block}.");
        let inner = self
            .pending
            .range::<str, _>((std::ops::Bound::Included(&*inside), std::ops::Bound::Unbounded))
            .next();
        self.change(block, user, None, |_| true)
            .or_else(|| inner.filter(|(path, _)| path.starts_with(&inside))?.1.first().copied())
    }
}

/// In the user's own instance of the modules that they share, and with its key if there is such a one.
fn nearest<'a>(
    sorted: &[usize],
    user: &Address,
    address: impl Fn(usize) -> &'a Address,
    is_wanted: impl Fn(usize) -> bool,
) -> Option<usize> {
    let any = address(*sorted.first()?);
    let shared = any
        .module()
        .iter()
        .zip(user.module())
        .take_while(|(ours, theirs)| ours.block == theirs.block)
        .count();
    let around: &[Step] = &user.module()[..shared];
    let within =
        &sorted[sorted.partition_point(|&number| address(number).steps()[..shared] < *around)..];
    let twin = Address::new(around, &any.steps()[shared..])
        .map(|sibling| sibling.with_key(user.key().clone()));
    let twin = twin
        .and_then(|twin| within.binary_search_by(|&number| address(number).cmp(&twin)).ok())
        .map(|at| within[at]);
    let others = within
        .iter()
        .copied()
        .take(MOST_TRIED)
        .take_while(|&number| address(number).steps().starts_with(around));
    twin.into_iter().chain(others).find(|&number| is_wanted(number))
}

/// Such as `module.a.`, and the block in it.
pub fn place_of(address: &Address) -> (String, &str) {
    (address.module().iter().map(|call| format!("{}.", call.block)).collect(), address.last_block())
}
