//! Puts moves in an order in which each one finds its destination free.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Rearrangement;
use crate::base::address::{Address, Key, Move, Step};

pub struct Order {
    pub steps: Vec<Move>,
    pub parked: Vec<Move>,
    /// From where each object that moves is now to where it ends up.
    pub net: BTreeMap<Address, Address>,
}

pub fn of(request: &Rearrangement) -> Result<Order, String> {
    let mut parking = Parking::new(request);
    let (mut net, mut arriving) = (BTreeMap::new(), HashMap::new());
    for Move { from, to } in request.pairs.iter().filter(|pair| pair.from != pair.to) {
        if net.insert(from.clone(), to.clone()).is_some() || arriving.insert(to, from).is_some() {
            return Err(format!("more than one move concerns {from} or {to}"));
        }
    }
    let mut parked = Vec::new();
    for Move { from, to } in &request.dropped {
        if let Some(successor) = arriving.get(to) {
            let place = parking.place(to, successor)?;
            net.insert(from.clone(), place.clone());
            parked.push(Move { from: from.clone(), to: place });
        } else if from != to {
            net.insert(from.clone(), to.clone());
        }
    }
    if net.is_empty() {
        return Err("no object is certain to belong at another address".to_owned());
    }
    if let Some(to) = net.values().find(|to| request.occupied.contains(to) && !net.contains_key(to))
    {
        return Err(format!("{to} holds an object, and guard cannot tell where that belongs"));
    }
    Ok(Order { steps: sequence(&net, &mut parking)?, parked, net })
}

/// The moves form chains and cycles. A chain is walked back from its free end, and a cycle
/// becomes a chain once one of its objects has stepped aside.
fn sequence(net: &BTreeMap<Address, Address>, parking: &mut Parking) -> Result<Vec<Move>, String> {
    let mut waiting: BTreeMap<Address, Address> =
        net.iter().map(|(from, to)| (to.clone(), from.clone())).collect();
    let mut steps = Vec::new();
    for end in net.values().filter(|to| !net.contains_key(to)) {
        fill(end.clone(), &mut waiting, &mut steps);
    }
    while let Some((to, from)) = waiting.pop_first() {
        let aside = parking.place(&from, &to)?;
        steps.push(Move { from: from.clone(), to: aside.clone() });
        waiting.insert(to, aside);
        fill(from, &mut waiting, &mut steps);
    }
    Ok(steps)
}

/// `waiting` leads from a destination to the object that is wanted there.
fn fill(mut free: Address, waiting: &mut BTreeMap<Address, Address>, steps: &mut Vec<Move>) {
    while let Some(from) = waiting.remove(&free) {
        steps.push(Move { from: from.clone(), to: free });
        free = from;
    }
}

/// Addresses that neither the state nor the code uses. The next plan destroys what is left there.
struct Parking {
    /// Every step that is in use. Which module it lies in makes no difference.
    used: HashSet<Step>,
    /// For each block's name, the highest index or number so far.
    highest: HashMap<String, usize>,
    /// So that the objects of one module instance stay together.
    given: HashMap<Vec<Step>, Step>,
}

impl Parking {
    fn new(request: &Rearrangement) -> Self {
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
    fn place(&mut self, address: &Address, other: &Address) -> Result<Address, String> {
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
