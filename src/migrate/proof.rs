//! Compares what the old and the new code evaluate to: every instance's arguments, and every output.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use crate::address::{Address, Key, Move, Step};
use crate::eval::{Data, Expansion, Fields, Origin, Value};

/// The new key of each migrated instance, by its old address.
#[derive(Default)]
pub struct Rekeying {
    pub keys: BTreeMap<Address, Key>,
    /// Some block has instances or keys that these values do not tell.
    pub is_partial: bool,
}

impl Rekeying {
    pub fn translate(&self, old: &Address) -> Address {
        let step = |(step, prefix): (&Step, Address)| Step {
            key: self.keys.get(&prefix).unwrap_or(&step.key).clone(),
            ..step.clone()
        };
        let steps: Vec<Step> = old.steps().iter().zip(old.prefixes()).map(step).collect();
        Address::new(&steps, &[]).unwrap_or_else(|| old.clone())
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

    /// What differs first, in words. Where the keys are partly unknown, so is what rests on them.
    pub fn difference(&self, old: &Expansion<'_>, new: &Expansion<'_>) -> Option<String> {
        let mut instances: HashMap<Address, &Fields> = HashMap::default();
        let is_open = self.is_partial;
        for block in &new.blocks {
            instances.extend(block.instances.iter().map(|instance| {
                (block.address.with_key(instance.key.clone()), &*instance.arguments)
            }));
        }
        let compare = Comparison { rekeying: self, is_open };
        for block in
            old.blocks.iter().filter(|block| !block.address.resource_type().starts_with("guard_"))
        {
            for instance in &block.instances {
                let address = block.address.with_key(instance.key.clone());
                let changed = match instances.remove(&self.translate(&address)) {
                    Some(arguments) => compare.first_changed(&instance.arguments, arguments),
                    None if is_open => None,
                    None => return Some(format!("{address} would be lost")),
                };
                if let Some(argument) = changed {
                    return Some(format!("{argument} of {address} would change"));
                }
            }
        }
        let added = instances
            .into_keys()
            .filter(|address| !is_open && !address.resource_type().starts_with("guard_"))
            .min();
        let outputs = old
            .outputs
            .iter()
            .map(|(name, value)| (name, value, new.outputs.get(&self.translate_output(name))));
        let mut changed =
            outputs.filter(|(_, old, new)| new.map_or(!is_open, |new| !compare.same(old, new)));
        let failure = new.errors.first().filter(|_| new.errors.len() > old.errors.len());
        (added.map(|address| format!("{address} would be new")))
            .or_else(|| changed.next().map(|(name, ..)| format!("{name} would change")))
            .or_else(|| {
                failure.map(|failure| format!("the new code would fail: {}", failure.cause))
            })
    }

    fn translate_output(&self, name: &str) -> String {
        name.parse()
            .map_or_else(|_| name.to_owned(), |address| self.translate(&address).to_string())
    }
}

struct Comparison<'a> {
    rekeying: &'a Rekeying,
    is_open: bool,
}

impl Comparison<'_> {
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
        let is_vague = |value: &Value| {
            value.as_symbol().is_some_and(|symbol| {
                self.is_open
                    || symbol.origins.iter().any(|origin| matches!(origin, Origin::Other(_)))
            })
        };
        match (&old.data, &new.data) {
            _ if is_vague(old) || (self.is_open && is_vague(new)) => true,
            _ if old.holds_a_secret() != new.holds_a_secret() => false,
            (Data::Symbol(old), Data::Symbol(new)) => {
                old.identity == new.identity
                    && old
                        .instances
                        .iter()
                        .map(|address| self.rekeying.translate(address))
                        .eq(new.instances.iter().cloned())
            }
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
