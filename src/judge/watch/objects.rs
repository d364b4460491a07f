//! What the entries of `guard_watch` say of each object.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::base::address::{Address, Key, Step};
use crate::change::snapshot::Snapshot;
use crate::lang::eval::Repeat;

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Stays,
    /// It is new or replaced.
    Unknown,
    /// It is switched off, or the output is missing.
    Absent,
}

/// One value of `objects`, with a level of keys for each `[*]` in its pattern.
pub enum Entry {
    One(Presence),
    Each(Vec<(String, Entry)>),
}

pub struct Watched {
    pub snapshot: Snapshot,
    /// Only those that the code may declare: several blocks often share one output.
    pub objects: BTreeMap<Address, Presence>,
    /// The blocks whose entries list all their keys.
    pub listed: HashSet<Address>,
}

impl Watched {
    pub fn new(snapshot: Snapshot, entries: impl IntoIterator<Item = (Address, Entry)>) -> Self {
        let mut watched = Self { snapshot, objects: BTreeMap::new(), listed: HashSet::default() };
        for (pattern, entry) in entries {
            watched.listed.extend(matches!(entry, Entry::Each(_)).then(|| pattern.without_keys()));
            watched.add(pattern, entry);
        }
        watched
    }

    fn add(&mut self, pattern: Address, entry: Entry) {
        let open = pattern.prefixes().find(|prefix| *prefix.key() == Key::Unknown);
        match (entry, open) {
            (Entry::One(presence), None) if self.may_declare(&pattern) => {
                self.objects.extend([(pattern, presence)])
            }
            (Entry::Each(entries), Some(open)) => {
                let is_counted = self.snapshot.outline.repeat(&open) == Some(Repeat::Count);
                for (key, entry) in entries {
                    let key = key
                        .parse()
                        .ok()
                        .filter(|_| is_counted)
                        .map_or(Key::Name(key.into()), Key::Index);
                    self.add(
                        pattern.with_keys(|prefix| {
                            if *prefix == open { &key } else { prefix.key() }.clone()
                        }),
                        entry,
                    );
                }
            }
            // The keys themselves are unknown.
            (Entry::One(_), Some(_)) => _ = self.listed.remove(&pattern.without_keys()),
            _ => {}
        }
    }

    pub fn stays(&self, address: &Address) -> bool {
        self.objects.get(address) == Some(&Presence::Stays)
    }

    fn may_declare(&self, address: &Address) -> bool {
        let inventory = &self.snapshot.inventory;
        inventory.objects.contains_key(address)
            || inventory.objects.contains_key(&self.stand_in(address))
    }

    /// The instance that stands for this one in the snapshot, where the code does not tell keys.
    pub fn stand_in(&self, address: &Address) -> Address {
        let (open, mut steps) = (&self.snapshot.inventory.open, Vec::new());
        for step in address.steps() {
            let block = Address::new(&steps, &[Step { key: Key::None, ..step.clone() }]);
            let key = match (block.is_some_and(|block| open.contains_key(&block)), &step.key) {
                (true, Key::Index(_)) => Key::Index(0),
                (true, Key::Name(_)) => Key::Unknown,
                (_, key) => key.clone(),
            };
            steps.push(Step { key, ..step.clone() });
        }
        Address::new(&steps, &[]).unwrap_or_else(|| address.clone())
    }

    /// Gives the snapshot the real keys that the entries show. Those have no values to go by.
    pub fn learn_keys(&mut self) {
        for (address, _) in
            self.objects.iter().filter(|(_, presence)| **presence != Presence::Absent)
        {
            self.snapshot.inventory.objects.entry(address.clone()).or_default();
        }
    }
}
