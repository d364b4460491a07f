//! What a release does to a module's `guard_instances`.

use std::collections::BTreeMap;

use super::Edition;
use crate::base::address::{Address, Key, Step};
use crate::change::code::outline::Outline;
use crate::lang::load::Kind;

#[derive(Clone)]
pub struct Guard {
    pub address: Address,
    /// The block that it guards.
    pub block: Option<Address>,
    pub enforces: bool,
}

#[derive(Default)]
pub struct Guards {
    /// No `moved` block takes them along, and no `removed` block lets them go.
    pub dropped: Vec<Guard>,
    /// No caller's state has them yet.
    pub added: Vec<Guard>,
}

impl Guards {
    pub fn of(old: &Edition<'_>, new: &Edition<'_>) -> Self {
        let mut added = declared(new);
        let mut dropped = Vec::from_iter(declared(old).into_values());
        dropped.retain_mut(|guard| {
            guard.address = landed(&guard.address, &new.outline);
            let mut calls =
                guard.address.prefixes().filter_map(|step| new.outline.code(&step)?.call.as_ref());
            let is_unseen = calls.next_back().is_some_and(|call| !call.is_loaded);
            added.remove(&guard.address).is_none()
                && !is_unseen
                && new.outline.removal(&guard.address) != Some(false)
        });
        Self { dropped, added: added.into_values().collect() }
    }

    /// The one new guard of the same block.
    pub fn successor(&self, old: &Guard) -> Option<&Guard> {
        let mut same =
            self.added.iter().filter(|new| new.block.is_some() && new.block == old.block);
        same.next().filter(|_| same.next().is_none())
    }
}

fn declared(edition: &Edition<'_>) -> BTreeMap<Address, Guard> {
    let mut guards = BTreeMap::new();
    for (path, node) in edition.configuration.walk() {
        let blocks = node.module.all(Kind::Resource);
        for guard in blocks.filter(|block| block.address.starts_with("guard_instances.")) {
            let text = |name| guard.get(name).and_then(|value| value.as_str());
            let step = Step { block: guard.address.as_str().into(), key: Key::None };
            let Some(address) = Address::new(&path, &[step]) else { continue };
            let block = text("address").and_then(|block| block.parse::<Address>().ok());
            let block = block.and_then(|block| Address::new(&path, block.without_keys().steps()));
            let enforces = text("mode").is_none_or(|mode| mode == "enforce");
            guards.insert(address.clone(), Guard { address, block, enforces });
        }
    }
    guards
}

/// Where the `moved` blocks take a block.
fn landed(block: &Address, outline: &Outline) -> Address {
    let next = |block: &Address| {
        outline.moves.iter().find_map(|statement| {
            let [from, to] = [&statement.written.from, &statement.written.to]
                .map(|end| [&statement.module[..], end.without_keys().steps()].concat());
            Address::new(&to, block.steps().strip_prefix(&from[..])?).filter(|to| to != block)
        })
    };
    let chain = std::iter::successors(Some(block.clone()), next).take(outline.moves.len() + 1);
    chain.last().unwrap_or_else(|| block.clone())
}
