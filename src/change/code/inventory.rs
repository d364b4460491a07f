//! What one revision of the code declares, as plain data that needs neither its files nor its values.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::forcing_values::{ForcingReader, ForcingValue};
use super::leaves::{Flattener, Leaf};
use super::outline::Outline;
use crate::base::address::{Address, Key};
use crate::base::failure::Failure;
use crate::base::value::Value;
use crate::change::attributes;
use crate::lang::eval::{self, Expansion, Inputs, Origin, Providers, Repeat};
use crate::lang::load::{Configuration, Kind};

const MOST_LEAVES: usize = 500_000;
const LEAVES_PER_INSTANCE: usize = 40;

#[derive(Default)]
pub struct Inventory {
    /// Each managed instance, and each instance of a call whose module is not on disk.
    pub objects: BTreeMap<Address, Vec<Leaf>>,
    /// Of the objects whose values [are kept](attributes::are_kept).
    pub values: HashMap<Address, Value>,
    /// Only for the objects that have any.
    pub forcing_values: HashMap<Address, Vec<ForcingValue>>,
    /// By the block, in its module instance.
    pub providers: HashMap<Address, Providers>,
    /// The blocks whose keys are unknown, each in its module instance. One instance stands for all:
    /// `[0]` under `count`, and [`Key::Unknown`] under `for_each`.
    pub open: BTreeMap<Address, UnknownKeys>,
    /// The root module's.
    pub outputs: BTreeMap<String, Vec<Leaf>>,
    /// The texts that may be secrets although the code does not mark them.
    pub doubtful: HashSet<String>,
}

#[derive(Default)]
pub struct UnknownKeys {
    pub shape: String,
    pub origins: BTreeSet<Origin>,
}

/// A revision with one set of inputs.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub outline: &'a Outline,
    pub inventory: &'a Inventory,
}

impl Inventory {
    pub fn of(outline: &Outline, expansion: &Expansion<'_>) -> Result<Self, Failure> {
        let stand_in = |address: &Address| outline.with_stand_ins(address);
        let mut flattener = Flattener::new(&stand_in, expansion.doubts.texts(&expansion.blocks));
        let (mut inventory, mut room) = (Self::default(), MOST_LEAVES);
        for block in &expansion.blocks {
            let code = outline.blocks.get(&block.address.without_keys());
            let Some(code) = code.filter(|_| block.definition.kind != Kind::Data) else { continue };
            if let Some(symbol) = &block.unknown_keys {
                let keys =
                    UnknownKeys { shape: symbol.term.shape(), origins: symbol.origins.clone() };
                inventory.open.insert(stand_in(&block.address), keys);
            }
            if code.call.as_ref().is_some_and(|call| call.is_loaded) {
                continue;
            }
            inventory.providers.insert(stand_in(&block.address), block.providers.clone());
            for instance in &block.instances {
                let fields = instance.arguments.iter().map(|(name, value)| (&**name, value));
                let address = stand_in(&block.address.with_key(instance.key.clone()));
                let leaves = flattener.leaves(fields);
                room = (room + LEAVES_PER_INSTANCE).checked_sub(leaves.len()).ok_or_else(|| {
                    let cause = format!("the arguments hold more than {MOST_LEAVES} values beyond {LEAVES_PER_INSTANCE} for each instance, which is guard's limit");
                    Failure::of(block.address.to_string(), cause)
                })?;
                let is_doubtful = |text: &str| flattener.doubtful.contains(text);
                let reader =
                    ForcingReader { outline, doubts: &expansion.doubts, is_doubtful: &is_doubtful };
                let mut values = reader.values(address.resource_type(), &instance.arguments);
                for object in values.iter_mut().flat_map(|value| &mut value.objects) {
                    *object = stand_in(object);
                }
                if !values.is_empty() {
                    inventory.forcing_values.insert(address.clone(), values);
                }
                if attributes::are_kept(address.resource_type()) {
                    let value = flattener.object(&address, &instance.arguments);
                    inventory.values.insert(address.clone(), value);
                }
                inventory.objects.insert(address, leaves);
            }
        }
        for (address, value) in &expansion.outputs {
            if let Some(name) = address.strip_prefix("output.") {
                inventory
                    .outputs
                    .insert(name.to_owned(), flattener.leaves([("", value)].into_iter()));
            }
        }
        Ok(Self { doubtful: flattener.doubtful, ..inventory })
    }

    pub fn evaluate(
        configuration: &Configuration,
        outline: &Outline,
        inputs: &Inputs,
    ) -> Result<Self, Failure> {
        Self::of(outline, &eval::expand(configuration, inputs)?)
    }

    /// The unknown keys of the block that the address lies in, and of the modules around it.
    pub fn unknown_keys<'a>(
        &'a self,
        address: &'a Address,
    ) -> impl Iterator<Item = &'a UnknownKeys> {
        let blocks = address.prefixes().filter(|_| !self.open.is_empty());
        blocks.filter_map(|prefix| self.open.get(&prefix.with_key(Key::None)))
    }

    pub fn is_uncertain(&self, address: &Address) -> bool {
        self.unknown_keys(address).next().is_some()
    }

    /// Whether any object lies at the address or within it.
    pub fn holds(&self, instance: &Address) -> bool {
        let next = self.objects.range(instance..).next();
        next.is_some_and(|(address, _)| address.starts_with(instance))
    }
}

impl Outline {
    fn with_stand_ins(&self, address: &Address) -> Address {
        if address.steps().iter().all(|step| step.key != Key::Unknown) {
            return address.clone();
        }
        address.with_keys(|prefix| match (prefix.key(), self.repeat(prefix)) {
            (Key::Unknown, Some(Repeat::Count)) => Key::Index(0),
            (Key::Unknown, Some(Repeat::Single)) => Key::None,
            (key, _) => key.clone(),
        })
    }
}
