//! Random rearrangements, played on a model of the state.

use std::collections::BTreeMap;

use super::*;

fn address(shape: u64, number: usize) -> Address {
    let text = match shape % 4 {
        0 => format!("t.n[{number}]"),
        1 => format!("t.n[\"parked-{number}\"]"),
        2 => format!("module.m[{}].t.n[{}]", number / 2, number % 2),
        _ => format!("t.n{number}"),
    };
    text.parse().unwrap()
}

fn passes_its_checks(procedure: &Procedure, state: &BTreeMap<Address, String>) -> bool {
    procedure.held.iter().all(|(address, id)| state.get(address) == id.as_ref())
        && procedure.vacant.iter().all(|address| !state.contains_key(address))
}

#[test]
fn every_object_arrives_none_is_overwritten_and_a_second_run_is_refused() {
    for seed in 0..4000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut slots: Vec<Address> = (0..rng.usize(1..9)).map(|at| address(seed, at)).collect();
        let mut request =
            Rearrangement { declared: slots.iter().cloned().collect(), ..Rearrangement::default() };
        rng.shuffle(&mut slots);
        for number in 0..rng.usize(1..9) {
            let from = address(seed, number);
            request.occupied.insert(from.clone());
            request.ids.insert(from.clone(), format!("id{number}"));
            match slots.pop().filter(|_| rng.u8(..5) > 0) {
                Some(to) => request.pairs.push(Move { from, to }),
                None => request.dropped.push(Move { to: from.clone(), from }),
            }
        }
        if request.pairs.iter().all(|pair| pair.from == pair.to) {
            assert!(request.procedure().is_err(), "seed {seed}");
            continue;
        }
        let (procedure, mut state) = (request.procedure().unwrap(), request.ids.clone());
        assert!(passes_its_checks(&procedure, &state), "seed {seed}");
        for Move { from, to } in &procedure.steps {
            let object = state.remove(from).unwrap();
            assert_eq!(state.insert(to.clone(), object), None, "seed {seed}");
        }
        for Move { from, to } in request.pairs.iter().chain(&procedure.parked) {
            assert_eq!(state[to], request.ids[from], "seed {seed}");
        }
        assert!(procedure.parked.iter().all(|parked| !request.declared.contains(&parked.to)));
        assert!(!passes_its_checks(&procedure, &state), "seed {seed}");
    }
}

#[test]
fn what_is_not_safe_is_declined() {
    let request = |pairs: &[(usize, usize)]| Rearrangement {
        pairs: pairs
            .iter()
            .map(|&(a, b)| Move { from: address(0, a), to: address(0, b) })
            .collect(),
        occupied: (0..2).map(|number| address(0, number)).collect(),
        ..Rearrangement::default()
    };
    assert!(request(&[(0, 1)]).procedure().unwrap_err().contains("t.n[1] holds an object"));
    assert!(request(&[(0, 2), (1, 2)]).procedure().unwrap_err().contains("more than one"));
    assert!(request(&[(0, 1), (1, 0)]).procedure().unwrap_err().contains("no ids"));
    assert_eq!(request(&[(0, 1), (1, 2)]).procedure().unwrap().steps.len(), 2);
}
