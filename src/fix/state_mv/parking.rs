//! Addresses that neither the state nor the code uses. The next plan destroys what is left there.

use std::collections::{HashMap, HashSet};

use super::Rearrangement;
use crate::base::address::{Address, Key, Step};

pub struct Parking {
    /// Every step that is in use. Which module it lies in makes no difference.
    used: HashSet<Step>,
    /// For each block's name, the highest index or number so far.
    highest: HashMap<String, usize>,
    /// So that the objects of one module instance stay together.
    given: HashMap<Vec<Step>, Step>,
}

impl Parking {
    pub fn new(request: &Rearrangement) -> Self {
        let moves = request.pairs.iter().chain(&request.dropped);
        let addresses = moves.flat_map(|pair| [&pair.from, &pair.to]);
        let addresses = addresses.chain(&request.occupied).chain(&request.declared);
        let used: HashSet<Step> = addresses.flat_map(Address::steps).cloned().collect();
        let mut highest: HashMap<String, usize> = HashMap::new();
        for step in &used {
            if let Key::Index(index) = step.key {
                let known = highest.entry(step.block.to_string()).or_default();
                *known = index.max(*known);
            }
        }
        Self { used, highest, given: HashMap::new() }
    }

    /// A place for the object at `address`, past the end of the block or module call in which it
    /// trades places with `other`.
    pub fn place(&mut self, address: &Address, other: &Address) -> Result<Address, String> {
        let mut steps = address.steps().to_vec();
        let is_keyed = |step: &Step| step.key != Key::None;
        let at = (steps.iter().zip(other.steps()))
            .position(|(own, others)| own != others && is_keyed(own))
            .or_else(|| steps.iter().rposition(is_keyed))
            .unwrap_or(address.module().len());
        let mut parked = || {
            let prefix = steps.get(..=at)?.to_vec();
            let step = self.given.get(&prefix).cloned().or_else(|| self.fresh(prefix.last()?))?;
            *steps.get_mut(at)? = step.clone();
            self.given.insert(prefix, step);
            Address::new(&steps, &[])
        };
        parked().ok_or_else(|| format!("there is no free address beside {address}"))
    }

    fn fresh(&mut self, Step { block, key }: &Step) -> Option<Step> {
        let number = self.highest.entry(block.to_string()).or_default();
        loop {
            *number = number.checked_add(1)?;
            let (block, key) = match key {
                Key::Index(_) => (block.clone(), Key::Index(*number)),
                Key::Name(_) => (block.clone(), Key::Name(format!("parked-{number}").into())),
                Key::None => (format!("{block}_parked_{number}").into(), Key::None),
                Key::Unknown => return None,
            };
            let step = Step { block, key };
            if self.used.insert(step.clone()) {
                return Some(step);
            }
        }
    }
}
