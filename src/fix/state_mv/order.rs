//! Puts moves in an order in which each one finds its destination free.

use std::collections::{BTreeMap, HashMap};

use super::Rearrangement;
use super::parking::Parking;
use crate::base::address::{Address, Move};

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
