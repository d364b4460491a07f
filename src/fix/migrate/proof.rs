//! Compares what the old and the new code evaluate to: every instance's arguments, and every output.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::base::address::{Address, Key, Move};
use crate::lang::eval::{Data, Expansion, Fields, Origin, Symbol, Value};

/// The new key of each migrated instance, by its old address.
#[derive(Default)]
pub struct Rekeying {
    pub keys: BTreeMap<Address, Key>,
    /// The blocks with instances or keys that these values do not tell, without keys.
    pub open: HashSet<Address>,
}

impl Rekeying {
    pub fn translate(&self, old: &Address) -> Address {
        old.with_keys(|prefix| self.keys.get(prefix).unwrap_or(prefix.key()).clone())
    }

    /// A module instance moves first, so what is inside it moves from the module's new address.
    pub fn moves(&self) -> Vec<Move> {
        let stored =
            self.keys.iter().filter(|(old, new)| !old.is_data_source() && old.key() != *new);
        let one = |(old, _): (&Address, &Key)| {
            let to = self.translate(old);
            Move { from: to.with_key(old.key().clone()), to }
        };
        stored.map(one).collect()
    }

    /// The old address of each instance that gets a new one.
    pub fn former(&self, old: &Expansion<'_>) -> BTreeMap<Address, Address> {
        let pairs = instances(old).map(|(address, _)| (self.translate(&address), address));
        pairs.filter(|(new, old)| new != old).collect()
    }

    /// What differs first, in words. `new` must be evaluated with [`Self::former`]. Only where
    /// `excuses_errors` is set may code that fails be rewritten.
    pub fn difference(
        &self,
        old: &Expansion<'_>,
        new: &Expansion<'_>,
        excuses_errors: bool,
    ) -> Option<String> {
        let mut open = self.open.clone();
        if !open.is_empty() {
            let blocks = old.blocks.iter().chain(&new.blocks);
            let unknown = blocks.filter(|block| block.unknown_keys.is_some());
            open.extend(unknown.map(|block| block.address.without_keys()));
        }
        let compare = Comparison { open, excuses_errors };
        let hint = match old.errors.first().filter(|_| !excuses_errors) {
            Some(failure) => format!(", or cannot be compared ({failure})"),
            None => String::new(),
        };
        let mut unmatched: HashMap<Address, &Fields> = instances(new).collect();
        for (address, before) in instances(old) {
            let changed = match unmatched.remove(&self.translate(&address)) {
                Some(after) => compare.first_changed(before, after),
                None if compare.is_open(&address) => None,
                None => return Some(format!("{address} would be lost{hint}")),
            };
            if let Some(argument) = changed {
                return Some(format!("{argument} of {address} would change{hint}"));
            }
        }
        let added = unmatched.into_keys().filter(|address| !compare.is_open(address)).min();
        // An output that is missing went with its module, which was compared above.
        let mut changed = old.outputs.iter().filter(|(name, before)| {
            let after = new.outputs.get(&self.translate_output(name));
            after.is_some_and(|after| !compare.same(before, after))
        });
        let failure = new.errors.first().filter(|_| new.errors.len() > old.errors.len());
        (added.map(|address| format!("{address} would be new")))
            .or_else(|| changed.next().map(|(name, _)| format!("{name} would change{hint}")))
            .or_else(|| {
                failure.map(|failure| format!("the new code would fail: {}", failure.cause))
            })
    }

    fn translate_output(&self, name: &str) -> String {
        name.parse()
            .map_or_else(|_| name.to_owned(), |address| self.translate(&address).to_string())
    }
}

/// Guards are left out, since they are meant to see the new keys.
fn instances<'e>(expansion: &'e Expansion<'_>) -> impl Iterator<Item = (Address, &'e Fields)> {
    let blocks =
        expansion.blocks.iter().filter(|block| block.address.resource_type() != "guard_instances");
    blocks.flat_map(|block| {
        let all = block.instances.iter();
        all.map(|instance| (block.address.with_key(instance.key.clone()), &*instance.arguments))
    })
}

struct Comparison {
    /// Empty if every new key is known, and then nothing is excused for being unknown.
    open: HashSet<Address>,
    excuses_errors: bool,
}

impl Comparison {
    fn is_open(&self, address: &Address) -> bool {
        !self.open.is_empty()
            && address.without_keys().prefixes().any(|block| self.open.contains(&block))
    }

    /// Whether it may rest on keys that these values do not tell.
    fn is_vague(&self, symbol: &Symbol) -> bool {
        !self.open.is_empty()
            && (symbol.origins.iter().any(|origin| *origin != Origin::Computed)
                || symbol.term.objects().iter().any(|address| self.is_open(address)))
    }

    fn first_changed<'f>(&self, old: &'f Fields, new: &'f Fields) -> Option<&'f str> {
        let differs = |name: &&Rc<str>| {
            old.get(*name).zip(new.get(*name)).is_none_or(|(old, new)| !self.same(old, new))
        };
        old.keys()
            .chain(new.keys().filter(|name| !old.contains_key(*name)))
            .find(differs)
            .map(|name| &**name)
    }

    fn same(&self, old: &Value, new: &Value) -> bool {
        // What fails is named after its code, which may well have been rewritten.
        let is_excused =
            self.excuses_errors && old.as_symbol().is_some_and(|symbol| symbol.term.has_error());
        let is_vague =
            |value: &Value| value.as_symbol().is_some_and(|symbol| self.is_vague(symbol));
        match (&old.data, &new.data) {
            _ if is_excused || is_vague(old) || is_vague(new) => true,
            _ if old.holds_a_secret() != new.holds_a_secret() => false,
            (Data::Symbol(old), Data::Symbol(new)) => old.term == new.term,
            _ => match (old.elements().zip(new.elements()), old.fields().zip(new.fields())) {
                (Some((old, new)), _) => {
                    old.len() == new.len()
                        && old.iter().zip(new).all(|(old, new)| self.same(old, new))
                }
                (_, Some((old, new))) => self.first_changed(old, new).is_none(),
                _ => old.data == new.data,
            },
        }
    }
}
