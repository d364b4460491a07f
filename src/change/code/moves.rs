//! Where `moved` blocks, and the moves that need none, take each object of the old revision.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::inventory::{Inventory, Side};
use super::outline::Statement;
use crate::base::address::{Address, Key, Step};
use crate::lang::eval::Repeat;
use crate::lang::load::Dialect;

pub struct Mover<'a> {
    new: Side<'a>,
    /// By the block that they move from, and the key that they name there, if either side has one.
    statements: HashMap<(Address, Option<Key>), Vec<&'a Statement>>,
    /// The blocks that some statement names. Terraform implies no move for those.
    named: HashSet<Address>,
    /// The blocks of which some statement moves single instances.
    taken_apart: HashSet<Address>,
}

impl Statement {
    /// The block that one of its two addresses names, from the root module.
    pub fn block(&self, end: &Address) -> Address {
        Address::new(&self.module, end.steps()).unwrap_or_else(|| end.clone()).without_keys()
    }

    fn is_for_whole_block(&self) -> bool {
        [&self.written.from, &self.written.to].iter().all(|end| *end.key() == Key::None)
    }
}

/// Both CLIs skip the move of a whole resource, or of a module instance, if its target holds anything.
struct Occupied<'a> {
    old: &'a Inventory,
    /// Each resource in its module instance, and each module instance that holds one itself.
    places: HashSet<Address>,
}

impl<'a> Occupied<'a> {
    fn of(old: &'a Inventory, has_moves: bool) -> Self {
        let certain = old.objects.keys().filter(|object| has_moves && !old.is_uncertain(object));
        let places = certain.flat_map(|object| {
            [Some(object.with_key(Key::None)), Address::new(object.module(), &[])]
        });
        Self { old, places: places.flatten().collect() }
    }

    /// The object was at `stored`, and the statement would take it from `current` to `next`.
    fn blocks(&self, statement: &Statement, [stored, current, next]: [&Address; 3]) -> bool {
        let moves_a_module = statement.written.to.steps().last().is_some_and(Step::is_module);
        let target = match (moves_a_module, statement.is_for_whole_block()) {
            _ if next.steps().last().is_some_and(Step::is_module) => None,
            (true, _) => Address::new(next.module(), &[]),
            (false, true) => Some(next.with_key(Key::None)),
            (false, false) => None,
        };
        // The statement's own module may have moved already, with the target's objects in it.
        let as_stored = |target: Address| {
            let depth = statement.module.len();
            let outer = (stored.steps().len() + depth).checked_sub(current.steps().len())?;
            let outer = if depth == 0 { &[] } else { stored.steps().get(..outer)? };
            Address::new(outer, target.steps().get(depth..)?)
        };
        target.and_then(as_stored).is_some_and(|target| self.places.contains(&target))
            && !self.old.is_uncertain(stored)
    }
}

impl<'a> Mover<'a> {
    pub fn new(new: Side<'a>) -> Self {
        let mut mover = Self {
            new,
            statements: HashMap::default(),
            named: HashSet::default(),
            taken_apart: HashSet::default(),
        };
        for statement in &new.outline.moves {
            let from = statement.block(&statement.written.from);
            let key =
                (!statement.is_for_whole_block()).then(|| statement.written.from.key().clone());
            mover.named.extend([from.clone(), statement.block(&statement.written.to)]);
            let leads_somewhere =
                new.outline.blocks.contains_key(&statement.block(&statement.written.to));
            mover.taken_apart.extend((key.is_some() && leads_somewhere).then(|| from.clone()));
            mover.statements.entry((from, key)).or_default().push(statement);
        }
        mover
    }

    /// Whether the address has an unknown key that some statement may well name.
    pub fn may_move(&self, address: &Address) -> bool {
        address.prefixes().any(|prefix| {
            *prefix.key() == Key::Unknown && self.taken_apart.contains(&prefix.without_keys())
        })
    }

    /// From where each object ends up to where it was. Terraform skips a move to an address that
    /// another object keeps.
    pub fn carry<'o>(&self, old: &'o Inventory) -> BTreeMap<Address, &'o Address> {
        let occupied = Occupied::of(old, !self.statements.is_empty());
        let ends =
            old.objects.keys().map(|address| (self.destination(address, &occupied), address));
        let (staying, moving): (Vec<_>, Vec<_>) = ends.partition(|(to, from)| to == *from);
        let mut carried: BTreeMap<Address, &Address> = staying.into_iter().collect();
        for (to, from) in moving {
            let end = match carried.get(&to) {
                None => to,
                // Blocks that are merged into one are mostly never both on.
                Some(occupant) if old.is_uncertain(occupant) || old.is_uncertain(from) => continue,
                Some(_) => from.clone(),
            };
            carried.entry(end).or_insert(from);
        }
        carried
    }

    fn destination(&self, address: &Address, occupied: &Occupied<'_>) -> Address {
        let mut current = self.implied(address);
        // Terraform refuses a cycle of statements, so none applies twice.
        let mut used: HashSet<*const Statement> = HashSet::default();
        while let Some((statement, next)) = self.next_move(&current) {
            if !used.insert(statement) {
                return address.clone();
            }
            if occupied.blocks(statement, [address, &current, &next]) {
                break;
            }
            current = next;
        }
        current
    }

    /// What names the object most closely goes first, before its module moves away.
    fn next_move(&self, address: &Address) -> Option<(&'a Statement, Address)> {
        if self.statements.is_empty() {
            return None;
        }
        address.prefixes().rev().find_map(|prefix| {
            let keys = [Some(prefix.key().clone()), None].into_iter();
            let mut candidates =
                keys.filter_map(|key| self.statements.get(&(prefix.without_keys(), key))).flatten();
            candidates
                .find_map(|&statement| Some((statement, self.apply(statement, &prefix, address)?)))
        })
    }

    fn apply(&self, statement: &Statement, prefix: &Address, address: &Address) -> Option<Address> {
        let (module, from) = prefix.steps().split_at_checked(statement.module.len())?;
        let written = &statement.written;
        if from.split_last()?.1 != written.from.module() || self.is_still_declared(prefix) {
            return None;
        }
        let to = if statement.is_for_whole_block() {
            written.to.with_key(prefix.key().clone())
        } else {
            written.to.clone()
        };
        Address::new(&[module, to.steps()].concat(), address.steps().get(prefix.steps().len()..)?)
    }

    /// Terraform refuses such a move, so it mends nothing.
    fn is_still_declared(&self, source: &Address) -> bool {
        self.new.inventory.holds(source) && !self.new.inventory.is_uncertain(source)
    }

    /// A resource that gains or loses `count` moves to or from `[0]`. Under OpenTofu a call does
    /// too, but it leaves behind each resource that some statement names.
    fn implied(&self, address: &Address) -> Address {
        let follows_call = self.new.outline.dialect == Dialect::OpenTofu
            && !self.named.contains(&address.without_keys());
        if self.new.inventory.objects.contains_key(address) {
            return address.clone();
        }
        address.with_keys(|prefix| {
            let block = prefix.without_keys();
            let is_implied = (prefix.resource_type() != "module" || follows_call)
                && !self.named.contains(&block);
            match (prefix.key(), is_implied.then(|| self.new.outline.repeat(&block)).flatten()) {
                (Key::None, Some(Repeat::Count)) => Key::Index(0),
                (Key::Index(0), Some(Repeat::Single)) => Key::None,
                (key, _) => key.clone(),
            }
        })
    }
}
